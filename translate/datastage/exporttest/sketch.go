package exporttest

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// Sketch builds objects from a few lines of text. Each line starts with a word; indentation means nothing, and a
// line that starts with "+" continues the one before.
//
//	job NAME, server NAME, sequence NAME, container NAME, set NAME or table NAME starts an object.
//	  param NAME TYPE = DEFAULT, locale NAME, optimised-from JOB
//	  stage NAME TYPE
//	    option NAME = VALUE / SUBOPTION = VALUE
//	    var NAME TYPE INITIAL = DERIVATION
//	    runs JOB, resets JOB, calls ROUTINE, shared CONTAINER, pass NAME = VALUE, any, sequential
//	  link NAME FROM TO FLAGS, with - for the edge of a container
//	    where CONSTRAINT, when CONDITION, sort COLUMN desc, partition METHOD COLUMNS, abort-after ROWS, records ROWS
//	    from TABLE, select SQL, read PATH, nulls TEXT, format DELIMITER quoted header, selection FIELD, from-server NAME
//	    insert TABLE, update TABLE and the other writeModes, sql-insert SQL and the like, write PATH, append PATH, filtered
//	    sets COLUMNS, before SQL, after SQL
//	    COLUMN TYPE key = DERIVATION | COLUMN TYPE? == KEY EXPRESSION | COLUMN purpose5 = DERIVATION expires VALUE | ...
//
// A column's name is in capitals, ? makes it nullable, and timestamp(26,6) has microseconds. One without a type has that of the last of its name,
// and one without a derivation is copied from its stage's input.
func Sketch(text string) []graph.Object {
	s := &sketch{known: map[string]graph.Column{}}
	for _, line := range joinedLines(text) {
		word, rest, _ := strings.Cut(line, " ")
		rest = strings.TrimSpace(rest)
		if word == strings.ToUpper(word) {
			s.addColumns(line)
		} else if !s.startObject(word, rest) && !s.describeStage(word, rest) && !s.describeLink(word, rest) {
			panic("exporttest: cannot read the line " + line)
		}
	}
	for _, object := range s.objects {
		if job, ok := object.(*graph.Job); ok {
			finish(job)
		}
	}
	return s.objects
}

func joinedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if more, continues := strings.CutPrefix(line, "+"); continues {
			lines[len(lines)-1] += more
		} else if line != "" && !strings.HasPrefix(line, "//") {
			lines = append(lines, line)
		}
	}
	return lines
}

// sketch holds what the next line adds to.
type sketch struct {
	objects    []graph.Object
	job        *graph.Job
	stage      *graph.Stage
	link       *graph.Link
	parameters *[]graph.Parameter
	columns    *[]graph.Column
	known      map[string]graph.Column
}

var parameterTypes = map[string]graph.ParameterType{
	"encrypted": graph.EncryptedParameter, "integer": graph.IntegerParameter, "path": graph.PathParameter,
	"date": graph.DateParameter, "set": graph.SetParameter,
}

func assignment(text string) (words []string, value string) {
	left, right, _ := strings.Cut(text, "=")
	return append(strings.Fields(left), "", ""), strings.TrimSpace(right)
}

func (s *sketch) startObject(word, rest string) bool {
	switch word {
	case "job", "server", "sequence", "container":
		kinds := map[string]graph.JobKind{"server": graph.Server, "sequence": graph.Sequence}
		s.job = &graph.Job{Name: rest, Kind: kinds[word], IsContainer: word == "container", Category: `\Jobs`}
		s.objects, s.parameters = append(s.objects, s.job), &s.job.Parameters
	case "set":
		set := &graph.ParameterSet{Name: rest}
		s.objects, s.parameters = append(s.objects, set), &set.Parameters
	case "table":
		table := &graph.Table{Name: rest}
		s.objects, s.columns = append(s.objects, table), &table.Columns
	case "locale":
		s.job.Locale = rest
	case "optimised-from":
		s.job.OptimisedFrom = rest
	case "param":
		words, value := assignment(rest)
		*s.parameters = append(*s.parameters, graph.Parameter{Name: words[0], Type: parameterTypes[words[1]], Default: value})
	default:
		return false
	}
	return true
}

var stageTypes = map[string]graph.StageType{"Oracle": "OracleConnectorPX", "DB2": "DB2ConnectorPX", "Transformer": graph.Transformer}

func (s *sketch) describeStage(word, rest string) bool {
	words, value := assignment(rest)
	switch word {
	case "stage":
		s.stage = &graph.Stage{Name: words[0], Type: graph.StageType(or(string(stageTypes[words[1]]), words[1]))}
		if s.job.Stages = append(s.job.Stages, s.stage); s.job.Kind == graph.Sequence {
			s.stage.Activity = &graph.Activity{}
		}
	case "option":
		var list graph.Properties
		for part := range strings.SplitSeq(rest, " / ") {
			words, value := assignment(part)
			list = append(list, graph.Property{Name: words[0], Value: value})
		}
		list[0].Options = list[1:]
		s.stage.Properties = append(s.stage.Properties, list[0])
	case "var":
		s.stage.Variables = append(s.stage.Variables, graph.Variable{Name: words[0], Type: dataType(words[1]), Initial: words[2], Derivation: value})
	case "runs", "resets":
		s.stage.Activity.Job, s.stage.Activity.MayNotRun = rest, word == "resets"
	case "calls":
		s.stage.Activity.Routine = rest
	case "sequential":
		s.stage.Sequential = true
	case "any":
		s.stage.Activity.AnyInput = true
	case "shared":
		s.stage.Container = &graph.Container{Shared: rest}
	case "pass":
		if argument := (graph.Argument{Name: words[0], Value: value}); s.stage.Container != nil {
			s.stage.Container.Arguments = append(s.stage.Container.Arguments, argument)
		} else {
			s.stage.Activity.Arguments = append(s.stage.Activity.Arguments, argument)
		}
	default:
		return false
	}
	return true
}

func (s *sketch) stageNamed(name string) *graph.Stage {
	if name == "-" {
		return nil
	}
	return s.job.Stages[slices.IndexFunc(s.job.Stages, func(stage *graph.Stage) bool { return stage.Name == name })]
}

// finish writes out the derivations that the Designer stores for copied columns.
func finish(job *graph.Job) {
	whole := Job(job.Name, job.Kind, job.Stages...)
	job.Stages, job.Links = whole.Stages, whole.Links
	for _, link := range job.Links {
		if link.From == nil || link.Read != nil || link.ReadFile != nil || link.From.Container != nil {
			continue
		}
		inputs := slices.Clone(link.From.Inputs)
		if link.From.Type == graph.ChangeCapture {
			slices.Reverse(inputs)
		}
		for i, column := range link.Columns {
			for _, input := range inputs {
				has := slices.ContainsFunc(input.Columns, func(c graph.Column) bool { return c.Name == column.Name })
				if has && link.Columns[i].Derivation == "" {
					link.Columns[i].Derivation = when(link.From.Type == graph.Funnel, "", input.Name+".") + column.Name
				}
			}
		}
	}
}
