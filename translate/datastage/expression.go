package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// reader reads the expressions of one stage, and gathers what must be said about them.
type reader struct {
	node
	scope scope
	notes []finding.Finding
	// nullable holds the values of the nullable columns that the last expression read.
	nullable []program.Expr
	// resolved holds the value of every column that an expression has named.
	resolved map[program.Expr]bool
	groups   *groups
	// textTests are the comparisons of two texts in a server job, each as an Equal.
	textTests []program.Expr
}

func (n node) reader(s scope) *reader {
	return &reader{node: n, scope: s, resolved: map[program.Expr]bool{}, groups: &groups{}}
}

func (r *reader) language() transformer.Scope {
	return transformer.Scope{
		Resolve: r.resolve, Substitute: r.parameters.substitute, LastInGroup: r.groups.lastInGroup, Sequence: r.sequenceName(), Formats: r.formats(),
		UserFunction: r.linker.userFunction,
	}
}

func (r *reader) resolve(name string) program.Expr {
	// A parameter hides a bare column name: in a Transformer, columns are written with their link.
	if a, ok := r.parameters.find(name); ok && (r.stage.Type == graph.Transformer || r.scope[strings.ToLower(name)].value == nil) {
		r.notes = append(r.notes, a.notes...)
		return a.value
	}
	if c, ok := r.scope[strings.ToLower(name)]; ok {
		if r.resolved[c.value] = true; c.nullable {
			r.nullable = append(r.nullable, c.value)
		}
		return c.value
	}
	return r.parameters.macro(name)
}

type grammar func(string, transformer.Scope) (transformer.Parsed, error)

// read parses an expression. what names it in findings.
func (r *reader) read(parse grammar, text string, link *graph.Link, what string) program.Expr {
	r.nullable = nil
	parsed, err := r.parseMending(parse, text, link, what)
	switch {
	case err != nil:
		why := r.finding(finding.Unsupported, link, "%s cannot be read: %v", what, err)
		why.Excerpt = transformer.WithoutSecrets(text)
		return &program.Refused{Finding: why}
	case exceeds(parsed.Expr, MaxValueSize):
		return r.refused(finding.LimitExceeded, link, "%s has more than %d parts once its variables are written out", what, MaxValueSize)
	case parsed.MixesAndOr && r.job.Kind == graph.Parallel:
		r.notes = append(r.notes, r.finding(finding.UnverifiedEncoding, link,
			"%s has And after Or with no parentheses, and was read from left to right", what))
	}
	r.noteAssumed(parsed.Assumed, link, what)
	if r.job.Formats.DecimalComma && program.Contains(parsed.Expr, spellsDecimal) {
		r.notes = append(r.notes, r.finding(finding.StageApproximated, link, "%s converts a decimal with the job's comma; the HQL uses a point", what))
	}
	if r.job.LegacyNulls && r.job.Kind == graph.Parallel && r.stage.Type == graph.Transformer && r.meetsNull(parsed.Expr, handlesNoNull) {
		r.notes = append(r.notes, r.finding(finding.StageApproximated, link,
			"under legacy null handling a row is dropped when %s meets a null; the HQL keeps the row", what))
	}
	if r.job.Kind == graph.Server && program.Contains(parsed.Expr, comparesTexts) {
		r.notes = append(r.notes, r.finding(finding.DigitsAsNumbers, link, "%s compares text", what))
		r.noteTextTests(parsed.Expr)
	}
	return parsed.Expr
}

func (r *reader) noteAssumed(meanings []string, link *graph.Link, what string) {
	for _, meaning := range meanings {
		r.notes = append(r.notes, r.finding(finding.UnverifiedEncoding, link, "in %s, %s", what, meaning))
	}
}

func spellsDecimal(e program.Expr) bool {
	call, ok := e.(*program.Call)
	return ok && (call.Name == "decimaltostring" || call.Name == "stringtodecimal")
}

func comparesTexts(e program.Expr) bool {
	test, ok := e.(*program.Operation)
	return ok && (test.Op == program.Equal || test.Op == program.NotEqual) && !slices.ContainsFunc(test.Args, func(arg program.Expr) bool {
		return !transformer.TypeOf(arg).IsText() || !program.Contains(arg, isColumn)
	})
}

// condition is read for constraints, which choose rows and so cannot depend on their order.
func (r *reader) condition(parse grammar, text string, link *graph.Link, what string) program.Expr {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	cond := r.read(parse, text, link, what)
	if program.Contains(cond, isRowNumber) {
		return r.refused(finding.Unsupported, link, "%s depends on the order of the rows", what)
	}
	return cond
}

// skipsHeading spots @INROWNUM > 1 on the rows of a text file.
func (r *reader) skipsHeading(test *program.Operation) bool {
	first, ok := map[program.Op]string{program.Greater: "1", program.NotEqual: "1", program.GreaterOrEqual: "2"}[test.Op]
	if !ok || !isRowNumber(test.Args[0]) || !isConstant(test.Args[1], first) {
		return false
	}
	stream, _ := r.streamAndReferences()
	if file := r.textFiles[stream]; file != nil {
		file.Header = true
	}
	return stream.From != nil && (stream.From.Type == graph.SequentialFile || stream.From.Type == graph.ServerFile)
}

func isRowNumber(e program.Expr) bool {
	_, ok := e.(*program.RowNumber)
	return ok
}

// meetsNull reports whether e gives a nullable column, which it never tests for null, to a sensitive operation.
func (r *reader) meetsNull(e program.Expr, sensitive func(program.Expr) bool) bool {
	untested := map[program.Expr]bool{}
	for _, value := range r.nullable {
		untested[value] = true
	}
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if test, ok := e.(*program.Operation); ok && test.Op == program.IsNull {
			delete(untested, test.Args[0])
		}
	}}).Expr(e)
	return program.Contains(e, func(e program.Expr) bool {
		return sensitive(e) && slices.ContainsFunc(program.Operands(e), func(operand program.Expr) bool { return untested[operand] })
	})
}

func handlesNoNull(e program.Expr) bool {
	if c, ok := e.(*program.Call); ok {
		return !strings.HasPrefix(c.Name, "nullto")
	}
	_, ok := e.(*program.Operation)
	return ok
}

// taken returns the notes gathered since the last call.
func (r *reader) taken() []finding.Finding {
	notes := r.notes
	r.notes = nil
	return notes
}
