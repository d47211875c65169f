package overwrites

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/builtin"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

// world is the tables and parameters of a job, and the values that they usually have.
type world struct {
	define func(program.TableName) *program.Table
	tables []*table
	byName map[program.TableName]*table
	params []param
	// pools are all the roots, in a fixed order.
	pools    []*pool
	operands map[program.Expr]*pool
	usual    map[*pool]choice
}

type table struct {
	def   *program.Table
	pools []*pool
	read  []bool
	// written says that the job changes it, and filled that it adds rows to it.
	written, filled bool
	// absent says that the job gets further without a row in it, and single that it fails on a second one.
	absent, single bool
}

type param struct {
	*program.Param
	pool *pool
}

// choice says which of a pool's values a cell has.
type choice struct {
	// fixed is the value itself. Otherwise it is the key's own one, moved on by shift; or NULL.
	fixed value.Value
	shift int
	null  bool
}

func newWorld(job []program.Step, define func(program.TableName) *program.Table) *world {
	w := &world{define: define, byName: map[program.TableName]*table{}, operands: map[program.Expr]*pool{}, usual: map[*pool]choice{}}
	s := &survey{world: w, machine: interp.New(define), variables: map[string]*pool{}, queries: map[program.Query][]*pool{}, operands: w.operands}
	s.varying = map[program.Expr]bool{}
	s.steps(job, nil)
	settle := func(p *pool) *pool {
		p = p.root()
		if _, known := w.usual[p]; !known {
			w.pools, w.usual[p] = append(w.pools, p), choice{}
			// A date that is tested for is an open end, which few of the columns in its pool hold.
			if len(p.required) > 0 && !p.temporal {
				w.usual[p] = choice{fixed: p.required[0]}
			}
		}
		return p
	}
	for i := range w.params {
		w.params[i].pool = settle(w.params[i].pool)
	}
	for _, t := range w.tables {
		for i := range t.pools {
			t.pools[i] = settle(t.pools[i])
		}
	}
	return w
}

func (w *world) table(name program.TableName) *table {
	t := w.byName[name]
	if t == nil {
		if t = (&table{def: w.define(name)}); t.def == nil {
			t.def = &program.Table{Name: name}
		}
		t.read = make([]bool, len(t.def.Columns))
		for _, column := range t.def.Columns {
			t.pools = append(t.pools, &pool{temporal: column.Type.IsTemporal()})
		}
		w.byName[name], w.tables = t, append(w.tables, t)
	}
	return t
}

func (t *table) index(name string) int {
	return slices.IndexFunc(t.def.Columns, func(column program.ColumnDef) bool { return column.Name == name })
}

func (t *table) pool(name string) *pool {
	if i := t.index(name); i >= 0 {
		return t.pools[i]
	}
	return nil
}

func (t *table) readPool(name string) *pool {
	if i := t.index(name); i >= 0 {
		t.read[i] = true
	}
	return t.pool(name)
}

func (t *table) isRead() bool { return slices.Contains(t.read, true) }

func (w *world) param(p *program.Param) *pool {
	i := slices.IndexFunc(w.params, func(known param) bool { return known.Name == p.Name })
	if i < 0 {
		i, w.params = len(w.params), append(w.params, param{p, &pool{shared: true, temporal: p.Type.IsTemporal()}})
	}
	return w.params[i].pool
}

var firstNight = time.Date(2024, time.March, 11, 2, 30, 0, 0, time.UTC)

func clockOf(day int) time.Time { return firstNight.AddDate(0, 0, day) }

var likeSample = strings.NewReplacer("%", "1", "_", "1")

var transformerMask = strings.NewReplacer("%yyyy", "YYYY", "%yy", "YY", "%mm", "MM", "%dd", "DD", "%hh", "HH24", "%nn", "MI", "%ss", "SS")

func oracleMask(dialect program.Dialect, mask string) string {
	if dialect == program.DataStage {
		return transformerMask.Replace(mask)
	}
	return mask
}

const cutLength = 14

// render returns the value that a choice stands for, in a column of a type, for a key, on a day. Text is digits, so that
// it converts to a number.
func (p *pool) render(c choice, t program.Type, key, day int) value.Value {
	if p.shared {
		key = 0
	}
	v := c.fixed
	switch {
	case c.null:
		return value.Null
	case !v.IsNull():
	case t.Kind == program.BooleanType:
		return value.Bool(c.shift%2 == 0)
	case t.Kind == program.TimeType || p.temporal:
		v = value.At(value.DateKind, clockOf(day+c.shift).Truncate(24*time.Hour))
	case t.IsNumeric() || t.Kind == program.UnknownType:
		v = value.Int(1 + key + c.shift)
	case p.cut:
		v = value.Text(strings.Repeat(strconv.Itoa(1+key+c.shift), min(cmp.Or(t.Precision, cutLength), cutLength)))
	default:
		v = value.Text(strconv.Itoa(1 + key + c.shift))
	}
	if v.IsTemporal() && !t.IsTemporal() && t.Kind != program.TimeType && (p.mask != "" || t.IsNumeric()) {
		mask := p.mask
		if mask == "" || t.IsNumeric() {
			mask = "YYYYMMDD"
		}
		v, _ = builtin.Lookup(program.Oracle, "to_char", nil)([]value.Value{v, value.Text(mask)}) // NULL will do.
	}
	if stored, err := v.As(t); err == nil {
		return stored
	}
	if c.fixed.IsNull() {
		return value.Null
	}
	return p.render(choice{shift: c.shift}, t, key, day)
}
