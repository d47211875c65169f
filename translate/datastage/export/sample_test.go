package export_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
)

var (
	text   = graph.DataType{SQL: graph.VarChar, Precision: 40}
	amount = graph.DataType{SQL: graph.Decimal, Precision: 12, Scale: 2}
)

// sameMeaning leaves out what differs between a graph as written and as read.
var sameMeaning = cmp.Options{
	cmpopts.IgnoreTypes(graph.Position{}),
	cmpopts.IgnoreUnexported(graph.Job{}, graph.Table{}),
	cmpopts.IgnoreFields(graph.Access{}, "Connection", "Login", "Unverified"),
	cmpopts.IgnoreFields(graph.Stage{}, "Unverified"),
	cmpopts.IgnoreFields(graph.Link{}, "From", "To"),
}

var writers = map[string]func(...graph.Object) []byte{
	"dsx": func(objects ...graph.Object) []byte { return exporttest.DSX("CP936", objects...) },
	"xml": exporttest.XML,
	"isx": exporttest.ISX,
}

func tryRead(file []byte, opts export.Options) ([]graph.Object, error) {
	var objects []graph.Object
	err := export.Read("sample", bytes.NewReader(file), int64(len(file)), opts, func(o graph.Object) { objects = append(objects, o) })
	return objects, err
}

func read(t testing.TB, file []byte) *graph.Project {
	t.Helper()
	objects, err := tryRead(file, export.Options{})
	if err != nil {
		t.Fatal(err)
	}
	project := &graph.Project{}
	for _, object := range objects {
		project.Add(object)
	}
	project.WithholdLogins()
	return project
}

func dimensionJob(name string) *graph.Job {
	source, current := &graph.Stage{Name: "Source", Type: "OracleConnectorPX"}, &graph.Stage{Name: "Current", Type: "DB2ConnectorPX"}
	sorted := &graph.Stage{Name: "Sorted", Type: graph.Sort, Properties: graph.Properties{
		{Name: "key", Value: "ID", Options: graph.Properties{{Name: `asc\desc`, Value: "desc"}}}, {Name: "key", Value: "CITY"}, {Name: "stable", Value: "stable"},
	}}
	lookup := &graph.Stage{Name: "Match", Type: graph.Lookup}
	split := &graph.Stage{
		Name: "Split", Type: graph.Transformer, LoopCondition: "@ITERATION < 2",
		Variables:     []graph.Variable{{Name: "changed", Type: amount, Initial: "0", Derivation: "If m.CITY <> \"北京\\\"\nThen 1 Else 0"}},
		LoopVariables: []graph.Variable{{Name: "turn", Type: amount, Derivation: "@ITERATION"}},
	}
	update, rest := &graph.Stage{Name: "Update", Type: "PxOracle"}, &graph.Stage{Name: "Rest", Type: graph.DataSet}
	columns := func(link string) []graph.Column {
		return []graph.Column{{Name: "ID", Type: amount, Key: true, Derivation: link + ".ID"}, {Name: "CITY", Type: text, Nullable: true, Derivation: "Trim(" + link + ".CITY)"}}
	}
	exporttest.Connect(source, sorted, &graph.Link{Name: "raw", Columns: columns("t"), Propagates: true, Read: &graph.Access{
		Database: graph.Oracle, Partitioned: true, Select: "select id, city\nfrom #Schema#.t\nwhere city <> '錦'", BeforeSQL: []string{"BEGIN\nprepare;\nEND;"},
	}})
	exporttest.Connect(current, lookup, &graph.Link{
		Name: "old", Kind: graph.Reference, OnMiss: graph.Continue, Columns: []graph.Column{{Name: "ID", Type: amount, KeyExpression: "new.ID"}},
		Read: &graph.Access{Database: graph.DB2, Generated: true, Table: "DW.DIM"},
	})
	exporttest.Connect(sorted, lookup, &graph.Link{Name: "new", Columns: columns("raw"), SortUnique: true, Sort: []graph.SortKey{{Column: "ID", Descending: true, NullsLast: true}, {Column: "CITY", CaseInsensitive: true}}})
	exporttest.Connect(lookup, split, &graph.Link{Name: "m", Columns: columns("new")})
	exporttest.Connect(split, update, &graph.Link{Name: "close", Constraint: "changed = 1", Columns: columns("m"), Write: &graph.Access{
		Database: graph.Oracle, Mode: graph.Update, Table: "DW.DIM", Update: "UPDATE DW.DIM SET CITY = ORCHESTRATE.CITY",
	}})
	exporttest.Connect(split, rest, &graph.Link{
		Name: "other", Otherwise: true, Columns: columns("m"), WriteFile: &graph.File{Paths: []string{`C:\work\rest.ds`}, Append: true},
		TargetProperties: graph.Properties{{Name: "dataset", Value: `C:\work\rest.ds`}, {Name: "datasetmode", Value: ">> [ds"}},
	})
	job := exporttest.Job(name, graph.Parallel, source, current, sorted, lookup, split, update, rest)
	job.Category, job.After, job.Formats.Date = `\Jobs\客户`, &graph.Subroutine{Name: "ExecSH"}, "%dd.%mm.%yyyy"
	job.Locale, job.OptimisedFrom = "DE-GERMAN", "plain_load"
	job.Parameters = []graph.Parameter{{Name: "Schema", Default: "ODS"}, {Name: "Day", Type: graph.DateParameter, Default: "2024-01-01"}, {Name: "Common", Type: graph.SetParameter}}
	return job
}

