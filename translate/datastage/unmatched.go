package datastage

import (
	"cmp"
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// padding takes apart a column that is 0 or empty where a Lookup or Join found no row.
func (t *translation) padding(e program.Expr) (missing, column program.Expr, ok bool) {
	choice, ok := e.(*program.Case)
	if !ok || len(choice.Whens) != 1 || !t.absences[choice.Whens[0].Cond] || !neverNull(choice.Whens[0].Then) {
		return nil, nil, false
	}
	// A copy, so that what the job derives from the test is not taken for padding in its turn.
	return program.Apply(program.IsNull, program.Operands(choice.Whens[0].Cond)...), choice.Else, true
}

// parseMending reads two tests on such a column as the test for a match that they are meant to be: a null test,
// which would never hold, and the comparison of a key with the value that it was looked up by.
func (r *reader) parseMending(parse grammar, text string, link *graph.Link, what string) (transformer.Parsed, error) {
	var nullTested []program.Expr
	mendsNullTests := false
	language := r.language()
	language.Test = func(test *program.Operation) program.Expr {
		missing, _, padded := r.padding(test.Args[0])
		switch {
		case r.skipsHeading(test):
			r.notes = append(r.notes, r.finding(finding.StageApproximated, link,
				"%s skips the first line of a file; its Hive table was taken not to hold that line", what))
			return program.Bool(true)
		case test.Op != program.IsNull:
			return r.comparison(test, link, what)
		case !padded:
		case mendsNullTests:
			return missing
		default:
			nullTested = append(nullTested, test.Args[0])
		}
		return test
	}
	parsed, err := parse(text, language)
	if err != nil || len(nullTested) == 0 || exceeds(parsed.Expr, MaxValueSize) || expectsPadding(parsed.Expr, nullTested) {
		return parsed, err
	}
	mendsNullTests = true
	r.notes = append(r.notes, r.finding(finding.StageMended, link,
		"%s tests for null a column that is not nullable on its lookup link, and so is 0 or empty after a miss; it was read as a test for the miss", what))
	return parse(text, language)
}

// expectsPadding reports whether e copes with 0 or the empty string in one of the columns: it does more with it than
// to compare it with another column, or the null test only backs up a <> that holds anyway.
func expectsPadding(e program.Expr, columns []program.Expr) bool {
	reads := func(e program.Expr) bool {
		return slices.ContainsFunc(program.Operands(e), func(operand program.Expr) bool { return slices.Contains(columns, operand) })
	}
	has := func(tests []program.Expr, op program.Op) bool {
		return slices.ContainsFunc(tests, func(e program.Expr) bool {
			test, ok := e.(*program.Operation)
			return ok && test.Op == op && reads(test)
		})
	}
	return program.Contains(e, func(e program.Expr) bool {
		test, ok := e.(*program.Operation)
		switch {
		case ok && test.Op == program.Or:
			return has(test.Args, program.IsNull) && has(test.Args, program.NotEqual)
		case ok && test.Op >= program.IsNull && test.Op <= program.GreaterOrEqual:
			return reads(e) && slices.ContainsFunc(test.Args, func(arg program.Expr) bool { return !program.Contains(arg, isColumn) })
		}
		return reads(e)
	})
}

func (r *reader) comparison(test *program.Operation, link *graph.Link, what string) program.Expr {
	if test.Op == program.Equal || test.Op == program.NotEqual {
		if meant := cmp.Or(r.keyComparison(test, link, what), r.groups.comparison(test)); meant != nil {
			return meant
		}
	}
	if r.stage.Type == graph.Filter {
		return r.rankingNulls(test)
	}
	return test
}

// keyComparison is nil unless the test compares a padded key with the value that it was looked up by.
func (r *reader) keyComparison(test *program.Operation, link *graph.Link, what string) program.Expr {
	for i, operand := range test.Args {
		missing, column, ok := r.padding(operand)
		if other := test.Args[1-i]; ok && r.keyValues[column] == other {
			r.notes = append(r.notes, r.finding(finding.StageMended, link,
				"%s takes a new key that is 0 or empty for one that was found; it was read as a test for a match", what))
			if test.Op == program.Equal {
				return not(missing)
			}
			return program.AllOf(missing, not(program.Apply(program.IsNull, other)))
		}
	}
	return nil
}
