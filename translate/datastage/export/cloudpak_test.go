package export_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
)

const flow = `{"doc_type": "pipeline", "primary_pipeline": "p",
"parameters": {"local_parameters": [{"name": "Rows", "type": "int64", "value": 10}]},
"schemas": [{"id": "s", "fields": [{"name": "CITY", "nullable": true, "metadata": {"max_length": 40}, "app_data": {"odbc_type": "VARCHAR"}}]}],
"pipelines": [{"id": "p", "nodes": [
{"id": "a", "op": "db2", "outputs": [{"id": "o", "schema_ref": "s"}],
 "connection": {"properties": {"schema_name": "ODS", "table_name": "A", "host": "hidden", "password": "hidden"}}},
{"id": "b", "op": "CTransformerStage", "outputs": [{"id": "o", "schema_ref": "s", "parameters":
 {"TransformerConstraint": "1 = 1", "valueDerivation": [{"columnName": "CITY", "parsedExpression": "'x'"}]}}]},
{"id": "j", "op": "PxJoin", "parameters": {"operator": "innerjoin", "keyProperties": [{"key": "CITY", "ci-cs": "cs"}]},
 "app_data": {"ui_data": {"label": "Join"}, "datastage": {"inputs_order": "2|1"}},
 "inputs": [{"id": "1", "links": [{"node_id_ref": "a", "port_id_ref": "o", "link_name": "right"}]},
            {"id": "2", "links": [{"node_id_ref": "b", "port_id_ref": "o", "link_name": "left"}]}]}]}]}`

func TestCloudPakFlow(t *testing.T) {
	a, b := &graph.Stage{Name: "a", Type: "db2"}, &graph.Stage{Name: "b", Type: graph.Transformer}
	join := &graph.Stage{Name: "Join", Type: graph.Join, Properties: graph.Properties{
		{Name: "key", Value: "CITY", Options: graph.Properties{{Name: `ci\cs`, Value: "cs"}}}, {Name: "operator", Value: "innerjoin"},
	}}
	exporttest.Connect(b, join, &graph.Link{Name: "left", Constraint: "1 = 1", Columns: []graph.Column{{Name: "CITY", Type: text, Nullable: true, Derivation: "'x'"}}})
	exporttest.Connect(a, join, &graph.Link{Name: "right", Columns: []graph.Column{{Name: "CITY", Type: text, Nullable: true}}, Read: &graph.Access{Database: graph.DB2, Generated: true, Table: "ODS.A"}})
	want := exporttest.Job("sample", graph.Parallel, a, b, join)
	want.Parameters = []graph.Parameter{{Name: "Rows", Type: graph.IntegerParameter, Default: "10"}}
	const id = "00000000-0000-0000-0000-000000000001"
	for name, file := range map[string][]byte{
		"json": []byte(flow),
		"zip":  archive("data_intg_flow/sample.json", flow),
		"project": archive("assets/data_intg_flow/data_intg_flow:"+id, flow, "assets/data_intg_flow/data_intg_flow:"+id+"px_executables", "PK",
			"assets/.METADATA/data_intg_flow."+id+".json", `[{"metadata": {"asset_id": "`+id+`", "name": "sample"}}]`),
	} {
		p := read(t, file)
		if diff := cmp.Diff(&graph.Project{Jobs: []*graph.Job{want}}, p, sameMeaning); diff != "" {
			t.Fatalf("%s: %s", name, diff)
		}
		if line := p.Jobs[0].Stages[0].Pos.Line; line != 9 || strings.Contains(allText(p), "hidden") {
			t.Errorf("%s: the join is on line %d, or a login was kept", name, line)
		}
	}
}

func TestCloudPakLinkSortsAndLoops(t *testing.T) {
	const keys = `[{"keyCol": "CITY", "asc-desc": "desc", "ci-cs": "cs"`
	sorted := []graph.SortKey{{Column: "CITY", Descending: true}}
	for parameters, want := range map[string]graph.Link{
		`"part_type": "hash", "keyColsPart": ` + keys + `, "partitioning": true, "sorting": true}]`: {
			Sort: sorted, Partitioning: graph.Partitioning{Method: "hash", Keys: []string{"CITY"}},
		},
		`"perform_sort": true, "part_unique": true, "keyColsNone": ` + keys + `}]`: {Sort: sorted, SortUnique: true},
		`"perform_sort": false, "keyColsNone": ` + keys + `}]`:                     {},
		`"part_type": "entire"`: {Partitioning: graph.Partitioning{Method: graph.Entire}},
	} {
		text := strings.Replace(flow, `{"id": "2", `, `{"id": "2", "parameters": {`+parameters+`}, `, 1)
		text = strings.Replace(text, `"op": "CTransformerStage", `, `"op": "CTransformerStage", "parameters": {"LoopWhile": "@ITERATION < 3"}, `, 1)
		link := read(t, []byte(text)).Jobs[0].Stages[0].Inputs[0]
		if diff := cmp.Diff(want, graph.Link{Sort: link.Sort, SortUnique: link.SortUnique, Partitioning: link.Partitioning}); diff != "" {
			t.Errorf("%s: %s", parameters, diff)
		}
		if link.From.LoopCondition != "@ITERATION < 3" {
			t.Errorf("the loop's condition is %q", link.From.LoopCondition)
		}
	}
}
