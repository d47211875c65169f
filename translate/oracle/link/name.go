package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

func clock(name string) program.Expr {
	switch name {
	case "sysdate", "current_date":
		return &program.Clock{Kind: program.DateType}
	case "systimestamp", "current_timestamp", "localtimestamp":
		return &program.Clock{Kind: program.TimestampType}
	}
	return nil
}

// name decides what a name stands for. Within SQL, a column comes before a variable, as in Oracle.
func (r *run) name(path []string, s *scope) program.Expr {
	if slices.ContainsFunc(path, lex.HasPlaceholder) {
		return r.nameWithPlaceholder(path, s)
	}
	if len(path) == 1 {
		return r.bareName(path[0], s)
	}
	qualifier, last := path[len(path)-2], path[len(path)-1]
	if last == "nextval" || last == "currval" {
		return r.nextValue(r.synonym(qualifier), last == "currval")
	}
	if qualifier == "orchestrate" && r.host != nil && r.host.Bind != nil {
		return r.hostColumn(last)
	}
	if len(path) == 3 {
		if relation := s.findIn(path[0], qualifier); relation != nil {
			return relation.column(last)
		}
	}
	if relation := s.find(qualifier); relation != nil && (r.lookup(qualifier) == nil || r.mayOffer(relation.node, last)) {
		return relation.column(last)
	}
	if found, rest := r.resolve(path); found != nil {
		return r.symbolValue(found, rest, path, s)
	}
	return r.outsideName(path, s)
}

func (r *run) nameWithPlaceholder(path []string, s *scope) program.Expr {
	if pieces := lex.Pieces(path[0]); len(path) == 1 && len(pieces) == 1 {
		if hole, ok := r.holes[pieces[0].Text]; ok {
			r.checkPasted(hole)
		}
		if word := strings.ToLower(r.file.script.Settings[pieces[0].Text]); word != "" && lex.New(word, lex.Options{}).Next().IsName() {
			return r.name(strings.Split(word, "."), s)
		}
		return r.placeholder(pieces[0].Text)
	}
	if len(path) > 2 {
		path = path[1:] // A schema, which does not tell columns or sequences apart.
	}
	if pieces := lex.Pieces(path[0]); len(path) == 2 && len(pieces) == 1 && pieces[0].Placeholder && path[1] != "nextval" {
		// Unless it names a table in view, the parameter is the schema of a function.
		text, _ := r.placeholderText(pieces[0].Text)
		if _, isHole := r.holes[pieces[0].Text]; !isHole && s.find(strings.ToLower(text[strings.LastIndexByte(text, '.')+1:])) == nil {
			return r.call(&program.Call{Name: path[1]}, s)
		}
	}
	filled := make([]string, len(path))
	for i, name := range path {
		filled[i] = r.identifier(name)
	}
	return r.name(filled, s)
}

func (r *run) bareName(name string, s *scope) program.Expr {
	if value := clock(name); value != nil {
		return value
	}
	if s != nil && s.level != nil && (name == "level" || name == "rownum") {
		return s.level
	}
	if found := r.lookup(name); found != nil && !r.sees(s, name) && !r.onlyColumnFits(found, s) {
		return r.symbolValue(found, nil, []string{name}, s)
	}
	switch {
	case name == "rownum":
		return &program.RowNumber{}
	case name == "rowid" && s != nil && len(s.relations) > 0:
		return s.relations[0].column(name)
	case name == "true" || name == "false":
		return program.Bool(name == "true")
	case r.event != "" && (name == "inserting" || name == "updating" || name == "deleting"):
		return program.Bool(name == r.event)
	case name == "user" || name == "uid" || name == "sqlcode" || name == "sqlerrm" || name == "sessiontimezone" || name == "dbtimezone":
		return &program.Call{Name: name}
	case name == "dummy" && s != nil && len(s.relations) == 0:
		return program.Text("X")
	case r.library.options.Routines.effectOf(name) == DrawsNumber && !r.sees(s, name):
		return r.wrappedSequence([]string{name}, nil)
	case r.isOutsideVariable(name, s):
		return r.outsideValue(name)
	case s.qualifies:
		return s.relations[0].column(name)
	}
	return &program.Column{Name: name}
}

