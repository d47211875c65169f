package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"scd2hive/hql/hivetest"
	"scd2hive/hql/server"
	"scd2hive/translate"
	"scd2hive/translate/sampletest/warehouse"
	"scd2hive/translate/settings"
	"scd2hive/translate/verify"
)

const (
	madeUpPassword = "Made-Up/4711"
	customerSample = "../../samples/update-insert"
)

// Beside the sample's: landing tables under other names, a source with bad keys, and a table that guarded may read.
var moreTables = []string{
	"create database ods",
	"create table ods.ods_shop_item_df (item_no bigint, label string, etl_time timestamp) partitioned by (dt string)",
	"create table ods.ods_shop_stock_df (item_no bigint, pieces int)",
	"create table ods.item_archive (other string)",
	"create table dw.item_hist (ends timestamp, starts timestamp, label string, item_no bigint) stored as orc",
	"create view crm_stg.doubled as select * from crm_stg.customer union all select * from crm_stg.customer where customer_no = 3 " +
		"union all select cast(null as bigint), 'Nameless', 'Hull', 'gold', 'n@example.com', 'N'",
	"grant select on table crm_stg.customer to user guarded",
}

// TestAgainstHiveServer2 has one server for all its stories, and then requires that none has changed a permanent table.
func TestAgainstHiveServer2(t *testing.T) {
	hive := hivetest.OpenServer(t, hivetest.Site{Settings: map[string]string{
		"hive.server2.authentication": "CUSTOM", "hive.server2.custom.authentication.class": "OnePassword", "hivetest.password": madeUpPassword,
	}})
	if _, err := warehouse.Install(t.Context(), hive.URL, customerSample); err != nil {
		t.Fatal(err)
	}
	for _, statement := range moreTables {
		hive.Query(statement)
	}
	address, err := server.ParseURL(hive.URL)
	if err != nil {
		t.Fatal(err)
	}
	before := permanentState(t, hive)

	https, certificate, config := httpsBridge(t, address.String())
	variables := []string{"URL=" + hive.URL, "SERVER=" + address.String(), "BEELINE=" + hive.Beeline, "PASSWORD=" + madeUpPassword,
		"HTTPS=" + https, "CERTIFICATE=" + certificate, "TLS=" + relay(t, address.String(), config, ""),
		"DROPPING=" + relay(t, address.String(), nil, "create temporary")}
	// One at a time: Tez inside one process cannot run two queries at once.
	for _, story := range []string{"template", "definitions", "steps", "access"} {
		t.Run(story, func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Files: []string{"testdata/hive/" + story + ".txtar"}, Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
				Setup: func(env *testscript.Env) error {
					env.Vars = append(env.Vars, variables...)
					return os.CopyFS(filepath.Join(env.WorkDir, "customer"), os.DirFS(customerSample))
				},
			})
		})
	}
	t.Run("changes", func(t *testing.T) { countChanges(t, verify.Client{Address: address}) })
	t.Run("time limit", func(t *testing.T) { outlastLimit(t, address) })

	if diff := cmp.Diff(before, permanentState(t, hive)); diff != "" {
		t.Errorf("permanent tables have changed:\n%s", diff)
	}
}

// permanentState has every table's definition, with the time of its last change, and a checksum of every file in the warehouse.
func permanentState(t *testing.T, hive *hivetest.Server) (state []string) {
	for _, database := range hive.Query("show databases") {
		for _, table := range hive.Query("show tables in " + database[0]) {
			state = append(state, fmt.Sprint(table, hive.Query("describe formatted "+database[0]+"."+table[0])))
		}
	}
	_, root, _ := strings.Cut(hive.Query("set hive.metastore.warehouse.dir")[0][0], "file://")
	tables := len(state)
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		state = append(state, fmt.Sprintf("%s %x", path, sha256.Sum256(content)))
		return err
	})
	if err != nil || !slices.ContainsFunc(state[tables:], func(file string) bool { return strings.Contains(file, "dim_customer/rows") }) {
		t.Fatalf("the warehouse was not found at %q: %v", root, err)
	}
	return state
}

// On the sample's second night, four keys are known: 2 and 3 change their city, and 5 its email.
func countChanges(t *testing.T, client verify.Client) {
	project, err := translate.Open(t.Context(), translate.Options{Paths: []string{customerSample}, Decisions: t.TempDir(), NoReplay: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	load := project.Loads[0]
	changes, err := client.Changes(t.Context(), load, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int64{"matched": changes.Matched}
	for _, column := range []string{"full_name", "city", "tier", "email"} {
		got[column], _ = changes.Of(load.Mapping, column)
	}
	got["total"], _ = changes.Total(load.Mapping)
	if load, err = load.Decide(load.WithRole(settings.Tracked, "email")); err != nil {
		t.Fatal(err)
	}
	got["total with email"], _ = changes.Total(load.Mapping)
	want := map[string]int64{"matched": 4, "full_name": 0, "city": 2, "tier": 0, "email": 1, "total": 2, "total with email": 3}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func outlastLimit(t *testing.T, address server.Address) {
	session, err := server.Connect(t.Context(), address, "")
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	const endless = "select count(*) from (select explode(split(space(9999), ''))) a, (select explode(split(space(9999), ''))) b, (select explode(split(space(9999), ''))) c"
	if _, err := session.Query(ctx, endless); server.CauseOf(err) != server.TimedOut {
		t.Errorf("got %v", err)
	}
}
