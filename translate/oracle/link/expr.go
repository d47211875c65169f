package link

import (
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// value resolves an expression of PL/SQL, where a name is never a column.
func (r *run) value(e program.Expr) program.Expr {
	// A function within CASE, AND or OR may not be called at all.
	r.hoisting = !program.Contains(e, func(inner program.Expr) bool {
		_, isCase := inner.(*program.Case)
		operation, _ := inner.(*program.Operation)
		return isCase || operation != nil && operation.Op <= program.Or
	})
	r.evaluating = true
	defer func() { r.hoisting, r.evaluating = false, false }()
	return r.expr(e, nil)
}

// filter resolves a condition of SQL, where a placeholder would stand for text that we do not have.
func (r *run) filter(e program.Expr, s *scope) program.Expr {
	r.checkCondition(e)
	return r.expr(e, s)
}

func (r *run) checkCondition(e program.Expr) {
	if operation, ok := e.(*program.Operation); ok && operation.Op <= program.Not {
		for _, arg := range operation.Args {
			r.checkCondition(arg)
		}
	}
	if name, ok := e.(*query.Name); ok && lex.HasPlaceholder(name.Path[0]) {
		r.refuse(finding.DynamicSQL, "the condition %s is known only when the job runs", name.Path[0])
	}
}

// expr copies an expression with its names resolved. The scope is nil outside SQL.
func (r *run) expr(e program.Expr, s *scope) program.Expr {
	r.grow(1)
	switch e := e.(type) {
	case nil:
		return nil
	case *program.Literal:
		return r.literal(e)
	case *query.Name:
		if e.Outer && (s == nil || !s.joining) {
			r.refuse(finding.Unsupported, "(+) stands outside the WHERE clause that joins its table")
		}
		return r.name(e.Path, s)
	case *program.Call:
		return r.call(e, s)
	case *program.Subquery:
		return &program.Subquery{Kind: e.Kind, Operands: r.exprs(e.Operands, s), Query: r.query(e.Query, s)}
	case *program.Operation:
		return r.operation(e, s)
	case *program.Refused:
		return &program.Refused{Finding: r.placed(e.Finding)}
	case *query.Bind:
		return r.bind(e, s)
	case *query.Attribute:
		return r.attribute(e)
	case *query.Field:
		return r.readField(r.recordOf(e.Of), e.Name)
	case *syntax.TupleItem:
		return r.columnOf(r.query(e.Query, s), e.Index, e.Of)
	case *syntax.OfTarget:
		return r.name(e.Name.Path, &scope{relations: s.relations[:1], qualifies: true})
	case *query.NamedArg:
		return r.refused(finding.Unsupported, "the named argument %s is passed to a function that is not in the input", e.Name)
	case *query.Collection, *query.Grouping, *query.Generator, *query.Pivot, *query.Partition:
		r.refuse(finding.UnparsedStatement, "the statement does not parse: a clause stands where a value is due")
	case *syntax.Default:
		r.refuse(finding.Unsupported, "DEFAULT needs the column's name and the table's definition")
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return r.expr(operand, s) })
}

func (r *run) exprs(list []program.Expr, s *scope) []program.Expr {
	if len(list) == 0 {
		return nil
	}
	resolved := make([]program.Expr, len(list))
	for i, e := range list {
		resolved[i] = r.expr(e, s)
	}
	return resolved
}

func (r *run) operation(e *program.Operation, s *scope) program.Expr {
	args := r.exprs(e.Args, s)
	if name, ok := e.Args[len(e.Args)-1].(*query.Name); ok && e.Op == program.In && lex.HasPlaceholder(name.Path[0]) {
		r.note(finding.AssumedCode, "%s stands in an IN list; it was taken for one value, and not for several", name.Path[0])
	}
	if e.Op == program.Equal && s != nil {
		// In id = id and t.id = id, the bare name is a column even if a variable has that name: the table shows it has one.
		for side, arg := range e.Args {
			bare, _ := arg.(*query.Name)
			other, _ := e.Args[1-side].(*query.Name)
			if bare == nil || other == nil || len(bare.Path) > 1 || other.Path[len(other.Path)-1] != bare.Path[0] {
				continue
			}
			if _, isColumn := args[side].(*program.Column); !isColumn && !lex.HasPlaceholder(bare.Path[0]) {
				args[side] = r.shadowed(bare.Path[0], other.Path, args[side], s)
			}
		}
	}
	return &program.Operation{Op: e.Op, Args: args}
}

