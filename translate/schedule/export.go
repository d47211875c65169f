package schedule

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"scd2hive/translate/output"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"id":     taskID,
	"ids":    taskIDs,
	"join":   strings.Join,
	"shell":  shellWord,
	"python": strconv.QuoteToASCII, // Go's escapes are Python's too
	"line":   output.PrintableLine,
}).ParseFS(templateFiles, "templates/*"))

// Files returns the plan for a shell and for the schedulers, which run each task through the shell's script.
func (p Plan) Files() []output.File {
	var files []output.File
	for _, name := range []string{output.RunScript, output.AirflowDAG, output.DolphinWorkflow} {
		var text strings.Builder
		if err := templates.ExecuteTemplate(&text, name+".tmpl", p); err != nil {
			panic(err) // the templates are our own
		}
		files = append(files, output.File{Path: name, Text: text.String()})
	}
	return files
}

// SetUp returns the scripts that create the tables, each once.
func (p Plan) SetUp() []string {
	var scripts []string
	for _, task := range p.Tasks {
		scripts = append(scripts, task.SetUp...)
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

// maxID is well within what Airflow and DolphinScheduler take as a task's name.
const maxID = 100

// taskID is a name that means nothing to a shell, a file system, Jinja or a scheduler's own placeholders.
func taskID(name string) string {
	id := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '_'
	}, name)
	if id = strings.ReplaceAll(strings.Trim(id[:min(len(id), maxID)], "."), "..", "__"); id == name && id != "" {
		return id
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("_%s-%x", id, digest[:6])
}

func taskIDs(names []string) []string {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = taskID(name)
	}
	return ids
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