func serverJob() *graph.Job {
	source, hashed, target := &graph.Stage{Name: "In", Type: "ORAOCI9"}, &graph.Stage{Name: "Keys", Type: graph.HashedFile}, &graph.Stage{Name: "Out", Type: "CODBCStage"}
	exporttest.Connect(source, hashed, &graph.Link{Name: "fill", WriteFile: &graph.File{Paths: []string{"keys"}}, Read: &graph.Access{Database: graph.Oracle, Generated: true, Table: "T", Where: "A = 1"}})
	exporttest.Connect(hashed, target, &graph.Link{Name: "use", ReadFile: &graph.File{Paths: []string{"keys"}}, Write: &graph.Access{Database: graph.ODBC, Mode: graph.Insert, Table: "U", Insert: "INSERT INTO U VALUES (?)"}})
	job := exporttest.Job("server", graph.Server, source, hashed, target)
	job.HasControlCode = true
	return job
}

func sequenceJob(arguments ...graph.Argument) *graph.Job {
	first := &graph.Stage{Name: "First", Type: graph.JobActivity, Activity: &graph.Activity{Job: "load", Arguments: arguments}}
	wait := &graph.Stage{Name: "Wait", Type: graph.Sequencer, Activity: &graph.Activity{AnyInput: true}}
	exporttest.Connect(first, wait, &graph.Link{Name: "ok", Trigger: &graph.Trigger{Kind: graph.OnOK}})
	exporttest.Connect(first, wait, &graph.Link{Name: "custom", Trigger: &graph.Trigger{Kind: graph.OnCustom, Expression: "First.$JobStatus = 2"}})
	return exporttest.Job("nightly", graph.Sequence, first, wait)
}

func containerBody(name string) *graph.Job {
	inner := &graph.Stage{Name: "Inner", Type: graph.Copy}
	exporttest.Connect(nil, inner, &graph.Link{Name: "in"})
	exporttest.Connect(inner, nil, &graph.Link{Name: "out", Columns: []graph.Column{{Name: "A", Type: text}}})
	body := exporttest.Job(name, graph.Parallel, inner)
	body.IsContainer = true
	return body
}

func containerJob() *graph.Job {
	rows, peek := &graph.Stage{Name: "Rows", Type: graph.RowGenerator}, &graph.Stage{Name: "See", Type: graph.Peek}
	local := &graph.Stage{Name: "Local", Type: graph.ContainerStage, Container: &graph.Container{Body: containerBody("Local")}}
	shared := &graph.Stage{Name: "Shared", Type: graph.ContainerStage, Container: &graph.Container{Shared: "cleanse", Arguments: []graph.Argument{{Name: "Mode", Value: "#Mode#"}}}}
	exporttest.Connect(rows, local, &graph.Link{Name: "in", InnerTarget: "in"})
	exporttest.Connect(local, shared, &graph.Link{Name: "out", InnerSource: "out", InnerTarget: "in"})
	exporttest.Connect(shared, peek, &graph.Link{Name: "done", InnerSource: "out"})
	return exporttest.Job("nested", graph.Parallel, rows, local, shared, peek)
}

func everyKind() []graph.Object {
	return []graph.Object{
		dimensionJob("load"), serverJob(), sequenceJob(graph.Argument{Name: "Schema", Value: `"ODS"`}), containerJob(), containerBody("cleanse"),
		&graph.ParameterSet{Name: "Common", Parameters: []graph.Parameter{{Name: "$Folder", Type: graph.PathParameter, Default: "/data"}}},
		&graph.Table{Name: "DW.DIM", Columns: []graph.Column{{Name: "ID", Type: amount, Key: true}}}, &graph.Routine{Name: "NextKey"},
	}
}
