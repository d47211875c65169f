package settings

import (
	_ "embed"
	"strconv"
	"strings"
	"text/template"
)

// Usage is what the loads of a project use that the configuration can change. Lists are sorted.
type Usage struct {
	// TargetSchemas and SourceSchemas hold an empty name if some table has no schema.
	TargetSchemas, SourceSchemas []string
	Parameters                   []string
	// Types gives the Hive type that each legacy type gets by default.
	Types map[string]string
	// Functions are those that have no translation.
	Functions []string
}

//go:embed starter.yaml.tmpl
var starterText string

// Starter returns a configuration file in which every setting is commented out. Each is valid once uncommented.
func Starter(usage Usage) string {
	starter := template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(starterText))
	var text strings.Builder
	if err := starter.Execute(&text, usage); err != nil {
		panic(err) // the template is fixed, and a Builder cannot fail
	}
	return text.String()
}
