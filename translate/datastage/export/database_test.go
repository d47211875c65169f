package export_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
)

func writingJob(kind graph.StageType, access graph.Access) *graph.Job {
	rows, target := &graph.Stage{Name: "Rows", Type: graph.RowGenerator}, &graph.Stage{Name: "Target", Type: kind}
	exporttest.Connect(rows, target, &graph.Link{Name: "rows", Write: &access})
	return exporttest.Job("load", graph.Parallel, rows, target)
}

func TestConnectorOptions(t *testing.T) {
	for _, c := range []struct {
		kind                   graph.StageType
		usage                  string
		mode                   graph.WriteMode
		unverified, unreadable bool
	}{
		{"OracleConnectorPX", "<WriteMode>4</WriteMode>", graph.UpdateThenInsert, false, false},
		{"OracleConnectorPX", "<WriteMode>3</WriteMode>", graph.InsertThenUpdate, false, false},
		{"OracleConnectorPX", "<WriteMode>6</WriteMode>", graph.BulkLoad, false, false},
		{"DB2ConnectorPX", "<WriteMode>6</WriteMode>", graph.UnknownWrite, false, true},
		{"NetezzaConnectorPX", "<WriteMode>4</WriteMode>", graph.UpdateThenInsert, true, false},
		{"NetezzaConnectorPX", "<SQL><ActionColumn>OP</ActionColumn></SQL>", graph.Insert, false, true},
		{"DB2ConnectorPX", "<WriteMode>7</WriteMode><BulkLoad/>", graph.BulkLoad, true, false},
		{"SnowflakeConnectorPX", "<WriteMode>7</WriteMode><CustomStatements>call p()</CustomStatements>", graph.RunBlock, true, false},
		{"JDBCConnectorPX", "<BeginEnd>1<EndSQL>delete from t</EndSQL></BeginEnd>", graph.Insert, false, true},
		{"JDBCConnectorPX", "<BeginEnd>0<EndSQL>delete from t</EndSQL></BeginEnd>", graph.Insert, false, false},
		{"ODBCConnectorPX", "<SQL><WhereClause>LIVE = 1</WhereClause></SQL>", graph.Insert, false, true},
		{"OracleConnectorPX", "<Session><PreserveTrailingBlanks>0</PreserveTrailingBlanks></Session>", graph.Insert, true, false},
		{"OracleConnectorPX", "<LoadControl><ManualMode>1</ManualMode></LoadControl>", graph.Insert, false, true},
		{"OracleConnectorPX", "<GenerateSQL>0</GenerateSQL>", graph.Insert, false, true},
		{"OracleConnectorPX", "<TableName>T<TableScope>1</TableScope></TableName>", graph.Insert, false, true},
		{"OracleConnectorPX", "<BeforeAfter>0<AfterSQL>commit</AfterSQL></BeforeAfter>", graph.Insert, true, false},
		{"DB2ConnectorPX", "<BeforeAfter>1<before>a.sql<ReadFromFileBeforeSQL>1</ReadFromFileBeforeSQL></before></BeforeAfter>", graph.Insert, false, true},
	} {
		file := exporttest.DSX("CP1252", writingJob(c.kind, graph.Access{Mode: graph.Insert, Generated: true, Table: "T"}))
		a := read(t, replace(file, "<Usage>", "<Usage>"+c.usage)).Jobs[0].Links[0].Write
		if a.Mode != c.mode || (a.Unverified != nil) != c.unverified || (a.Unreadable != nil) != c.unreadable || a.BeforeSQL != nil || a.AfterSQL != nil {
			t.Errorf("%s %s: got %+v", c.kind, c.usage, a)
		}
	}
}

func TestMultiLoadOptions(t *testing.T) {
	file := exporttest.DSX("CP1252", writingJob("ORAOCI9", graph.Access{Mode: graph.Insert, Generated: true, Table: "T"}))
	file = replace(file, "ORAOCI9", "TDMLoadPX")
	for option, want := range map[string]string{"ROWEND": "limits the number of rows", "USERSQL": "a statement of the job's own"} {
		a := read(t, replace(file, `"DOUPDATE"`, `"`+option+`"`)).Jobs[0].Links[0].Write
		if !strings.Contains(strings.Join(a.Unreadable, "\n"), want) {
			t.Errorf("%s: got %+v", option, a)
		}
	}
}

func TestOptionsThatAreLeftOut(t *testing.T) {
	without := func(option string, access graph.Access) *graph.Access {
		file := exporttest.DSX("CP1252", writingJob("OracleConnectorPX", access))
		return read(t, bytes.ReplaceAll(file, []byte(option), []byte("Other"))).Jobs[0].Links[0].Write
	}
	if a := without("GenerateSQL", graph.Access{Mode: graph.Update, Table: "T", Update: "UPDATE"}); a.Generated || a.Update != "UPDATE" {
		t.Errorf("the stage's own statement was lost: %+v", a)
	}
	if a := without("WriteMode", graph.Access{Mode: graph.Insert, Table: "T", Generated: true}); a.Mode != graph.Insert || a.Unverified == nil {
		t.Errorf("no write mode gave %+v", a)
	}
}

func TestLoginsStayOutOfTheGraph(t *testing.T) {
	for format, write := range writers {
		for _, kind := range []graph.StageType{"OracleConnectorPX", "PxOracle", "ORAOCI9", "CODBCStage"} {
			job := writingJob(kind, graph.Access{Mode: graph.Insert, Insert: "INSERT", Connection: "hidden.#Common.Where#", Login: "#Who#"})
			job.Parameters = []graph.Parameter{
				{Name: "Who", Default: "hidden"}, {Name: "Key", Type: graph.EncryptedParameter, Default: "hidden"},
				{Name: "SrcPwd", Default: "hidden"}, {Name: "Common", Type: graph.SetParameter}, {Name: "Day", Default: "shown"},
			}
			sequence := sequenceJob(graph.Argument{Name: "Who", Value: `Prefix : "hidden"`})
			sequence.Parameters = []graph.Parameter{{Name: "Prefix", Default: "hidden"}}
			set := &graph.ParameterSet{Name: "Common", Parameters: []graph.Parameter{{Name: "Where", Default: "hidden"}}}
			everything := allText(read(t, write(set, sequence, job)))
			for word, want := range map[string]bool{"shown": true, "hidden": false, exporttest.Password: false, exporttest.Host: false} {
				if strings.Contains(everything, word) != want {
					t.Errorf("%s, %s: holds %q is not %v", format, kind, word, want)
				}
			}
		}
	}
}

// allText collects every string within reach of a project.
func allText(project *graph.Project) string {
	var all strings.Builder
	everyField := cmp.Exporter(func(reflect.Type) bool { return true })
	cmp.Equal(project, project, everyField, cmp.Comparer(func(a, b string) bool { all.WriteString(a + "\n"); return a == b }))
	return all.String()
}

func TestConnectionsCanBeToldApart(t *testing.T) {
	connection := func(kind graph.StageType, server string) string {
		return read(t, exporttest.XML(writingJob(kind, graph.Access{Mode: graph.Insert, Connection: server}))).Jobs[0].Links[0].Write.Connection
	}
	if one := connection("OracleConnectorPX", "dwh"); one != connection("PxOracle", "DWH") || one == connection("OracleConnectorPX", "crm") {
		t.Error("identities do not follow the servers")
	}
}