// onlyColumnFits reports whether a name must be a column of an undefined table, as in SELECT city INTO city:
// the variable of that name has no value yet, and is not named as variables are.
func (r *run) onlyColumnFits(found symbol, s *scope) bool {
	switch found := found.(type) {
	case *variable:
		return !found.set && found.constant == nil && found.serial != global && !hasVariablePrefix(found.written) && r.maySee(s, found.written)
	case overloads:
		return s != nil && !slices.ContainsFunc(found, func(c *routine) bool {
			_, fits := matchArguments(c.syntax.Params, nil)
			return fits && c.syntax.IsFunction
		})
	case *index:
		return false
	}
	return s != nil
}

func hasVariablePrefix(name string) bool {
	prefix, _, prefixed := strings.Cut(name, "_")
	return prefixed && slices.Contains([]string{"v", "l", "p", "g", "c", "k", "o", "lv", "gv", "gc", "ln", "ld", "prev", "old"}, prefix)
}

// isOutsideVariable reports whether an undeclared name belongs to a package specification that the input lacks.
func (r *run) isOutsideVariable(name string, s *scope) bool {
	if s == nil || r.outsiders[name] != nil && !r.sees(s, name) {
		return true
	}
	if r.frame == nil || r.frame.routine == nil || !r.lacksSpecification(r.frame.routine.inPackage) || r.sees(s, name) {
		return false
	}
	prefix, _, _ := strings.Cut(name, "_")
	return s.isEmpty() || hasVariablePrefix(name) && (prefix[0] == 'g' || prefix == "c" || prefix == "k" || prefix == "v")
}

func (r *run) lacksSpecification(name string) bool {
	return name != "" && r.library.specifications[name] == nil
}

func (r *run) outsideValue(name string) program.Expr {
	if v := r.outsiders[name]; v != nil && v.version > 0 {
		return r.read(v)
	}
	r.note(finding.AssumedCode, "%s is not declared in the input; it became a parameter", name)
	return r.param(name, program.Type{})
}

// outsideName resolves a dotted name that nothing in the input explains.
func (r *run) outsideName(path []string, s *scope) program.Expr {
	qualifier, name := path[len(path)-2], strings.Join(path, ".")
	switch {
	case r.library.options.Routines.effectOf(name) == DrawsNumber:
		return r.wrappedSequence(path, nil)
	case isOraclePackage(qualifier):
		return &program.Call{Name: qualifier + "." + path[len(path)-1]}
	case s == nil || r.outsiders[name] != nil || looksLikePackage(qualifier) || r.looksLikeConstant(qualifier, path[len(path)-1]):
		return r.outsideValue(name)
	}
	return &program.Column{Table: qualifier, Name: path[len(path)-1]}
}

func (r *run) nextValue(sequence string, current bool) program.Expr {
	if r.library.cycling[sequence] {
		r.note(finding.AssumedCode, "the sequence %s starts again when it runs out; the HQL's numbers only rise", sequence)
	}
	next := r.library.sequences[sequence]
	if next.Sequence, next.Current = sequence, current; next.Increment < 0 {
		r.note(finding.FallingSequence, "the sequence %s counts down", sequence)
	}
	return &next
}

func isOraclePackage(name string) bool {
	return strings.HasPrefix(name, "dbms_") || strings.HasPrefix(name, "utl_")
}

func looksLikePackage(name string) bool {
	return hasWord(name, "pkg", "pck", "pckg", "pack", "package", "const", "consts", "constant", "constants", "global", "globals", "util", "utils")
}

// looksLikeConstant tells a package's constant from a column with a mistyped alias, by how it is named.
func (r *run) looksLikeConstant(qualifier, name string) bool {
	const longestAlias = 3
	prefix, _, _ := strings.Cut(name, "_")
	return len(qualifier) > longestAlias && len(r.library.tables[qualifier]) == 0 &&
		(slices.Contains([]string{"c", "g", "k", "co", "gc", "gv", "con", "const"}, prefix) || hasWord(name, "max", "high", "open") && hasWord(name, "date", "dt"))
}

// hasWord reports whether one of a name's parts is one of the words.
func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

