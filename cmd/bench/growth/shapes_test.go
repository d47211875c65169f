//go:build unix

package growth

import (
	"strconv"
	"strings"
)

// shape makes an input that is large in one way. The benchmark compares size with ten times as much.
type shape struct {
	name string
	size int
	make func(n int) string
}

// each joins n copies of a text, in which {i} counts from 1 and {h} from 0.
func each(n int, separator, text string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.NewReplacer("{i}", strconv.Itoa(i+1), "{h}", strconv.Itoa(i)).Replace(text)
	}
	return strings.Join(copies, separator)
}

// nested puts inner into the {} of a text, n times over.
func nested(n int, inner, text string) string {
	for i := range n {
		inner = strings.NewReplacer("{}", inner, "{i}", strconv.Itoa(i+1)).Replace(text)
	}
	return inner
}

func last(prefix string, n int) string { return prefix + strconv.Itoa(n) }

const (
	columns = "id NUMBER(10), c1 VARCHAR2(20), c2 VARCHAR2(20), c3 VARCHAR2(20)"
	tables  = "CREATE TABLE s (" + columns + ");\nCREATE TABLE w0 (" + columns + ");\nCREATE TABLE t (" + columns + ");\n" +
		"CREATE TABLE h (" + columns + ", start_dt DATE, end_dt DATE);\n"
	staged = "TRUNCATE TABLE w0;\nINSERT INTO w0 SELECT * FROM s;\n"
)

// closeAndInsert keeps the history of a source with so many columns.
func closeAndInsert(source string, width int) string {
	return `UPDATE h d SET d.end_dt = TRUNC(SYSDATE) WHERE d.end_dt = DATE '9999-12-31' AND EXISTS (SELECT 1 FROM ` + source +
		` s WHERE s.id = d.id AND (` + each(width, "\n OR ", "NVL(s.c{i}, '~') <> NVL(d.c{i}, '~')") + `));
INSERT INTO h SELECT s.id, ` + each(width, ", ", "s.c{i}") + `, TRUNC(SYSDATE), DATE '9999-12-31' FROM ` + source + ` s
 WHERE NOT EXISTS (SELECT 1 FROM h d WHERE d.id = s.id AND d.end_dt = DATE '9999-12-31');
`
}

func load(before, source string) string { return tables + before + closeAndInsert(source, 3) }

func loadOfQuery(query string) string { return load("", "("+query+")") }

func loadOfValue(value string) string {
	return loadOfQuery("SELECT id, " + value + " c1, c2, c3 FROM s")
}

func loadWhere(condition string) string { return loadOfQuery("SELECT * FROM s WHERE " + condition) }

func block(declarations, body string) string {
	return tables + "DECLARE\n" + declarations + "\nBEGIN\n" + body + "\nEND;\n/\n"
}

func wideTables(n int) string {
	wide := "id NUMBER(10), " + each(n, ", ", "c{i} VARCHAR2(20)")
	return "CREATE TABLE s (" + wide + ");\nCREATE TABLE t (" + wide + ");\nCREATE TABLE h (" + wide + ", start_dt DATE, end_dt DATE);\n"
}

