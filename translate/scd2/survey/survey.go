// Package survey takes a first look at a night's steps: where the values of each target column come from, and
// which columns the job matches rows by. It ignores conditions, so what it finds are candidates; the trace proves
// or rejects them.
package survey

import (
	"maps"
	"slices"

	"scd2hive/translate/program"
)

// Survey is the first look at the writes on one target.
type Survey struct {
	*Blocks
	// Inserted and Updated are by column.
	Inserted, Updated map[string]*Flow
	Inserts, Updates  []*program.Header
	// Tested says how each column is used in conditions.
	Tested map[string]*Tests
	// Matches are the sets of target columns that one join or lookup equates with something.
	Matches [][]string
	// LooksUp says that some query reads the target.
	LooksUp bool
	// Filters says that some condition looks at outside rows alone.
	Filters bool

	// ties are the input columns that each target column is equated with.
	ties map[string][]InputColumn
	// drivers gives, for a table that an outer join can blank, the table whose rows that join keeps.
	drivers map[Input]Input
	ranked  map[string]bool
	// insertFlows are the flows of each insert, by column.
	insertFlows []map[string]*Flow
}

// Tests is how conditions use a column.
type Tests struct {
	Constants []program.Literal
	ForNull   bool
	// ForOwnValue says that it is tested for equality with something that no row gives.
	ForOwnValue bool
	// Ordered says that it is tested for less or greater, and WithItself that two rows are matched by it.
	Ordered, WithItself bool
	// WithSource says that it is compared with a value of the source.
	WithSource bool
}

type surveyor struct {
	*Survey
	target       program.TableName
	tables       map[program.TableName]map[string]*Flow
	variables    map[string]*Flow
	queries      map[program.Query][]*Flow
	runSequences map[string]bool
	loops        int
	oncePerRun   bool
	// inTotal says that the item in hand is worked out over whole tables.
	inTotal bool
}

// Take surveys the steps. workTables are those whose rows must be followed.
func Take(steps []program.Step, target program.TableName, workTables []program.TableName) *Survey {
	blocks := &Blocks{Followed: map[program.TableName]bool{target: true}, known: map[program.Query]*Block{}, prints: map[Input]string{}}
	s := &surveyor{
		Survey: &Survey{
			Blocks: blocks, Inserted: map[string]*Flow{}, Updated: map[string]*Flow{}, Tested: map[string]*Tests{},
			ties: map[string][]InputColumn{}, drivers: map[Input]Input{}, ranked: map[string]bool{},
		},
		target: target, tables: map[program.TableName]map[string]*Flow{}, variables: map[string]*Flow{},
		queries: map[program.Query][]*Flow{}, runSequences: map[string]bool{},
	}
	for _, table := range workTables {
		blocks.Followed[table], s.tables[table] = true, map[string]*Flow{}
	}
	s.steps(steps, nil)
	program.EachStep(steps, (&program.Visitor{OnScan: func(scan *program.Scan) { s.LooksUp = s.LooksUp || scan.Table == target }}).Step)
	if putsBack(steps, target, s.Inserted) {
		s.Updates = append(s.Updates, s.Inserts...)
		for column, flow := range s.Inserted {
			if len(flow.Constants) > 0 {
				s.Updated[column] = either(s.Updated[column], flow)
			}
		}
	}
	s.tieCopiedKeys()
	// An end may be taken from the start of the row that was just inserted.
	for column, flow := range s.Updated {
		for _, read := range flow.Reads {
			if read != column {
				s.Updated[column] = either(s.Updated[column], computed(s.Inserted[read]))
			}
		}
	}
	return s.Survey
}

// putsBack reports whether the steps remove rows of the target and insert copies of its rows, which may be how they
// update it.
func putsBack(steps []program.Step, target program.TableName, inserted map[string]*Flow) bool {
	removes, copies := false, false
	program.EachStep(steps, func(step program.Step) {
		switch step.(type) {
		case *program.Delete, *program.Truncate:
			table, _ := program.Written(step)
			removes = removes || table == target
		}
	})
	for column, flow := range inserted {
		copies = copies || slices.Contains(flow.Copies, column)
	}
	return removes && copies
}

