package oracle_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/oracle"
)

// Each holds a password at @@, beside words that do not give it away.
var (
	secretsInShell = []string{
		"export A=@@", "B='@@ x'", "./fetch.sh u @@", "curl -u u:@@ host/h", "K=@@\nsqlplus u/$K <<E\nconnect u/$K\nE", "sqlplus -s u/@@ @gone.sql @@",
		"echo @@ | gpg -d h", "K=@@\necho \"exec go('$K')\" | sqlplus /", "f() { sqlplus / <<E\nexec go('$1')\nE\n}\nf @@", "if [ $K = @@ ]; then ls; fi",
		"ftp -n <<E\nuser u @@\nE", "sqlplus / <<E\ndelete from h where a = '$(vault @@)';\nE", "C='u/@@ as sysdba'\nsqlplus /nolog <<E\n$C\nE", "@@ )",
	}
	secretsInSQL = []string{
		"exec ftp.open('host', 'u', '@@')", "call dbms_scheduler.create_credential('c', 'u', q'[@@]');", "begin utl_smtp.auth(c, 'u', '@@'); end;",
		"declare k varchar2(30) := '@@'; begin go(k); end;", "declare k varchar2(30); begin k := 'a' || '@@'; j := k; go(x => j); end;",
		"declare k constant varchar2(30) := '@@'; begin delete from h where a = vault.open(b, k); end;", "insert into h select unlock(a, upper('@@')) from s;",
		"declare k varchar2(30) := '@@'; begin delete from h where a = vault.open(b, lower(k)); end;", "begin if go('@@') then delete from h; end if; end;",
		"begin delete from h; exception when others then k := '@@'; go(k); end;", "begin execute immediate 'begin go(''@@''); end;'; end;",
		"begin execute immediate 'begin ' || :p || '(''@@''); end;'; end;", "create procedure w(k varchar2 default '@@') is begin go(k); end;",
		"create procedure v(k varchar2) is begin go(k); end;\n/\nexec v('@@')", "login u @@", "delete from h where a = = '@@';", "select go('@@') from dual;",
		"! ftp u @@", "-- go('u', '@@')\ndelete from h;", "create user u profile '@@';", "begin for r in (select go('@@') a from s) loop delete from h where a = r.a; end loop; end;",
		"update h set a = 1\nK = \"@@\"\n;", "create package body p is k varchar2(30) := '@@'; procedure q is begin go(k); end; end;",
	}
)

func TestPlantedPasswordsAreNeverShown(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		password := "Zq" + rapid.StringMatching(`[a-zA-Z0-9_]{6,12}`).Draw(t, "password")
		path, forms, between := "a.sql", secretsInSQL, "\n/\n"
		if rapid.Bool().Draw(t, "shell") {
			path, forms, between = "a.sh", secretsInShell, "\n"
		}
		script := strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(forms), 1, 6, rapid.ID).Draw(t, "statements"), between)
		project := oracle.Read(path, strings.ReplaceAll(script, "@@", password))
		shown := fmt.Sprint(findings(project))
		for _, header := range headers(project) {
			shown += header.Text + header.Comment
		}
		for line := range strings.Lines(printProject(project)) {
			// The names that an unread step mentions are only ever matched.
			if !strings.HasPrefix(strings.TrimSpace(line), "opaque ") {
				shown += line
			}
		}
		if strings.Contains(strings.ToLower(shown), strings.ToLower(password)) {
			t.Fatalf("%s\nshows %s", script, shown)
		}
	})
}

func TestTranslatedLiteralsAndTableNamesAreShown(t *testing.T) {
	var got []string
	for _, header := range headers(oracle.Read("a.sql", `exec util.clear('Key', 'DW.H', 7, 123456)
merge into h using (select nvl(a, 'x') a from s join (select 'y' b from dual) on (a in ('z'))) s on (1 = 1) when not matched then insert values (f('k'));`)) {
		got = append(got, header.Text)
	}
	expect(t, got, "util.clear('…', 'DW.H', 7, '…')",
		"merge into h using (select nvl(a, 'x') a from s join (select 'y' b from dual) on (a in ('z'))) s on (1 = 1) when not matched then insert values (f('…'))")
}

func TestRoutinesSayWhatUnseenCodeDoes(t *testing.T) {
	options := oracle.Options{Routines: oracle.Routines{
		"util.clear": oracle.Truncates, "next_*": oracle.DrawsNumber, "util.*": oracle.Harmless, "mail.sql": oracle.Harmless,
	}}
	library := oracle.NewLibraryWith(options, oracle.Parse("a.sql", `@mail.sql
declare k number; n number := 1; begin
  dw.util.clear('STG', 'W'); util.clear('dw.x', true); util.clear(:which); util.say('h', n); utility.say;
  next_key(k);
  insert into h values (k, n, next_id('S1'), next_other);
end;`))
	expect(t, strings.Split(printProject(library.Project()), "\n"),
		"harmless: scd2hive.yaml says that it is harmless", "n := 1", "truncate stg.w", "truncate dw.x",
		"opaque [] and unknown", "  ! dynamic-table: util.clear empties a table, but its arguments do not say which",
		"harmless: scd2hive.yaml says that it is harmless", "n := :n",
		"opaque [] and unknown", "  ! unseen-code: the procedure utility.say is not in the input",
		"k := next_key.nextval", "insert h select :k as k, :n as n, s1.nextval, next_other.nextval as next_other", "")
	host := stageHost()
	host.Library = library
	steps, _ := host.Steps("call #S#.util.clear('#S#', 'W')")
	expect(t, []string{printSteps(steps)}, "truncate ${s}.w\n")
}