var oracleShapes = []shape{
	{"columns", 100, func(n int) string { return wideTables(n) + closeAndInsert("s", n) }},
	{"columns-merged", 100, func(n int) string {
		return wideTables(n) + "MERGE INTO t USING s ON (t.id = s.id) WHEN MATCHED THEN UPDATE SET " + each(n, ", ", "t.c{i} = s.c{i}") +
			" WHEN NOT MATCHED THEN INSERT VALUES (s.id, " + each(n, ", ", "s.c{i}") + ");\n"
	}},
	{"columns-row-by-row", 100, func(n int) string {
		return wideTables(n) + "DECLARE d h%ROWTYPE; BEGIN FOR r IN (SELECT * FROM s) LOOP BEGIN\n" +
			"SELECT * INTO d FROM h WHERE id = r.id AND end_dt IS NULL;\nIF " + each(n, " OR ", "NVL(r.c{i}, '~') <> NVL(d.c{i}, '~')") +
			" THEN\nUPDATE h SET end_dt = SYSDATE WHERE id = r.id AND end_dt IS NULL;\n" +
			"INSERT INTO h VALUES (r.id, " + each(n, ", ", "r.c{i}") + ", SYSDATE, NULL);\nEND IF;\nEXCEPTION WHEN NO_DATA_FOUND THEN\n" +
			"INSERT INTO h VALUES (r.id, " + each(n, ", ", "r.c{i}") + ", SYSDATE, NULL);\nEND; END LOOP; END;\n/\n"
	}},
	{"columns-hashed", 100, func(n int) string {
		hash := func(alias string) string {
			return "STANDARD_HASH(" + each(n, " || '|' || ", alias+".c{i}") + ", 'MD5')"
		}
		return wideTables(n) + "UPDATE h d SET end_dt = SYSDATE WHERE end_dt IS NULL AND EXISTS (SELECT 1 FROM s WHERE s.id = d.id AND " +
			hash("s") + " <> " + hash("d") + ");\n" +
			"INSERT INTO h SELECT s.*, SYSDATE, NULL FROM s WHERE NOT EXISTS (SELECT 1 FROM h d WHERE d.id = s.id AND d.end_dt IS NULL);\n"
	}},
	{"work-tables", 20, func(n int) string {
		return load(staged+each(n, "", "CREATE TABLE w{i} ("+columns+");\nTRUNCATE TABLE w{i};\nINSERT INTO w{i} SELECT * FROM w{h} WHERE id <> {i};\n"), last("w", n))
	}},
	{"work-tables-read-twice", 10, func(n int) string {
		return load(staged+each(n, "", "CREATE TABLE w{i} ("+columns+");\nTRUNCATE TABLE w{i};\n"+
			"INSERT INTO w{i} SELECT a.id, b.c1, a.c2, a.c3 FROM w{h} a JOIN w{h} b ON b.id = a.id;\n"), last("w", n))
	}},
	{"updates-of-work-table", 30, func(n int) string {
		return load(staged+each(n, "", "UPDATE w0 SET c1 = 'v{i}' WHERE c1 = 'k{i}';\n"), "w0")
	}},
	{"updates-of-history", 20, func(n int) string {
		return load("", "s") + each(n, "", "UPDATE h SET c1 = 'v{i}' WHERE c1 = 'k{i}';\n")
	}},
	{"updates-of-table", 30, func(n int) string {
		return tables + each(n, "", "UPDATE t SET c1 = c2 || '{i}', c2 = c1 WHERE id IN (SELECT id FROM s);\n")
	}},
	{"inserts", 30, func(n int) string {
		return load("TRUNCATE TABLE w0;\n"+each(n, "", "INSERT INTO w0 SELECT * FROM s WHERE c2 = 'k{i}';\n"), "w0")
	}},
	{"inserts-if-absent", 20, func(n int) string {
		return tables + each(n, "", "INSERT INTO t SELECT * FROM s WHERE c2 = 'k{i}' AND id NOT IN (SELECT id FROM t);\n")
	}},
	{"deletes", 30, func(n int) string { return load(staged+each(n, "", "DELETE FROM w0 WHERE c1 = 'k{i}';\n"), "w0") }},
	{"merges", 20, func(n int) string {
		return tables + each(n, "", "MERGE INTO t USING (SELECT * FROM s WHERE c2 = 'k{i}') s ON (t.id = s.id) WHEN MATCHED THEN UPDATE SET t.c1 = s.c1\n"+
			" WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.c1, s.c2, s.c3);\n")
	}},
	{"tables-written", 30, func(n int) string {
		return tables + each(n, "", "CREATE TABLE t{i} ("+columns+");\nDELETE FROM t{i} WHERE id IN (SELECT id FROM s);\nINSERT INTO t{i} SELECT * FROM s;\n")
	}},
	{"subqueries-nested", 15, func(n int) string {
		return load("", nested(n, "s", "(SELECT id, TRIM(c1) c1, c2, c3 FROM {} WHERE id <> {i})"))
	}},
	{"subqueries-doubling", 15, func(n int) string {
		return load("", nested(n, "s", "(SELECT id, CASE WHEN c1 = 'k{i}' THEN c2 ELSE c1 END c1, c2, c3 FROM {})"))
	}},
	{"exists-nested", 6, func(n int) string {
		return loadWhere(nested(n, "c1 = 'k'", "id IN (SELECT id FROM t WHERE c2 <> 'k{i}' AND {})"))
	}},
	{"scalar-subqueries", 20, func(n int) string {
		return loadOfValue(each(n, " || ", "(SELECT MAX(t.c1) FROM t WHERE t.id = s.id AND t.c2 = 'k{i}')"))
	}},
	{"views", 6, func(n int) string {
		return load("CREATE VIEW v0 AS SELECT * FROM s;\n"+each(n, "", "CREATE VIEW v{i} AS SELECT id, UPPER(c1) c1, c2, c3 FROM v{h} WHERE id <> {i};\n"), last("v", n))
	}},
	{"views-read-twice", 6, func(n int) string {
		return load("CREATE VIEW v0 AS SELECT * FROM s;\n"+each(n, "", "CREATE VIEW v{i} AS SELECT * FROM v{h} UNION SELECT * FROM v{h} WHERE id = {i};\n"), last("v", n))
	}},
	{"with-read-twice", 6, func(n int) string {
		return loadOfQuery("WITH q0 AS (SELECT * FROM s), " +
			each(n, ",\n", "q{i} AS (SELECT a.id, b.c1, a.c2, a.c3 FROM q{h} a JOIN q{h} b ON b.id = a.id)") + " SELECT * FROM " + last("q", n))
	}},
	{"unions", 30, func(n int) string { return loadOfQuery(each(n, "\nUNION ALL ", "SELECT * FROM s WHERE c2 = 'k{i}'")) }},
	{"unions-distinct", 30, func(n int) string { return loadOfQuery(each(n, "\nUNION ", "SELECT * FROM s WHERE c2 = 'k{i}'")) }},
	{"joins", 20, func(n int) string {
		return loadOfQuery("SELECT s.id, COALESCE(" + each(n, ", ", "j{i}.c1") + ") c1, s.c2, s.c3 FROM s " +
			each(n, "\n", "LEFT JOIN t j{i} ON j{i}.id = s.id AND j{i}.c2 = 'k{i}'"))
	}},
	{"joins-by-comma", 20, func(n int) string {
		return loadOfQuery("SELECT j0.id, " + last("j", n) + ".c1, j0.c2, j0.c3 FROM s j0, " + each(n, ", ", "t j{i}") + " WHERE " + each(n, " AND ", "j{i}.id = j{h}.id"))
	}},
	{"case", 100, func(n int) string {
		return loadOfValue("CASE " + each(n, "\n", "WHEN c1 = 'k{i}' THEN 'v{i}'") + " END")
	}},
	{"case-nested", 15, func(n int) string {
		return loadOfValue(nested(n, "c1", "CASE WHEN c2 = 'k{i}' THEN 'v{i}' ELSE {} END"))
	}},
	{"case-of-case", 8, func(n int) string {
		return loadOfValue(nested(n, "c1", "CASE {} WHEN 'a{i}' THEN 'b' WHEN 'b' THEN c2 END"))
	}},
	{"decode", 100, func(n int) string { return loadOfValue("DECODE(c1, " + each(n, ", ", "'k{i}', 'v{i}'") + ")") }},
	{"decode-of-decode", 15, func(n int) string { return loadOfValue(nested(n, "c1", "DECODE({}, 'a{i}', 'b', c3, c2, 'z')")) }},
	{"functions-nested", 5, func(n int) string {
		return loadOfValue(nested(n, "c1", "LPAD(SUBSTR(REPLACE({}, 'k{i}', c2), id), 9, c3)"))
	}},
	{"dates-nested", 5, func(n int) string {
		return loadOfValue(nested(n, "c1", "TO_CHAR(ADD_MONTHS(TO_DATE({}, 'YYYYMMDD'), {i}), 'YYYYMMDD')"))
	}},
	{"sums", 100, func(n int) string { return loadOfValue("TO_CHAR(" + each(n, " + ", "id * {i}") + ")") }},
	{"quotients", 15, func(n int) string {
		return loadOfValue("TO_CHAR(" + nested(n, "id", "ROUND({} / (id + {i}), 2)") + ")")
	}},
	{"concatenation", 100, func(n int) string { return loadOfValue(each(n, " || ", "c1 || '{i}'")) }},
	{"and", 100, func(n int) string { return loadWhere(each(n, " AND ", "c1 <> 'k{i}'")) }},
	{"or-of-and", 100, func(n int) string { return loadWhere(each(n, " OR ", "c1 = 'k{i}' AND c2 = 'v{i}'")) }},
	{"in-list", 100, func(n int) string { return loadWhere("c1 IN (" + each(n, ", ", "'k{i}'") + ")") }},
	{"elsif", 20, func(n int) string {
		return block("v VARCHAR2(20);", "SELECT MAX(c1) INTO v FROM s;\nIF "+
			each(n, "\nELSIF ", "v = 'k{i}' THEN INSERT INTO t SELECT * FROM s WHERE id = {i};")+"\nEND IF;")
	}},
	{"elsif-in-loop", 20, func(n int) string {
		return block("v VARCHAR2(20);", "FOR r IN (SELECT * FROM s) LOOP\nv := NULL;\nIF "+each(n, "\nELSIF ", "r.c1 = 'k{i}' THEN v := 'v{i}';")+
			"\nEND IF;\nUPDATE h SET end_dt = SYSDATE WHERE id = r.id AND end_dt IS NULL;\nINSERT INTO h VALUES (r.id, v, r.c2, r.c3, SYSDATE, NULL);\nEND LOOP;")
	}},
	{"ifs-in-loop", 20, func(n int) string {
		return block("v VARCHAR2(20);", "FOR r IN (SELECT * FROM s) LOOP\nv := r.c1;\n"+each(n, "\n", "IF v = 'k{i}' THEN v := v || r.c2; END IF;")+
			"\nUPDATE h SET end_dt = SYSDATE WHERE id = r.id AND end_dt IS NULL;\nINSERT INTO h VALUES (r.id, v, r.c2, r.c3, SYSDATE, NULL);\nEND LOOP;")
	}},
	{"ifs-nested", 15, func(n int) string {
		return block("v NUMBER;", "SELECT COUNT(*) INTO v FROM s;\n"+nested(n, "NULL;", "IF v <> {i} THEN INSERT INTO t SELECT * FROM s WHERE id = {i};\n{} END IF;"))
	}},
	{"returns", 20, func(n int) string {
		return block("v NUMBER;", each(n, "\n", "SELECT COUNT(*) INTO v FROM s WHERE id <> {i};\nIF v = 0 THEN RETURN; END IF;\nINSERT INTO t SELECT * FROM s WHERE id = {i};"))
	}},
	{"assignments", 30, func(n int) string {
		return block("v NUMBER;", "SELECT COUNT(*) INTO v FROM s;\n"+each(n, "\n", "v := v + MOD(v, {i});")+"\n"+closeAndInsert("(SELECT * FROM s WHERE id <> v)", 3))
	}},
	{"lookups-in-loop", 10, func(n int) string {
		return block(each(n, " ", "v{i} VARCHAR2(20);"), "FOR r IN (SELECT * FROM s) LOOP\n"+
			each(n, "\n", "SELECT MAX(c1) INTO v{i} FROM w0 WHERE id = r.id AND c2 = 'k{i}';")+
			"\nINSERT INTO t VALUES (r.id, COALESCE("+each(n, ", ", "v{i}")+"), r.c2, r.c3);\nEND LOOP;")
	}},
	{"loops", 10, func(n int) string {
		return block("", each(n, "\n", "FOR r IN (SELECT * FROM s WHERE c2 = 'k{i}') LOOP UPDATE t SET c1 = r.c1 WHERE id = r.id; END LOOP;"))
	}},
	{"loops-nested", 3, func(n int) string {
		return block("", "FOR r0 IN (SELECT * FROM s) LOOP\n"+each(n, "\n", "FOR r{i} IN (SELECT * FROM w0 WHERE id = r{h}.id) LOOP")+
			"\nINSERT INTO t VALUES (r0.id, "+last("r", n)+".c1, NULL, NULL);\n"+each(n+1, " ", "END LOOP;"))
	}},
	{"loops-over-constants", 3, func(n int) string {
		return block("", nested(n, "UPDATE t SET id = id + i1 WHERE id IN (SELECT id FROM s);", "FOR i{i} IN 1..3 LOOP {} END LOOP;"))
	}},
	{"calls", 6, func(n int) string {
		return tables + "CREATE PROCEDURE p0 IS BEGIN " + closeAndInsert("s", 3) + " END;\n/\n" +
			each(n, "", "CREATE PROCEDURE p{i} IS BEGIN p{h}; INSERT INTO t SELECT * FROM s WHERE id = {i}; END;\n/\n")
	}},
	{"calls-twice", 4, func(n int) string {
		return tables + "CREATE PROCEDURE p0 IS BEGIN UPDATE t SET id = id + 1; END;\n/\n" + each(n, "", "CREATE PROCEDURE p{i} IS BEGIN p{h}; p{h}; END;\n/\n")
	}},
	{"functions-twice", 4, func(n int) string {
		const header = "(x VARCHAR2) RETURN VARCHAR2 IS BEGIN RETURN "
		return "CREATE FUNCTION f0" + header + "NVL(x, 'k'); END;\n/\n" + each(n, "", "CREATE FUNCTION f{i}"+header+"f{h}(x) || f{h}(x); END;\n/\n") +
			loadOfValue(last("f", n)+"(c1)")
	}},
}