// SettingAside returns the survey of a job in which an insert that copies a row closes it, and an update that
// overwrites the row opens the next version. It returns nil unless an insert copies a column that is overwritten,
// and sets one that is not.
func (s *Survey) SettingAside() *Survey {
	i := slices.IndexFunc(s.insertFlows, func(flows map[string]*Flow) bool {
		keeps, ends := false, false
		for column, flow := range flows {
			keeps = keeps || slices.Contains(flow.Copies, column) && len(flow.Inputs) == 0 && s.Updated[column].Has(Computed)
			ends = ends || len(flow.Copies) == 0 && s.Updated[column] == nil
		}
		return keeps && ends
	})
	if i < 0 {
		return nil
	}
	aside := *s
	aside.Inserted, aside.Updated = maps.Clone(s.Updated), map[string]*Flow{}
	for column, flow := range s.insertFlows[i] {
		if !slices.Contains(flow.Copies, column) {
			aside.Updated[column] = flow
		}
	}
	for _, flows := range slices.Concat(s.insertFlows[:i], s.insertFlows[i+1:]) {
		for column, flow := range flows {
			aside.Inserted[column] = either(aside.Inserted[column], flow)
		}
	}
	return &aside
}

type scope struct {
	alias   string
	columns func(name string) *Flow
	outer   *scope
}

func (in *scope) column(column *program.Column) *Flow {
	for ; in != nil; in = in.outer {
		if in.alias == column.Table {
			return either(in.columns(column.Name))
		}
	}
	return noFlow
}

func (s *surveyor) steps(steps []program.Step, in *scope) {
	for _, step := range steps {
		s.step(step, in)
		if _, writes := program.Written(step); writes {
			clear(s.queries)
		}
	}
}

func (s *surveyor) step(step program.Step, in *scope) {
	switch step := step.(type) {
	case *program.Insert:
		s.insert(step.Table, step.Columns, s.query(step.Query, in), step.Head())
	case *program.Update:
		in = s.relation(&program.Scan{Table: step.Table, Alias: step.Alias}, in)
		s.match(in, step.Where)
		s.update(step.Table, step.Set, in, step.Head())
	case *program.Delete:
		s.match(s.relation(&program.Scan{Table: step.Table, Alias: step.Alias}, in), step.Where)
	case *program.Merge:
		s.merge(step, in)
	case *program.ForEach:
		row := &scope{step.Alias, byName(step.Query, s.query(step.Query, in)), in}
		s.loops++
		s.steps(step.Body, row)
		s.loops--
	case *program.If:
		s.flow(step.Cond, in)
		s.steps(step.Then, in)
		s.steps(step.Else, in)
	case *program.Assign:
		s.oncePerRun = s.loops == 0
		flow := s.flow(step.Value, in)
		if s.loops > 0 && Counts(step) {
			flow = computed(flow, &Flow{Traits: Generated})
		}
		s.assign(step.Variable, flow)
	case *program.Fetch:
		s.oncePerRun = s.loops == 0
		for i, flow := range s.query(step.Query, in) {
			if i < len(step.Into) {
				s.assign(step.Into[i], flow)
			}
		}
	}
	s.oncePerRun = false
}

// Counts reports whether a step adds a constant to the variable that it sets.
func Counts(step *program.Assign) bool {
	sum, ok := step.Value.(*program.Operation)
	if !ok || sum.Op != program.Add {
		return false
	}
	variable, isVariable := sum.Args[0].(*program.Variable)
	_, isLiteral := sum.Args[1].(*program.Literal)
	return isVariable && isLiteral && variable.Name == step.Variable
}

func (s *surveyor) assign(variable string, flow *Flow) {
	s.variables[variable] = either(s.variables[variable], flow)
	clear(s.queries)
}

