package overwrites

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

// pool is the columns, parameters and variables that the job compares with or copies to one another.
type pool struct {
	// merged leads to the pool that this one has become part of.
	merged *pool
	// required are the constants that its values are tested for, and constants all that they meet.
	required, constants []value.Value
	// temporal says that its values are points in time. As text or numbers, they are spelled by mask.
	temporal bool
	mask     string
	// tested says that a condition reads it, and shared that a parameter is in it.
	tested, shared bool
	// cut says that the job takes parts of its values, which must then be long.
	cut bool
}

func (p *pool) root() *pool {
	for p != nil && p.merged != nil {
		if p.merged.merged != nil {
			p.merged = p.merged.merged
		}
		p = p.merged
	}
	return p
}

// maxConstants bounds what a pool remembers of long lists.
const maxConstants = 8

func appendNew(list []value.Value, values ...value.Value) []value.Value {
	for _, v := range values {
		if len(list) < maxConstants && !v.IsNull() && !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

// unite makes one pool of several, any of which may be nil.
func unite(pools ...*pool) *pool {
	var first *pool
	for _, p := range pools {
		switch p = p.root(); {
		case p == nil || p == first:
		case first == nil:
			first = p
		default:
			p.merged = first
			first.required, first.constants = appendNew(first.required, p.required...), appendNew(first.constants, p.constants...)
			first.temporal, first.tested, first.shared = first.temporal || p.temporal, first.tested || p.tested, first.shared || p.shared
			if first.cut = first.cut || p.cut; first.mask == "" {
				first.mask = p.mask
			}
		}
	}
	return first
}

// survey sorts the values of a job into pools.
type survey struct {
	varying   map[program.Expr]bool
	types     program.Typer
	world     *world
	machine   *interp.Machine
	variables map[string]*pool
	queries   map[program.Query][]*pool
	// operands leads from the operands of equalities to their pools.
	operands map[program.Expr]*pool
}

// scope gives the pool of a column, by alias.
type scope struct {
	outer   *scope
	alias   string
	columns func(name string) *pool
}

func (s *survey) steps(steps []program.Step, in *scope) {
	for _, step := range steps {
		var target *table
		if name, writes := program.Written(step); writes {
			target = s.world.table(name)
			target.written = true
		}
		assign := func(in *scope, list []program.Assignment) {
			for _, assignment := range list {
				unite(target.pool(assignment.Column), s.expr(assignment.Value, in))
			}
		}
		switch step := step.(type) {
		case *program.Insert:
			target.filled = true
			for i, p := range s.query(step.Query, in)[:min(len(step.Columns), len(program.Items(step.Query)))] {
				unite(target.pool(step.Columns[i]), p)
			}
		case *program.Update:
			inner := s.enter(&program.Scan{Table: step.Table, Alias: step.Alias}, in)
			s.expr(step.Where, inner)
			assign(inner, step.Set)
		case *program.Delete:
			s.expr(step.Where, s.enter(&program.Scan{Table: step.Table, Alias: step.Alias}, in))
		case *program.Merge:
			target.filled = target.filled || len(step.Insert) > 0
			inner := s.enter(&program.Join{Left: &program.Scan{Table: step.Table, Alias: step.Alias}, Right: step.Using, On: step.On}, in)
			s.exprs(inner, step.UpdateWhere, step.DeleteWhere, step.InsertWhere)
			assign(inner, slices.Concat(step.Set, step.Insert))
		case *program.ForEach:
			s.steps(step.Body, s.enter(&program.Derived{Query: step.Query, Alias: step.Alias}, in))
		case *program.If:
			s.expr(step.Cond, in)
			s.steps(slices.Concat(step.Then, step.Else), in)
		case *program.Assign:
			unite(s.variable(step.Variable), s.expr(step.Value, in))
		case *program.Fetch:
			if block, ok := step.Query.(*program.Select); ok && in == nil && !block.Aggregates() && !readsVariable(block.Where) {
				if scan, ok := block.From.(*program.Scan); ok {
					s.world.table(scan.Table).single = true
				}
			}
			for i, p := range s.query(step.Query, in)[:min(len(step.Into), len(program.Items(step.Query)))] {
				unite(s.variable(step.Into[i]), p)
			}
		case *program.Stop:
			s.query(step.Rows, in)
		}
	}
}

// readsVariable reports whether a condition picks a row by something other than constants and parameters.
func readsVariable(condition program.Expr) bool {
	return program.Contains(condition, func(e program.Expr) bool {
		_, reads := e.(*program.Variable)
		return reads
	})
}

func (s *survey) variable(name string) *pool {
	if s.variables[name] == nil {
		s.variables[name] = &pool{}
	}
	return s.variables[name]
}

func (s *survey) enter(relation program.Relation, outer *scope) *scope {
	switch r := relation.(type) {
	case *program.Scan:
		return &scope{outer: outer, alias: r.Alias, columns: s.world.table(r.Table).readPool}
	case *program.Derived:
		pools, items := s.query(r.Query, outer), program.Items(r.Query)
		return &scope{outer: outer, alias: r.Alias, columns: func(name string) *pool {
			if i := slices.IndexFunc(items, func(item program.Item) bool { return item.Name == name }); i >= 0 {
				return pools[i]
			}
			return nil
		}}
	case *program.Join:
		inner := s.enter(r.Right, s.enter(r.Left, outer))
		s.expr(r.On, inner)
		return inner
	}
	return outer
}

func (s *survey) query(query program.Query, outer *scope) []*pool {
	pools, ok := s.queries[query]
	if ok {
		return pools
	}
	switch q := query.(type) {
	case *program.SetOp:
		pools = slices.Clone(s.query(q.Left, outer))
		for i, right := range s.query(q.Right, outer) {
			if i < len(pools) {
				pools[i] = unite(pools[i], right)
			}
		}
	case *program.Select:
		inner := s.enter(q.From, outer)
		s.exprs(inner, q.Where, q.Having)
		s.exprs(inner, q.GroupBy...)
		for _, order := range q.OrderBy {
			s.expr(order.Value, inner)
		}
		for _, item := range q.Items {
			pools = append(pools, s.expr(item.Value, inner))
		}
	}
	s.queries[query] = pools
	return pools
}

func (s *survey) exprs(in *scope, list ...program.Expr) []*pool {
	pools := make([]*pool, len(list))
	for i, e := range list {
		pools[i] = s.expr(e, in)
	}
	return pools
}

// constant returns the value of an expression of literals, or NULL.
func (s *survey) constant(e program.Expr) (v value.Value) {
	if e == nil || s.varies(e) {
		return value.Null
	}
	formula := s.machine.Scope().Formula(e)
	if s.machine.Run(func() { v = formula() }) != nil {
		return value.Null
	}
	return v
}

// expr returns the pool of an expression's values, or nil if they are of none.
func (s *survey) expr(e program.Expr, in *scope) *pool {
	if v := s.constant(e); !v.IsNull() {
		return &pool{constants: []value.Value{v}}
	}
	switch e := e.(type) {
	case *program.Column:
		for ; in != nil; in = in.outer {
			if in.alias == e.Table {
				return in.columns(e.Name)
			}
		}
	case *program.Param:
		return s.world.param(e)
	case *program.Variable:
		return s.variable(e.Name)
	case *program.Clock:
		return &pool{temporal: true}
	case *program.Cast:
		return unite(s.expr(e.Value, in), &pool{temporal: e.To.IsTemporal()})
	case *program.Case:
		result := s.expr(e.Else, in)
		for _, when := range e.Whens {
			s.expr(when.Cond, in)
			result = unite(result, s.expr(when.Then, in))
		}
		return result
	case *program.Subquery:
		pools := s.query(e.Query, in)
		for i, operand := range s.exprs(in, e.Operands...)[:min(len(e.Operands), len(pools))] {
			unite(operand, pools[i], &pool{tested: true})
		}
		if e.Kind == program.ScalarSubquery && len(pools) > 0 {
			return pools[0]
		}
	case *program.Operation:
		return s.operation(e, in)
	case *program.Call:
		return s.call(e, in)
	default:
		s.exprs(in, program.Operands(e)...)
	}
	return nil
}

func (s *survey) operation(e *program.Operation, in *scope) *pool {
	pools := s.exprs(in, e.Args...)
	switch e.Op {
	case program.Like:
		if pattern := s.constant(e.Args[1]); !pattern.IsNull() {
			sample := value.Text(likeSample.Replace(pattern.Text()))
			unite(pools[0], &pool{tested: true, required: []value.Value{sample}, constants: []value.Value{sample}})
		}
	case program.IsNull:
		unite(pools[0], &pool{tested: true})
	case program.Same, program.Equal, program.In, program.NotEqual, program.Less, program.LessOrEqual, program.Greater, program.GreaterOrEqual:
		all := unite(append(pools, &pool{tested: true})...)
		for _, arg := range e.Args {
			if s.operands[arg] = all; e.Op == program.Equal || e.Op == program.In || e.Op == program.Same {
				all.required = appendNew(all.required, s.constant(arg))
			}
		}
	case program.EmptyAsNull:
		return pools[0]
	case program.Add, program.Subtract:
		if !s.types.Of(e.Args[1]).IsTemporal() {
			return pools[0]
		}
	}
	return nil
}

func (s *survey) call(e *program.Call, in *scope) *pool {
	operands := program.Operands(e)
	pools := s.exprs(in, operands...)
	switch {
	case len(e.Args) == 0:
		return nil
	case e.Is(program.ParsesTime | program.PrintsTime):
		if len(e.Args) > 1 && !s.constant(e.Args[1]).IsNull() && (e.Is(program.ParsesTime) || s.types.Of(e.Args[0]).IsTemporal()) {
			return unite(pools[0], &pool{temporal: true, mask: oracleMask(e.Dialect, s.constant(e.Args[1]).Text())})
		}
		return unite(pools[0], &pool{temporal: e.Is(program.ParsesTime)})
	case e.Name == "substr" || e.Name == "substring":
		unite(pools[0], &pool{cut: true})
	case e.Name == "decode":
		tested := unite(pools[0], &pool{tested: true})
		for i := 1; i+1 < len(e.Args); i += 2 {
			unite(tested, pools[i])
		}
	case e.Is(program.Truncates | program.Trims | program.Recases | program.Rounds | program.ParsesNumber):
		return pools[0]
	}
	var result *pool
	for _, alternative := range e.Alternatives() {
		result = unite(result, pools[slices.Index(operands, alternative)])
	}
	return result
}

func (s *survey) varies(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return false
	case *program.Operation, *program.Cast, *program.Interval:
	case *program.Call:
		if e.Function() == nil || e.Is(program.Aggregate|program.Analytic|program.Volatile) {
			return true
		}
	default:
		return true
	}
	if !s.varying[e] && slices.ContainsFunc(program.Operands(e), s.varies) {
		s.varying[e] = true
	}
	return s.varying[e]
}
