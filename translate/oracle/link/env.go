package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// symbol is what a PL/SQL name stands for.
type symbol interface{ isSymbol() }

func (*variable) isSymbol()   {}
func (*record) isSymbol()     {}
func (*collection) isSymbol() {}
func (*cursor) isSymbol()     {}
func (*index) isSymbol()      {}
func (*shape) isSymbol()      {}
func (overloads) isSymbol()   {}

// overloads are the routines that a name may mean.
type overloads []*routine

// env is one scope of PL/SQL names.
type env struct {
	parent *env
	// name is the package, routine or label that can qualify the names.
	name    string
	symbols map[string]symbol
	// units are the parts of a package, whose members are declared when they are first used.
	units []*unit
}

func (e *env) set(name string, s symbol) {
	if e.symbols == nil {
		e.symbols = map[string]symbol{}
	}
	e.symbols[name] = s
}

func (r *run) enter(name string) { r.env = &env{parent: r.env, name: name} }

func (r *run) lookup(name string) symbol {
	for e := r.env; e != nil; e = e.parent {
		if s := r.member(e, name); s != nil {
			return s
		}
	}
	if routines := r.library.routines[r.synonym(name)]; routines != nil {
		return overloads(nearest(routines, r.file.path))
	}
	return nil
}

func (r *run) synonym(name string) string {
	if target, ok := r.library.synonyms[name]; ok {
		return target.Name
	}
	return name
}

// resolve returns the symbol that a path starts with, and the rest of the path.
func (r *run) resolve(path []string) (symbol, []string) {
	first := r.lookup(path[0])
	if _, isRoutine := first.(overloads); len(path) == 1 || first != nil && !isRoutine {
		return first, path[1:]
	}
	for e := r.env; e != nil; e = e.parent {
		if e.name == path[0] && r.member(e, path[1]) != nil {
			return r.member(e, path[1]), path[2:]
		}
	}
	for i := range min(2, len(path)-1) {
		if scope := r.packageEnv(r.synonym(path[i])); scope != nil {
			return r.member(scope, path[i+1]), path[i+2:]
		}
	}
	// The first name may be a routine's schema.
	inSchema := slices.DeleteFunc(slices.Clone(nearest(r.library.routines[path[1]], r.file.path)), func(c *routine) bool {
		return c.syntax.Schema != path[0] && (c.syntax.Schema != "" || looksLikePackage(path[0]))
	})
	if len(inSchema) > 0 && len(path) == 2 {
		return overloads(inSchema), nil
	}
	return nil, nil
}

// packageEnv returns the run's instance of a package, or nil if the input has none of that name.
func (r *run) packageEnv(name string) *env {
	var units []*unit
	for _, parts := range [][]*unit{r.library.bodies[name], r.library.specifications[name]} {
		if parts = nearest(parts, r.file.path); len(parts) > 0 {
			units = append(units, parts[len(parts)-1])
		}
		if len(parts) > 1 && parts[0].file != parts[len(parts)-1].file {
			r.note(finding.AssumedCode, "the package %s is defined in several files; that in %s was used", name, baseName(parts[len(parts)-1].file.path))
		}
	}
	if len(units) == 0 {
		return nil
	}
	if r.packages[units[0]] == nil {
		scope := &env{name: name, units: units}
		r.packages[units[0]] = scope
		r.inPackage(scope, units[0], func() { r.statements(units[0].syntax.Block.Body) })
	}
	return r.packages[units[0]]
}

// inPackage has body emit its steps at the start of the run.
func (r *run) inPackage(scope *env, u *unit, body func()) {
	saved, notes, current := r.context, r.notes, r.region
	defer func() { r.context, r.notes, r.region = saved, notes, current }()
	r.context = context{file: u.file, job: scope.name, source: u.syntax.Origin(), env: scope, depth: saved.depth}
	r.notes, r.region, r.frame = nil, &region{}, &frame{}
	steps := r.collect(body)
	r.prologue = append(r.prologue, r.settle(steps, &r.frame.exit)...)
}

func (r *run) member(e *env, name string) symbol {
	if s, ok := e.symbols[name]; ok {
		return s
	}
	for _, u := range e.units {
		if routines := u.routines[name]; routines != nil {
			return overloads(routines)
		}
		if declaration := u.declarations[name]; declaration != nil {
			e.set(name, nil) // A declaration does not see itself.
			r.inPackage(e, u, func() { r.declare(declaration) })
			switch declared := e.symbols[name].(type) {
			case *variable:
				declared.serial, declared.initial, declared.shared = global, declared.version, e.units[0].assigned[name]
			case *record:
				declared.serial = global
			}
			return e.symbols[name]
		}
	}
	return nil
}