func (s *surveyor) merge(step *program.Merge, in *scope) {
	in = s.relation(&program.Scan{Table: step.Table, Alias: step.Alias}, s.relation(step.Using, in))
	s.match(in, step.On)
	s.match(in, step.UpdateWhere)
	s.flows([]program.Expr{step.DeleteWhere, step.InsertWhere}, in)
	var columns []string
	var flows []*Flow
	for _, assignment := range step.Insert {
		columns, flows = append(columns, assignment.Column), append(flows, s.flow(assignment.Value, in))
	}
	s.update(step.Table, step.Set, in, step.Head())
	s.insert(step.Table, columns, flows, step.Head())
}

func (s *surveyor) insert(table program.TableName, columns []string, flows []*Flow, step *program.Header) {
	into, own := s.tables[table], map[string]*Flow{}
	if table == s.target && len(columns) > 0 {
		into = s.Inserted
		s.Inserts, s.insertFlows = append(s.Inserts, step), append(s.insertFlows, own)
	}
	for i := 0; into != nil && i < min(len(columns), len(flows)); i++ {
		into[columns[i]], own[columns[i]] = either(into[columns[i]], flows[i]), flows[i]
	}
}

func (s *surveyor) update(table program.TableName, set []program.Assignment, in *scope, step *program.Header) {
	into := s.tables[table]
	if table == s.target && len(set) > 0 {
		into, s.Updates = s.Updated, append(s.Updates, step)
	}
	for _, assignment := range set {
		if flow := s.flow(assignment.Value, in); into != nil {
			into[assignment.Column] = either(into[assignment.Column], flow)
		}
	}
}

func byName(query program.Query, flows []*Flow) func(string) *Flow {
	columns := make(map[string]*Flow, len(flows))
	for i, item := range program.Items(query) {
		columns[item.Name] = flows[i]
	}
	return func(name string) *Flow { return columns[name] }
}

func (s *surveyor) relation(relation program.Relation, in *scope) *scope {
	outer := in
	for _, member := range program.Members(relation) {
		in = &scope{program.Alias(member), s.columns(member, outer), in}
	}
	for _, condition := range joinConditions(relation) {
		s.match(in, condition)
	}
	s.noteOuterJoins(relation)
	return in
}

func (s *surveyor) columns(member program.Relation, outer *scope) func(string) *Flow {
	scan, ok := member.(*program.Scan)
	switch {
	case !ok:
		query := member.(*program.Derived).Query
		return byName(query, s.query(query, outer))
	case scan.Table == s.target:
		return func(name string) *Flow { return &Flow{Copies: []string{name}, Reads: []string{name}} }
	case s.Followed[scan.Table]:
		return func(name string) *Flow { return s.tables[scan.Table][name] }
	}
	return func(name string) *Flow { return inputFlow(Input{Scan: scan}, name) }
}

func inputFlow(input Input, column string) *Flow {
	return &Flow{Inputs: []InputColumn{{input, column}}, Traits: Computed}
}

func (s *surveyor) query(query program.Query, in *scope) []*Flow {
	flows, ok := s.queries[query]
	if !ok {
		flows = s.queryFlows(query, in)
		if len(s.Of(query).Free) == 0 {
			s.queries[query] = flows
		}
	}
	return flows
}

func (s *surveyor) queryFlows(query program.Query, in *scope) []*Flow {
	flows := make([]*Flow, len(program.Items(query)))
	if s.IsInput(query) {
		for i, item := range program.Items(query) {
			if flows[i] = inputFlow(Input{Query: query}, item.Name); RowlessColumn(query, item.Name) != nil {
				flows[i] = s.flow(RowlessColumn(query, item.Name), nil)
			}
		}
		return flows
	}
	if set, ok := query.(*program.SetOp); ok {
		left, right := s.query(set.Left, in), s.query(set.Right, in)
		if len(left) != len(right) {
			return left
		}
		if set.Kind == program.Minus || set.Kind == program.Intersect {
			s.equate(left, right)
			return left
		}
		for i := range flows {
			flows[i] = either(left[i], right[i])
		}
		return flows
	}
	q := query.(*program.Select)
	in = s.relation(q.From, in)
	s.match(in, q.Where)
	s.flow(q.Having, in)
	s.noteGroups(q.GroupBy, in)
	for _, order := range q.OrderBy {
		s.noteComparison(program.Less, s.flows([]program.Expr{order.Value}, in))
	}
	scalar := s.IsScalar(q)
	for i, item := range q.Items {
		s.inTotal = scalar
		if flows[i] = s.flow(item.Value, in); scalar && Rowless(q, item.Value) == nil {
			flows[i] = s.overAllRows(flows[i])
		}
	}
	s.inTotal = false
	return flows
}