// shadowed decides on a variable that is compared with something of the same name.
func (r *run) shadowed(name string, other []string, value program.Expr, s *scope) program.Expr {
	_, isVariable := r.lookup(name).(*variable)
	found, _ := r.resolve(other)
	if !isVariable || !r.maySee(s, name) {
		return value
	}
	if len(other) == 1 || s.find(other[len(other)-2]) != nil || found != nil {
		return &program.Column{Name: name}
	}
	return value
}

// literal turns the placeholders within text into a concatenation.
func (r *run) literal(literal *program.Literal) program.Expr {
	if literal.Kind != program.TextLiteral || !lex.HasPlaceholder(literal.Text) {
		return literal
	}
	var parts []program.Expr
	for _, piece := range lex.Pieces(literal.Text) {
		if piece.Placeholder {
			parts = append(parts, r.quotedPlaceholder(piece.Text))
		} else {
			parts = append(parts, program.Text(piece.Text))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return program.Apply(program.Concat, parts...)
}

func (r *run) quotedPlaceholder(name string) program.Expr {
	value := r.placeholder(name)
	_, isHole := r.holes[name]
	if param, ok := value.(*program.Param); ok && !isHole {
		return &program.Param{Name: param.Name, Type: program.Type{Kind: program.TextType}, Former: param.Former}
	}
	if evidentType(value).IsTemporal() && isHole {
		r.note(finding.AssumedCode, "a date is pasted into dynamic SQL as text; it was taken to keep its time of day")
	}
	return value
}

func (r *run) placeholder(name string) program.Expr {
	if hole, ok := r.holes[name]; ok {
		return r.holeValue(hole)
	}
	if r.host != nil && r.host.Param != nil {
		if value := r.host.Param(name); value != nil {
			return value
		}
	}
	if strings.EqualFold(name, "plsql_unit") {
		return program.Text(strings.ToUpper(r.job))
	}
	if r.file.script.Computed[strings.ToLower(name)] {
		r.note(finding.AssumedCode, "a query sets the script's variable %s; it became a parameter, whose value you must pass", name)
	}
	r.checkRedefined(name)
	return r.param(name, program.Type{})
}

func (r *run) checkRedefined(name string) {
	if r.file.script.Redefined[strings.ToLower(name)] {
		r.note(finding.AssumedCode, "DEFINE gives &%s several values in turn; it was taken to keep one value throughout", name)
	}
}

func (r *run) placeholderText(name string) (string, bool) {
	if hole, ok := r.holes[name]; ok {
		if hole.constant != nil {
			return hole.constant.Text, true
		}
		param, isParam := hole.value.(*program.Param)
		if !isParam {
			return "", false
		}
		text, known := r.paramTexts[param.Name]
		return text, known
	}
	if r.host != nil && r.host.Text != nil {
		return r.host.Text(name)
	}
	r.checkRedefined(name)
	text, known := r.file.script.Examples[strings.ToLower(name)]
	return text, known
}

func hivevar(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "$", ""), ".", "_")
}

func (r *run) param(name string, typ program.Type) program.Expr {
	name = strings.ToLower(name)
	param := &program.Param{Name: hivevar(name), Type: typ}
	if earlier, ok := r.hivevars[param.Name]; ok && earlier != name {
		return r.refused(finding.ParamCollision, "the parameters %s and %s would both be the hivevar %s", earlier, name, param.Name)
	}
	r.hivevars[param.Name] = name
	return param
}

