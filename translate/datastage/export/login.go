package export

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// loginWords mark the name of an option or parameter whose value helps to open a database.
var loginWords = []string{
	"passw", "pwd", "secret", "token", "credential", "apikey", "api_key", "user", "usr", "login", "host", "server",
	"dsn", "datasource", "data_source", "database", "dbname", "db_name", "dboptions", "connect", "url",
}

// loginEndings are too short to be looked for inside a name.
var loginEndings = []string{"pw", "pass", "uid", "tns"}

func namesLogin(name string) bool {
	name = strings.ToLower(name)
	if name == "usersql" {
		return false
	}
	return slices.ContainsFunc(loginEndings, func(word string) bool { return strings.HasSuffix(name, word) }) ||
		slices.ContainsFunc(loginWords, func(word string) bool { return strings.Contains(name, word) })
}

// mayBeLogin judges a parameter by itself, for when the job that connects with it is not at hand.
func mayBeLogin(name, value string) bool {
	return namesLogin(name) || strings.Contains(value, "enc}")
}

// identity lets two connections be compared without keeping what they are made of.
func identity(parts ...string) string {
	joined := strings.ToLower(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\x00"))
	if joined == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(joined))
	return hex.EncodeToString(sum[:8])
}

var parameterName = regexp.MustCompile(`[$\pL_][$.\pL\pN_]*`)

// noteLoginText notes the parameters that a connection property refers to.
func (b *jobBuilder) noteLoginText(text string) {
	for i, part := range strings.Split(text, "#") {
		if i%2 == 1 {
			b.logins[strings.Clone(part)] = true
		}
	}
}

// noteLogins goes by the names of options, so that it covers stages we know nothing else about.
func (b *jobBuilder) noteLogins(s site) {
	b.noteLoginOptions(s.options, false)
	for _, e := range slices.Concat(s.inputs, s.outputs) {
		b.noteLoginOptions(e.options, false)
	}
	for _, f := range s.record.fields {
		if f.name == "DSN" || f.name == "UserName" || f.name == "Password" {
			b.noteLoginText(f.value)
		}
	}
}

func (b *jobBuilder) noteLoginOptions(options graph.Properties, inLogin bool) {
	for _, p := range options {
		if p.Options == nil && !strings.Contains(p.Value, "#") {
			continue
		}
		isLogin := inLogin || namesLogin(p.Name)
		if isLogin {
			b.noteLoginText(p.Value)
		}
		b.noteLoginOptions(p.Options, isLogin)
	}
}

// withholdLogins drops the values that the job itself shows to be part of a login.
func (b *jobBuilder) withholdLogins() {
	b.withholdArguments(b.job)
	declared := map[string]bool{}
	for i := range b.job.Parameters {
		p := &b.job.Parameters[i]
		declared[p.Name] = true
		if b.logins[p.Name] && p.Type != graph.SetParameter {
			p.Default, p.Withheld = "", true
		}
	}
	// Anything else between two # signs could be a piece of a password.
	maps.DeleteFunc(b.logins, func(name string, _ bool) bool {
		owner, _, _ := strings.Cut(name, ".")
		return !declared[owner]
	})
	b.job.ConnectionParameters = slices.Sorted(maps.Keys(b.logins))
}

func (b *jobBuilder) withholdArguments(job *graph.Job) {
	for _, stage := range job.Stages {
		var list []graph.Argument
		switch {
		case stage.Activity != nil:
			list = stage.Activity.Arguments
		case stage.Container != nil && stage.Container.Body != nil:
			b.withholdArguments(stage.Container.Body)
		case stage.Container != nil:
			list = stage.Container.Arguments
		}
		for i := range list {
			if a := &list[i]; mayBeLogin(a.Name, a.Value) {
				for _, name := range parameterName.FindAllString(a.Value, -1) {
					b.logins[strings.Clone(name)] = true
				}
				a.Value, a.Withheld = "", true
			}
		}
	}
}