// overAllRows is the flow of an aggregate over whole tables. In a loop that inserts, a maximum is new for each row.
func (s *surveyor) overAllRows(flow *Flow) *Flow {
	if len(flow.Reads) > 0 && s.loops > 0 {
		return &Flow{Highest: flow.Reads, Traits: Generated | Computed}
	}
	return &Flow{Highest: flow.Reads, Traits: Supplied | Computed}
}

func (s *surveyor) subquery(subquery *program.Subquery, in *scope) *Flow {
	flows := s.query(subquery.Query, in)
	if subquery.Kind == program.InSubquery {
		s.equate(s.flows(subquery.Operands, in), flows)
	}
	block := s.Of(subquery.Query)
	s.Filters = s.Filters || !block.Followed && subquery.Kind != program.ScalarSubquery
	switch {
	case subquery.Kind != program.ScalarSubquery || len(flows) == 0:
		return computed()
	case len(block.Free) == 0 && !block.Followed && block.Outside:
		return &Flow{Traits: Supplied | Computed}
	}
	return flows[0]
}

func (s *surveyor) tests(column string) *Tests {
	if s.Tested[column] == nil {
		s.Tested[column] = &Tests{}
	}
	return s.Tested[column]
}

func (s *surveyor) noteComparison(op program.Op, args []*Flow) {
	s.Filters = s.Filters || slices.ContainsFunc(args, func(arg *Flow) bool { return len(arg.Inputs) > 0 }) &&
		!slices.ContainsFunc(args, func(arg *Flow) bool { return len(arg.Reads) > 0 })
	for _, arg := range args {
		if len(arg.Reads) != 1 {
			continue
		}
		tests := s.tests(arg.Reads[0])
		tests.ForNull = tests.ForNull || op == program.IsNull || len(arg.Constants) > 0
		tests.Ordered = tests.Ordered || op >= program.Less && op <= program.GreaterOrEqual
		for _, other := range args {
			tests.WithSource = tests.WithSource || other != arg && len(other.Inputs) > 0
			if other != arg && len(other.Reads) == 0 {
				tests.Constants = firstConstants(union(tests.Constants, other.Constants...))
				tests.ForOwnValue = tests.ForOwnValue || op == program.Equal && len(other.Inputs) == 0
			}
		}
		if len(args) == 2 && op != program.NotEqual && slices.Equal(args[0].Copies, args[1].Copies) && len(arg.Copies) == 1 {
			tests.WithItself = true
		}
	}
}

// noteRanking marks the target's columns by which a call picks a row.
func (s *surveyor) noteRanking(call *program.Call, in *scope) {
	orders := call.Within
	if call.Over != nil {
		orders = slices.Concat(orders, call.Over.OrderBy)
	}
	if call.Name == "max" && len(orders) == 0 && len(call.Args) == 1 && !s.inTotal {
		orders = []program.Order{{Value: call.Args[0]}}
	}
	for _, order := range orders[:min(1, len(orders))] {
		if column, ok := order.Value.(*program.Column); ok && len(in.column(column).Copies) == 1 {
			s.ranked[in.column(column).Copies[0]] = true
		}
	}
}

// Ranks reports whether rows are picked by the highest value of a column.
func (s *Survey) Ranks(column string) bool { return s.ranked[column] }
