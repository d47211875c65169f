package link

import (
	"strconv"
	"strings"
	"unicode"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// maxDynamicText is the longest text that is followed through variables.
const maxDynamicText = 1 << 20

// hole is a part of a text that is known only when the job runs. In the text it is a placeholder.
type hole struct {
	value program.Expr
	reads dependencies
	// constant is what it comes to, if that is known. It serves for names.
	constant *program.Literal
	// fork is set if it is one of two texts, by the branch that was taken.
	fork  *fork
	texts [2]string
}

// textOf works out a resolved value as text, with holes for what it cannot.
func (r *run) textOf(value program.Expr) string {
	if text, ok := r.knownText(value); ok && len(text) <= maxDynamicText {
		r.grow(len(text) / 64)
		return text
	}
	return r.newHole(hole{value: value, constant: r.constant(value)})
}

func (r *run) newHole(h hole) string {
	name := "value"
	switch e := h.value.(type) {
	case *program.Variable:
		name = e.Name
	case *program.Param:
		name = e.Name
	}
	name = strings.ReplaceAll(name, "#", "") + ":" + strconv.Itoa(len(r.holes)+1)
	h.reads = r.dependenciesOf(h.value)
	r.holes[name] = h
	return lex.Mark(name)
}

func (r *run) knownText(value program.Expr) (string, bool) {
	switch e := value.(type) {
	case *program.Literal:
		return e.Text, e.Kind <= program.TextLiteral
	case *program.Variable:
		return r.variableText(r.variables[e.Name])
	case *program.Cast:
		if literal, ok := e.Value.(*program.Literal); ok && e.To.IsText() {
			return r.knownText(literal)
		}
	case *program.Operation:
		if e.Op == program.Concat {
			var text strings.Builder
			for _, arg := range e.Args {
				text.WriteString(r.textOf(arg))
			}
			return text.String(), true
		}
	case *program.Call:
		return r.callText(e)
	}
	return "", false
}

func (r *run) variableText(v *variable) (string, bool) {
	if v == nil || !v.hasText || !v.holds() {
		return "", false
	}
	r.relyOn(v)
	return v.text, true
}

// callText works out the functions that statements are commonly built with.
func (r *run) callText(call *program.Call) (string, bool) {
	if !hasWord(call.Name, "chr", "upper", "lower", "trim", "replace", "concat") || strings.ContainsAny(call.Name, "_.") {
		return "", false
	}
	texts := make([]string, len(call.Args), len(call.Args)+1)
	for i, arg := range call.Args {
		texts[i] = r.textOf(arg)
	}
	switch plain := len(texts) == 1 && !lex.HasPlaceholder(texts[0]); {
	case call.Name == "concat":
		return strings.Join(texts, ""), true
	case call.Name == "replace" && len(texts) >= 2 && texts[1] != "" && !lex.HasPlaceholder(texts[1]):
		return replaced(texts[0], texts[1], append(texts, "")[2])
	case !plain:
		return "", false
	case call.Name == "chr":
		code, err := strconv.Atoi(texts[0])
		return string(rune(code)), err == nil && code > 0 && code < 128
	case call.Name == "upper":
		return strings.ToUpper(texts[0]), true
	case call.Name == "lower":
		return strings.ToLower(texts[0]), true
	}
	return strings.Trim(texts[0], " "), call.Name == "trim"
}

func replaced(text, old, with string) (string, bool) {
	if strings.Count(text, old)*len(with) > maxDynamicText {
		return "", false
	}
	var result strings.Builder
	for _, piece := range lex.Pieces(text) {
		if piece.Placeholder {
			result.WriteString(lex.Mark(piece.Text))
		} else {
			result.WriteString(strings.ReplaceAll(piece.Text, old, with))
		}
	}
	return result.String(), true
}

func (r *run) holeValue(h hole) program.Expr {
	if r.changed(h.reads) {
		r.refuse(finding.DynamicSQL, "%s changes between building a statement and running it", program.Format(h.value))
	}
	return h.value
}

// checkPasted refuses text that is pasted in outside quotes: it could be a list of columns as well as a value.
func (r *run) checkPasted(h hole) {
	call, _ := h.value.(*program.Call)
	switch spelled := program.Format(h.value); {
	case evidentType(h.value).IsNumeric(), call != nil && call.Name == "to_char":
	case !evidentType(h.value).IsTemporal() && hasWord(spelled, "date", "dt", "day", "id", "no", "num") && !hasWord(spelled, "col", "column", "name", "list"):
		r.note(finding.AssumedCode, "%s is pasted into dynamic SQL outside quotes; it was taken for a number", spelled)
	default:
		r.refuse(finding.DynamicSQL, "%s is pasted into the statement, and is known only when the job runs", spelled)
	}
}

// dynamicText returns a statement's text, and puts the run inside it.
func (r *run) dynamicText(e program.Expr) string {
	value := r.value(e)
	if refused, ok := value.(*program.Refused); ok {
		panic(refusal{finding: refused.Finding})
	}
	r.relyOnConstants()
	return r.withConstants(r.textOf(value))
}

// withConstants fills in the holes outside quotes whose text is known: they are names, or pieces of the statement.
func (r *run) withConstants(text string) string {
	if !lex.HasPlaceholder(text) {
		return text
	}
	for _, token := range lex.New(text, lex.Options{Marked: true}).All() {
		for _, piece := range lex.Pieces(token.Text) {
			if known, ok := r.pieceOfStatement(r.holes[piece.Text]); token.Kind != lex.String && piece.Placeholder && ok {
				r.grow(len(text) / 64)
				text = strings.ReplaceAll(text, lex.Mark(piece.Text), known)
			}
		}
	}
	return text
}

// pieceOfStatement gives the text of a hole outside quotes. Words that a script passes are no example of a night's value.
func (r *run) pieceOfStatement(h hole) (string, bool) {
	if param, ok := h.value.(*program.Param); ok && r.root == nil {
		text := r.paramTexts[param.Name]
		return text, strings.IndexFunc(text, unicode.IsLetter) == 0
	}
	if h.constant == nil {
		return "", false
	}
	return h.constant.Text, h.constant.Kind != program.NumberLiteral
}

// enterDynamic hides the PL/SQL names from what follows, and gives it its binds: by position, but by name in a block.
func (r *run) enterDynamic(using []program.Expr, byName bool, text string) {
	values, place := r.exprs(using, nil), r.place()
	positions := map[string]int{}
	for _, token := range lex.New(text, lex.Options{Marked: true}).All() {
		if _, seen := positions[token.Text]; token.Kind == lex.Bind && !seen {
			positions[token.Text] = len(positions)
		}
	}
	r.pinned, r.env, r.loops, r.labels, r.examples = &place, &env{}, nil, nil, examples{}
	r.using = func(bind *query.Bind) program.Expr {
		position := bind.Position
		if byName {
			position = positions[bind.Name]
		}
		if position >= len(values) {
			return r.refused(finding.DynamicSQL, "USING gives no value for :%s", bind.Name)
		}
		return values[position]
	}
}

func (r *run) dynamicQuery(text string, using []program.Expr) program.Query {
	saved := r.context
	defer func() { r.context = saved }()
	parsed := syntax.Query(text, lex.Options{Marked: true})
	if _, unread := parsed.(*syntax.UnreadQuery); unread && lex.HasPlaceholder(text) {
		r.refuseDynamic()
	}
	r.enterDynamic(using, false, text)
	return r.query(parsed, nil)
}

func (r *run) refuseDynamic() {
	r.refuse(finding.DynamicSQL, "the statement is built from values that are known only when the job runs")
}

func (r *run) execute(execute *syntax.Execute) {
	r.eachVariant(r.dynamicText(execute.SQL), 0, func(text string) { r.executeText(execute, r.withConstants(text)) })
}

func (r *run) executeText(execute *syntax.Execute, text string) {
	if execute.Into.Targets != nil {
		if why := r.try(func() { r.selectInto(r.dynamicQuery(text, execute.Using), execute.Into) }); why != nil {
			r.abandon(&syntax.SelectInto{Into: execute.Into}, *why)
		}
		return
	}
	statements := syntax.Parse(text, lex.Options{Marked: true}).Statements
	if len(statements) != 1 {
		r.refuse(finding.DynamicSQL, "the text that is executed is not one statement")
	}
	if r.dynamicTable(statements[0]) {
		return
	}
	if unread, ok := statements[0].(*syntax.Unread); ok && lex.HasPlaceholder(text) && unread.Notes[0].Code != finding.Unsupported {
		unread.Notes = []finding.Finding{r.finding(finding.DynamicSQL, "the statement is built from values that are known only when the job runs")}
		unread.WritesUnknown = len(unread.Mentions) != 1 || lex.HasPlaceholder(text[:1])
	}
	_, isBlock := statements[0].(*syntax.Block)
	r.enterDynamic(execute.Using, isBlock, text)
	r.statement(statements[0])
}

// dynamicTable deals with a statement that empties or fills a table of unknown name, and reports whether it was one.
// Such statements prepare a load far more often than they are one.
func (r *run) dynamicTable(statement syntax.Statement) bool {
	write, ok := statement.(*syntax.Write)
	if !ok {
		return false
	}
	table, _ := program.Written(write.Step)
	if _, inserts := write.Step.(*program.Insert); inserts {
		r.nameWorkTable(table.Name)
	}
	if r.try(func() { r.tableName(table) }) == nil {
		return false
	}
	switch step := write.Step.(type) {
	case *program.Update, *program.Merge:
		return false
	case *program.Truncate:
		if !step.Defines && r.region.loops == 0 {
			r.unnamed = r.hold()
			r.unnamed.steps = r.collect(func() { r.unknownTable(table) })
			return true
		}
	}
	r.unknownTable(table)
	return true
}

// nameWorkTable takes a table that unseen code has named, and that the job first of all fills, for an empty work table.
func (r *run) nameWorkTable(name string) {
	pieces := lex.Pieces(name)
	param, _ := r.holes[pieces[0].Text].value.(*program.Param)
	if len(pieces) > 1 || param == nil || r.setOutside[param.Name] == "" || r.paramTexts[param.Name] != "" || r.region.loops > 0 {
		return
	}
	table := program.TableName{Name: r.unique(hivevar(r.job) + "_" + param.Name)}
	r.paramTexts[param.Name], r.tables = table.Name, append(r.tables, &program.Table{Name: table, Temporary: true, Inferred: true, Place: r.place()})
	r.note(finding.DynamicTable, "%s, which is not in the input, puts a table's name into %s; it was taken for an empty work table", r.setOutside[param.Name], param.Name)
	r.write(&program.Truncate{Table: table, Defines: true})
}

func (r *run) unknownTable(table program.TableName) {
	r.note(finding.DynamicTable, "the statement changes the table %s, whose name is known only when the job runs", table.Name)
	r.emit(&program.Opaque{WritesUnknown: true, Writes: true})
}

// nameTruncated takes it that a TRUNCATE of an unknown table is for the insert that comes next.
func (r *run) nameTruncated(table program.TableName) {
	at := r.unnamed
	if r.unnamed = nil; at == nil || at.Place.Job != r.job {
		return
	}
	header := at.Header
	why := finding.DynamicTable.At(header.Place, "the table that is emptied here is named only when the job runs; it was taken to be "+table.String())
	why.Excerpt = shortened(header.Text)
	header.Notes = append(header.Notes, why)
	at.steps = []program.Step{&program.Truncate{Header: header, Table: table}}
}
