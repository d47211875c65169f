package survey

import (
	"cmp"
	"slices"

	"scd2hive/translate/program"
)

// match notes the columns that a condition requires to be equal.
func (s *surveyor) match(in *scope, condition program.Expr) {
	var left, right []*Flow
	for _, conjunct := range program.Conjuncts(condition) {
		s.flow(conjunct, in)
		if x, y := equality(conjunct); x != nil {
			left, right = append(left, s.flow(x, in)), append(right, s.flow(y, in))
		}
	}
	s.equate(left, right)
}

// equality returns the sides of a test for equality, in any of its NULL-safe spellings.
func equality(e program.Expr) (x, y program.Expr) {
	operation, ok := e.(*program.Operation)
	if !ok {
		return nil, nil
	}
	switch operation.Op {
	case program.Equal, program.Same:
		if decode, ok := operation.Args[0].(*program.Call); ok && decode.Name == "decode" && len(decode.Args) == 4 {
			if program.EqualExpr(decode.Args[2], operation.Args[1]) {
				return decode.Args[0], decode.Args[1]
			}
		}
		return operation.Args[0], operation.Args[1]
	case program.Or:
		if len(operation.Args) == 2 {
			for i, arg := range operation.Args {
				if x, y := equality(arg); x != nil && program.Contains(operation.Args[1-i], testsNull) {
					return x, y
				}
			}
		}
	}
	return nil, nil
}

func testsNull(e program.Expr) bool {
	operation, ok := e.(*program.Operation)
	return ok && operation.Op == program.IsNull
}

func (s *surveyor) equate(left, right []*Flow) {
	var columns []string
	for i := range min(len(left), len(right)) {
		s.noteComparison(program.Equal, []*Flow{left[i], right[i]})
		for _, pair := range [][2]*Flow{{left[i], right[i]}, {right[i], left[i]}} {
			own, other := pair[0], pair[1]
			if len(own.Reads) == 1 && (len(other.Inputs) > 0 || slices.Equal(own.Reads, other.Reads)) {
				columns = union(columns, own.Reads[0])
			}
			// A value that may as well be the source's, such as a delta's key, is what other tables are looked up by.
			if len(own.Reads) == 1 && len(own.Inputs) == 0 {
				s.ties[own.Reads[0]] = tied(s.ties[own.Reads[0]], other)
			}
		}
	}
	if len(columns) > 0 {
		s.Matches = append(s.Matches, columns)
	}
}

// noteGroups takes the columns by which the target's rows are grouped for a match among them.
func (s *surveyor) noteGroups(by []program.Expr, in *scope) {
	var columns []string
	for _, flow := range s.flows(by, in) {
		columns = union(columns, flow.Copies...)
	}
	if len(columns) > 0 {
		s.Matches = append(s.Matches, columns)
	}
}

func (s *surveyor) noteOuterJoins(relation program.Relation) {
	for join, ok := relation.(*program.Join); ok; join, ok = join.Left.(*program.Join) {
		driver, _ := program.Members(join.Left)[0].(*program.Scan)
		if blanked, ok := join.Right.(*program.Scan); ok && join.Kind == program.LeftJoin && driver != nil && !s.Followed[driver.Table] {
			s.drivers[Input{Scan: blanked}] = Input{Scan: driver}
		}
	}
}

// Keyed returns the inputs that have at most one row for each key, and among them the source, whose rows are
// inserted. Every other input is looked up. source is the zero Input if no key comes from any.
func (s *Survey) Keyed(keys []string) (keyed map[Input]bool, source Input) {
	keyed = map[Input]bool{}
	// A key may be made of columns from several joined tables. The first stands for the row.
	joined := map[string]bool{}
	// An insert of tombstones may come first, and takes little more than the key from its input.
	inserts := slices.SortedStableFunc(slices.Values(s.insertFlows), func(a, b map[string]*Flow) int { return fedColumns(b) - fedColumns(a) })
	for _, flows := range inserts {
		var first Input
		for _, key := range keys {
			for _, in := range either(flows[key]).Inputs {
				first = cmp.Or(first, s.drivers[in.Input], in.Input)
				source, keyed[first] = cmp.Or(source, first), true
				isSource := s.Print(in.Input) == s.Print(source)
				joined[s.Print(in.Input)] = !isSource && in.Input != first
				keyed[in.Input] = isSource || in.Input == first
			}
		}
	}
	// A table that gives the source's rows their attributes is looked up, even if it is joined by the key.
	for _, flows := range inserts[:min(1, len(inserts))] {
		for _, flow := range flows {
			for _, in := range flow.Inputs {
				if _, known := keyed[in.Input]; !known && s.Print(in.Input) != s.Print(source) {
					joined[s.Print(in.Input)] = true
				}
			}
		}
	}
	for _, key := range keys {
		for _, in := range s.ties[key] {
			keyed[in.Input] = !joined[s.Print(in.Input)]
			if driver, ok := s.drivers[in.Input]; ok && !keyed[in.Input] && s.Print(driver) == s.Print(source) {
				keyed[driver] = true
			}
		}
	}
	return keyed, source
}

func fedColumns(flows map[string]*Flow) (n int) {
	for _, flow := range flows {
		n += min(1, len(flow.Inputs))
	}
	return n
}

// Tied returns the input columns that a target column is equated with.
func (s *Survey) Tied(column string) []InputColumn { return s.ties[column] }

// tieCopiedKeys serves a job that only inserts altered copies of the rows which it matches. The key of such a copy is
// as good as the source's.
func (s *surveyor) tieCopiedKeys() {
	fed := func(column string) bool { return len(either(s.Inserted[column]).Inputs) > 0 }
	if fedColumns(s.Inserted) == 0 || slices.ContainsFunc(s.Matches, func(match []string) bool { return slices.ContainsFunc(match, fed) }) {
		return
	}
	for _, flows := range append(slices.Clip(s.insertFlows), s.Inserted) {
		for column, flow := range flows {
			if len(s.ties[column]) > 0 && len(flow.Inputs) == 0 && slices.Contains(flow.Copies, column) {
				flows[column] = either(flow, &Flow{Inputs: s.ties[column]})
			}
		}
	}
}

func tied(ties []InputColumn, to *Flow) []InputColumn {
	if len(ties) >= mostInputs {
		return ties
	}
	return union(ties, to.Inputs...)
}