func (r *run) declare(declaration syntax.Statement) {
	outer := r.source
	r.source = declaration.Origin()
	switch d := declaration.(type) {
	case *syntax.Variable:
		r.declareVariable(d)
	case *syntax.Cursor:
		r.env.set(d.Name, &cursor{name: d.Name, declaration: d, context: r.context})
	case *syntax.Type:
		r.env.set(d.Name, r.declaredShape(d))
	case *syntax.Routine:
		if earlier, _ := r.env.symbols[d.Name].(overloads); d.Body != nil {
			r.env.set(d.Name, append(slices.Clip(earlier), &routine{file: r.file, syntax: d, job: r.job, closure: r.env}))
		}
	}
	r.source = outer
}

func (r *run) declareVariable(d *syntax.Variable) {
	declared := r.instance(d.Name, r.shapeOf(d.Type))
	why := r.try(func() {
		v, scalar := declared.(*variable)
		switch {
		case d.Value != nil && scalar && d.Constant:
			r.fix(v, r.value(d.Value))
		case d.Value == nil && isCollection(declared):
			r.empty(declared.(*collection))
		case d.Value != nil:
			r.assignTo(declared, d.Value)
		case scalar && r.region.loops > 0:
			r.assign(v, program.Null())
			v.set = false
		}
	})
	if why != nil {
		r.spoil(declared, *why)
	}
	r.env.set(d.Name, declared)
}

// shape is a PL/SQL type.
type shape struct {
	kind   shapeKind
	scalar program.Type
	// columns are a record's fields, if they are known. table is the table of %ROWTYPE.
	columns []program.ColumnDef
	table   string
	element *shape
}

type shapeKind uint8

const (
	scalarShape shapeKind = iota
	recordShape
	collectionShape
	cursorShape
	// unknownShape is a type from outside the input. Its variables are taken for scalars.
	unknownShape
)

func (r *run) declaredShape(d *syntax.Type) *shape {
	switch {
	case d.IsCollection:
		return &shape{kind: collectionShape, element: r.shapeOf(d.Base)}
	case d.Fields != nil:
		fields := &shape{kind: recordShape}
		for _, field := range d.Fields {
			fields.columns = append(fields.columns,
				program.ColumnDef{Name: field.Name, Type: r.shapeOf(field.Type).scalar, Default: r.expr(field.Value, nil)})
		}
		return fields
	case d.Base.Path == nil && d.Base.Builtin.Kind == program.UnknownType:
		return &shape{kind: cursorShape}
	}
	return r.shapeOf(d.Base)
}

func (r *run) shapeOf(ref syntax.TypeRef) *shape {
	if ref.Path == nil {
		return &shape{scalar: ref.Builtin}
	}
	found, rest := r.resolve(ref.Path)
	switch s := found.(type) {
	case *shape:
		return s
	case *variable:
		return &shape{scalar: s.typ}
	case *cursor:
		return &shape{kind: recordShape}
	case *collection:
		return &shape{kind: collectionShape, element: s.element}
	case *record:
		if len(rest) == 0 {
			return &shape{kind: recordShape, columns: s.columns, table: s.table}
		}
		return &shape{scalar: columnType(s.columns, rest[0])}
	}
	return r.schemaShape(ref)
}

func (r *run) schemaShape(ref syntax.TypeRef) *shape {
	last := len(ref.Path) - 1
	columnsOf := func(path []string) (columns []program.ColumnDef) {
		r.try(func() {
			if table := r.definition(r.tableName(query.TableName(path))); table != nil {
				columns = table.Columns
			}
		})
		return columns
	}
	switch {
	case ref.Anchor == syntax.OfRow:
		row := &shape{kind: recordShape, table: ref.Path[last]}
		for _, column := range columnsOf(ref.Path) {
			row.columns = append(row.columns, program.ColumnDef{Name: column.Name, Type: column.Type})
		}
		return row
	case ref.Anchor == syntax.OfValue && last > 0:
		return &shape{scalar: columnType(columnsOf(ref.Path[:last]), ref.Path[last])}
	case strings.HasPrefix(ref.Path[last], "odci"), r.library.listTypes[ref.Path[last]]:
		return &shape{kind: collectionShape, element: &shape{kind: unknownShape}}
	case ref.Path[last] == "sys_refcursor":
		return &shape{kind: cursorShape}
	}
	return &shape{kind: unknownShape}
}

func columnType(columns []program.ColumnDef, name string) program.Type {
	if i := columnIndex(columns, name); i >= 0 {
		return columns[i].Type
	}
	return program.Type{}
}

// instance makes a variable of a type.
func (r *run) instance(name string, of *shape) symbol {
	switch of.kind {
	case recordShape:
		return r.newRecord(name, of)
	case collectionShape:
		return &collection{name: name, element: of.element}
	case cursorShape:
		return &cursor{name: name}
	default:
		return r.newVariable(name, of.scalar)
	}
}
