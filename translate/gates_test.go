package translate

import (
	"strings"
	"testing"
)

// gated is a load whose versions start at the given time, between two pieces of text.
func gated(before, start, after string) map[string]string {
	return map[string]string{"job.sql": `create table src (id number(9) primary key, a varchar2(9));
create table hist (id number(9) not null, a varchar2(9), since date, until date);
create table feeds (name varchar2(9) primary key, day date);
` + before + strings.ReplaceAll(`
update hist h set until = START where until is null and exists (select 1 from src s where s.id = h.id and decode(s.a, h.a, 0, 1) = 1);
insert into hist select id, a, START, null from src s where not exists (select 1 from hist h where until is null and s.id = h.id);
`, "START", start) + after}
}

func TestALookupThatFindsNoRowStopsTheLoad(t *testing.T) {
	const lookup = "declare d date; begin select day into d from feeds where name = 'src';"
	for name, c := range map[string]struct {
		before, start, stop string
	}{
		"its value has a stand-in": {lookup, "nvl(d, sysdate)", "own check fails here"},
		"its value is not used":    {lookup, "sysdate", "STOP no-data-found"},
		"it always has a row":      {strings.Replace(lookup, "day", "max(day)", 1), "nvl(d, sysdate)", ""},
		"it asks Oracle":           {"declare d date; begin select startup_time into d from v$instance;", "sysdate", ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, nightly, load := deployable(t, gated(c.before, c.start, "end;\n/\n"), "")
			wantStatus(t, load, Ready)
			for _, stop := range []string{"own check fails here", "STOP no-data-found"} {
				if strings.Contains(nightly, stop) != (stop == c.stop) {
					t.Errorf("want %q alone, and %q says otherwise, in\n%s", c.stop, stop, nightly)
				}
			}
		})
	}
}

func TestAStatementThatSQLPlusMayNotRunHoldsTheLoad(t *testing.T) {
	const exits, check = "whenever sqlerror exit 1\n", "select 1 / count(*) from feeds;"
	for _, c := range []struct {
		before, after string
		want          Status
	}{
		{exits + check, "", Review},
		{exits + "select case when count(*) = 0 then to_number('none') end from feeds;", "", Review},
		{exits + "select count(*) / 1000 from feeds;", "", Ready},
		{exits + "whenever sqlerror continue\n" + check, "", Ready},
		{exits, check, Ready},
		{check, "", Ready},
		{"prompt ---- closing ----", "", Review},
		{"prompt ---- closing ----\n", "", Ready},
	} {
		t.Run(c.before, func(t *testing.T) {
			_, _, load := deployable(t, gated(c.before, "sysdate", c.after), "")
			wantStatus(t, load, c.want)
		})
	}
}