// stageJob is a sketch of a job that copies S to T. Its stages run from x0 to the one named by end.
func stageJob(stages, end string) string {
	return "job j\nstage src OracleConnectorPX\nstage x0 CTransformerStage\nstage tgt OracleConnectorPX\n" +
		"link l0 src x0\nfrom S\nID int32 key | C varchar(20)? | D varchar(20)?\n" + stages +
		"\nlink out " + end + " tgt\ninsert T\nID | C | D\n"
}

func stageChain(n int, link string) string {
	return stageJob(each(n, "\n", "stage x{i} CTransformerStage\nlink l{i} x{h} x{i}\n"+link), last("x", n))
}

func stageVariables(n int, derivation string) string {
	return stageJob("stage x1 CTransformerStage\nvar sv0 varchar(20) = l1.C\n"+each(n, "\n", "var sv{i} varchar(20) = "+derivation)+
		"\nstage x2 CTransformerStage\nlink l1 x0 x1\nID | C | D\nlink l2 x1 x2\nID | C = "+last("sv", n)+" | D", "x2")
}

var dataStageShapes = []shape{
	{"stages", 20, func(n int) string { return stageChain(n, "where l{h}.ID <> {i}\nID | C = Trim(l{h}.C) | D") }},
	{"stages-doubling", 20, func(n int) string {
		return stageChain(n, `ID | C = If l{h}.C = "k{i}" Then l{h}.D Else l{h}.C | D`)
	}},
	{"stage-variables", 15, func(n int) string { return stageVariables(n, `Trim(sv{h}) : "{i}"`) }},
	{"stage-variables-doubling", 15, func(n int) string { return stageVariables(n, `If sv{h} = "k{i}" Then l1.D Else sv{h}`) }},
	{"stages-split-and-funnelled", 5, func(n int) string {
		return stageJob(each(n, "\n", "stage f{i} PxFunnel\nstage x{i} CTransformerStage\nlink a{i} x{h} f{i}\nwhere l{h}.ID > {i}\nID | C | D\n"+
			"link b{i} x{h} f{i}\nwhere l{h}.ID <= {i}\nID | C = l{h}.D | D\nlink l{i} f{i} x{i}\nID | C | D"), last("x", n))
	}},
}