func (r *run) bind(bind *query.Bind, s *scope) program.Expr {
	rec, isRow := r.lookup(":" + bind.Name).(*record)
	switch {
	case isRow && rec.name == oldRow && rec.row != nil && s == nil:
		return r.refused(finding.HistoryTrigger, "the row as it was before a change is known only to a trigger")
	case isRow:
		return r.readField(rec, bind.Field)
	case r.using != nil:
		return r.using(bind)
	case r.host != nil && r.host.Bind != nil:
		return r.hostColumn(bind.Name)
	case bind.Field != "":
		return r.param(bind.Name+"."+bind.Field, program.Type{})
	case r.outsiders[":"+bind.Name] != nil && r.outsiders[":"+bind.Name].set:
		return r.read(r.outsiders[":"+bind.Name])
	}
	return r.param(bind.Name, program.Type{})
}

func (r *run) bindTarget(bind *query.Bind) symbol {
	if rec, ok := r.lookup(":" + bind.Name).(*record); ok {
		return r.field(rec, bind.Field)
	}
	if r.using != nil {
		r.refuse(finding.DynamicSQL, "dynamic SQL sets a bind variable")
	}
	return r.outsider(":" + bind.Name)
}

func (r *run) hostColumn(name string) program.Expr {
	if value := r.host.Bind(name); value != nil {
		return value
	}
	return r.refused(finding.UnresolvedName, "the link has no column for the bind variable %s", name)
}

func (r *run) attribute(attribute *query.Attribute) program.Expr {
	var found program.Expr
	c, _ := r.cursorNamed(attribute.Cursor)
	implicit := attribute.Cursor[0] == "sql"
	if implicit && r.lastSQL == otherSQL {
		r.note(finding.AssumedCode, "SQL%%%s does not directly follow one write; it was taken to be about the last", strings.ToUpper(attribute.Name))
	}
	switch {
	case implicit && attribute.Name == "rowcount" && r.lastSQL == selectSQL:
		return program.Int(1)
	case implicit && attribute.Name == "rowcount":
		return &program.RowCount{}
	case implicit && r.lastSQL == selectSQL:
		found = program.Bool(true)
	case implicit:
		found = program.Apply(program.Greater, &program.RowCount{}, program.Int(0))
	case c != nil && attribute.Name == "isopen":
		return program.Bool(c.rows != nil)
	case c != nil:
		found = c.found
	}
	if found != nil && attribute.Name == "found" {
		return found
	}
	if found != nil && attribute.Name == "notfound" {
		return opposite(found)
	}
	return r.refused(finding.Unsupported, "%s%%%s is not supported here", strings.Join(attribute.Cursor, "."), attribute.Name)
}

// opposite negates a test of %FOUND, which is a constant or says that a count is above 0.
func opposite(found program.Expr) program.Expr {
	if test, ok := found.(*program.Operation); ok {
		return program.Apply(program.Equal, test.Args...)
	}
	value, _ := truth(found)
	return program.Bool(!value)
}

// truth works out a condition that is made of constants. NULL is not decided.
func truth(condition program.Expr) (value, decided bool) {
	if literal, ok := condition.(*program.Literal); ok {
		return literal.Text == "true", literal.Kind == program.BooleanLiteral
	}
	operation, ok := condition.(*program.Operation)
	if !ok {
		return false, false
	}
	left, _ := operation.Args[0].(*program.Literal)
	right, _ := operation.Args[len(operation.Args)-1].(*program.Literal)
	switch operation.Op {
	case program.Not:
		value, decided = truth(operation.Args[0])
		return !value, decided
	case program.And, program.Or:
		settles, all := operation.Op == program.Or, true
		for _, arg := range operation.Args {
			if value, decided = truth(arg); decided && value == settles {
				return settles, true
			}
			all = all && decided
		}
		return !settles, all
	case program.IsNull:
		return left != nil && left.Kind == program.NullLiteral, left != nil
	case program.Equal, program.NotEqual:
		if left != nil && right != nil && left.Kind == program.TextLiteral && right.Kind == program.TextLiteral {
			same := strings.TrimRight(left.Text, " ") == strings.TrimRight(right.Text, " ")
			return same == (operation.Op == program.Equal), true
		}
	}
	return false, false
}