func (r *run) symbolValue(found symbol, rest, path []string, s *scope) program.Expr {
	switch found := found.(type) {
	case *variable:
		if len(rest) == 0 {
			return r.read(found)
		}
	case *record:
		if len(rest) > 0 {
			return r.readField(found, strings.Join(rest, "."))
		}
	case overloads:
		return r.function(found, &program.Call{Name: strings.Join(path, ".")}, s)
	case *collection:
		if len(rest) == 1 && rest[0] == "count" {
			return r.count(found)
		}
	case *index:
		return r.refused(finding.RowByRowOnly, "the loop's counter %s is used as a value", path[0])
	}
	return r.refused(finding.Unsupported, "%s cannot be read as a value", strings.Join(path, "."))
}

func (r *run) call(call *program.Call, s *scope) program.Expr {
	if value := clock(call.Name); value != nil {
		return value
	}
	path := r.callPath(call.Name)
	switch found, rest := r.resolve(path); found := found.(type) {
	case overloads:
		if slices.ContainsFunc(found, func(c *routine) bool { return c.syntax.IsFunction }) && call.Over == nil {
			return r.function(found, call, s)
		}
	case *collection:
		if open, ok := r.openElement(found, call.Args).(*variable); ok && len(rest) == 0 {
			return r.read(open)
		}
		if len(rest) == 0 && found.listed != nil {
			return r.listedElement(found, call.Args)
		}
		if len(rest) > 0 || found.wholeRows {
			return r.refused(finding.RowByRowOnly, "%s cannot be read as a value", call.Name)
		}
		return r.readField(r.element(found, call.Args), found.column)
	}
	if path[0] == "dbms_assert" && len(call.Args) == 1 && !strings.HasPrefix(path[len(path)-1], "enquote") {
		return r.expr(call.Args[0], s) // It only checks a name.
	}
	if name := strings.Join(path, "."); name == "dbms_lock.request" || name == "dbms_lock.release" {
		return program.Int(0) // Success: the schedule keeps runs apart.
	}
	if next := r.wrappedSequence(path, call.Args); next != nil {
		return next
	}
	call = byPosition(call, strings.Join(path, "."))
	resolved := program.MapOperands(call, func(operand program.Expr) program.Expr { return r.expr(operand, s) }).(*program.Call)
	if !r.library.showsArguments(resolved.Name) {
		if r.evaluating && s == nil {
			r.unseenFunction(resolved)
		}
		return program.MapOperands(resolved, r.library.secret)
	}
	if r.dateFormat != "" && resolved.Name == "to_date" && len(resolved.Args) == 1 {
		resolved.Args = append(resolved.Args, program.Text(r.dateFormat))
	}
	return resolved
}

// builtinParameters names the parameters of those of Oracle's functions that are commonly called with =>.
var builtinParameters = map[string]map[string]int{
	"dbms_obfuscation_toolkit.md5": {"input": 0, "input_string": 0},
	"dbms_crypto.hash":             {"src": 0, "typ": 1},
	"dbms_random.value":            {"low": 0, "high": 1},
	"utl_i18n.string_to_raw":       {"data": 0, "dst_charset": 1},
	"utl_raw.cast_to_raw":          {"c": 0},
}

// byPosition returns a call under its full name, with its named arguments in their places if those are known.
func byPosition(call *program.Call, name string) *program.Call {
	placed := *call
	placed.Name = name
	positions := builtinParameters[name]
	if positions == nil {
		return &placed
	}
	args := make([]program.Expr, len(call.Args))
	for i, arg := range call.Args {
		if named, ok := arg.(*query.NamedArg); ok {
			if at, known := positions[named.Name]; known && at < len(args) {
				i, arg = at, named.Value
			}
		}
		args[i] = arg
	}
	if !slices.Contains(args, nil) {
		placed.Args = args
	}
	return &placed
}

// callPath cuts a routine's name at its dots, leaving out a schema that is Oracle's own or a placeholder.
func (r *run) callPath(name string) []string {
	path := strings.Split(name, ".")
	if lex.HasPlaceholder(name) {
		// A placeholder's own name may hold dots.
		if schema := lex.Pieces(name); len(schema) == 2 && schema[0].Placeholder && strings.HasPrefix(schema[1].Text, ".") {
			return strings.Split(schema[1].Text[1:], ".")
		}
		path = strings.Split(r.identifier(name), ".")
	}
	if len(path) > 1 && (path[0] == "sys" || path[0] == "standard") {
		return path[1:]
	}
	return path
}
