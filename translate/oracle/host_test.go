package oracle_test

import (
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

func stageHost() oracle.Host {
	return oracle.Host{
		Place: finding.Place{File: "job.dsx", Line: 7, Job: "load", Stage: "write"},
		Param: func(name string) program.Expr {
			if name == "NULL" {
				return nil
			}
			return &program.Param{Name: strings.ToLower(strings.NewReplacer("$", "", ".", "_").Replace(name))}
		},
		Text:     func(name string) (string, bool) { return "DW.Stock", name == "Table" },
		Bind:     func(name string) program.Expr { return &program.Column{Table: "link", Name: name} },
		Reserved: []string{"link"},
	}
}

func TestEmbeddedStatements(t *testing.T) {
	host := stageHost()
	host.Library = oracle.NewLibrary(oracle.Parse("tools.sql",
		"create procedure empty(p_table varchar2) is begin execute immediate 'truncate table ' || p_table; end;"))
	for sql, want := range map[string]string{
		"UPDATE #Db.$Schema#.H SET E = '#Day#', N = #N# WHERE K = ORCHESTRATE.K": "update ${db_schema}.h h set e = ${day}, n = ${n} where k = link.k",
		"delete from #Table# where a = ? and b = :2 and c = :name":               "delete dw.stock stock where a = link.1 and b = link.2 and c = link.name",
		"delete from h link where link.a = :a and b = '#NULL#' and c = '&x'":     "delete h link_2 where link_2.a = link.a and b = '#NULL#' and c = '&x'",
		"insert into h values (#S#.sq.nextval, #S#.f, #S#.g(1))":                 "insert h select sq.nextval, f() as f, g(1)",
		"call #S#.empty('W'); commit":                                            "truncate w\nharmless: a commit",
		"begin empty('#S#.W'); end;":                                             "truncate ${s}.w",
		"truncate table w_#Suffix#":                                              "opaque [] and unknown\n  ! dynamic-sql: the name w_#Suffix# is known only when the job runs",
	} {
		steps, _ := host.Steps(sql)
		if got := strings.TrimSpace(printSteps(steps)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", sql, got, want)
		}
	}
}

func TestEmbeddedQueriesAndExpressions(t *testing.T) {
	host := stageHost()
	query, notes := host.Query("select a from s where d > to_date('#Day# 00', 'YYYYMMDD HH24');")
	if got, want := program.FormatQuery(query), "select a from s where d > to_date(${day} || ' 00', 'YYYYMMDD HH24')"; got != want || notes != nil {
		t.Errorf("got %s with %v, want %s", got, notes, want)
	}
	if e, _ := host.Expr("a = 1 or b is null"); program.Format(e) != "a = 1 or b is null" {
		t.Errorf("got %s", program.Format(e))
	}
	for _, sql := range []string{"", "select from", "select a from s where #Filter#", "delete from s"} {
		query, notes := host.Query(sql)
		if query != nil || len(notes) != 1 || notes[0].Effect() != finding.Blocks || notes[0].Place != host.Place {
			t.Errorf("%q gave %v, %v; want one refusal at the host's place", sql, query, notes)
		}
	}
}
