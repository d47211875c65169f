// Package builtin holds the scalar functions of Oracle and of the DataStage Transformer.
package builtin

import (
	"errors"
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

// Function computes a value. It neither keeps nor changes its arguments' slice.
type Function func(args []value.Value) (value.Value, error)

// maxText bounds the text that padding and repetition may build.
const maxText = 32767

// errUnknown is returned for a use of a function that is not modelled, such as a rare mask.
var errUnknown = errors.New("not modelled")

// definition is a function over a call's arguments. The catalogue says how many there are, and whether any may be NULL.
type definition func(*call) value.Value

var definitions = [...][]map[string]definition{
	program.Oracle:    {oracleText, oracleRegexps, oracleNumbers, oracleDates, oracleChoices, oracleHashes},
	program.DataStage: {transformerText, transformerValues, transformerDates},
}

func definitionOf(dialect program.Dialect, name string) definition {
	for _, table := range definitions[dialect] {
		if found, ok := table[name]; ok {
			return found
		}
	}
	return nil
}

// Defines reports whether a function is modelled.
func Defines(dialect program.Dialect, name string) bool { return definitionOf(dialect, name) != nil }

// Lookup returns a function. One that is not known, or not in this form, gives an opaque and repeatable value.
func Lookup(dialect program.Dialect, name string, now func() time.Time) Function {
	found := definitionOf(dialect, name)
	c, function := &call{now: now}, program.LookUp(dialect, name)
	return func(args []value.Value) (value.Value, error) {
		if found == nil || !function.Accepts(len(args)) {
			return value.Opaque(name, args...), nil
		}
		if function.Is(program.Strict) && slices.ContainsFunc(args, value.Value.IsNull) {
			return value.Null, nil
		}
		c.args, c.err = args, nil
		result := found(c)
		if errors.Is(c.err, errUnknown) {
			return value.Opaque(name, args...), nil
		}
		return result, c.err
	}
}

// call converts arguments on demand, and keeps the first error.
type call struct {
	args []value.Value
	err  error
	now  func() time.Time
	// format is the text of the mask that was read last.
	format string
	mask   Mask
}

func (c *call) maskOf(format string, dialect program.Dialect) Mask {
	if format != c.format {
		c.format, c.mask = format, maskOf(dialect, format)
	}
	return c.mask
}

func (c *call) check(v value.Value, err error) value.Value {
	if c.err == nil {
		c.err = err
	}
	return v
}

func (c *call) fail(err error) value.Value { return c.check(value.Null, err) }

func (c *call) text(i int) string { return c.textOr(i, "") }

func (c *call) runes(i int) []rune { return []rune(c.text(i)) }

func (c *call) textOr(i int, fallback string) string {
	if i >= len(c.args) {
		return fallback
	}
	return c.args[i].Text()
}

func (c *call) int(i int) int { return c.intOr(i, 0) }

func (c *call) intOr(i, fallback int) int {
	if i >= len(c.args) {
		return fallback
	}
	n, err := c.args[i].AsInt()
	c.fail(err)
	return n
}

// size is an argument that says how much text to build.
func (c *call) size(i int) int { return min(max(c.int(i), 0), maxText) }

func (c *call) number(i int) value.Value { return c.check(c.args[i].AsNumber()) }

func (c *call) time(i int) time.Time {
	if c.args[i].Kind() == value.TimeKind {
		return c.args[i].Time()
	}
	return c.check(c.args[i].AsTime()).Time()
}

func (c *call) timeOr(i int, fallback time.Time) time.Time {
	if i >= len(c.args) {
		return fallback
	}
	return c.time(i)
}

func (c *call) at(kind value.Kind, t time.Time) value.Value { return c.check(value.Checked(kind, t)) }

var oracleChoices = map[string]definition{
	"nullif": func(c *call) value.Value {
		if value.Same(c.args[0], c.args[1]) {
			return value.Null
		}
		return c.args[0]
	},
	"lnnvl":              func(c *call) value.Value { return value.Bool(!c.args[0].IsTrue()) },
	"greatest":           extreme(1),
	"least":              extreme(-1),
	"sys_op_map_nonnull": func(c *call) value.Value { return value.Text(c.args[0].Key()) },
}

func extreme(direction int) definition {
	return func(c *call) value.Value {
		best := c.args[0]
		for _, arg := range c.args[1:] {
			if arg = c.check(Like(c.args[0], arg)); value.Order(arg, best)*direction > 0 {
				best = arg
			}
		}
		return best
	}
}

// Like converts v to the family of model, as Oracle does with the later arguments of NVL, DECODE and GREATEST.
func Like(model, v value.Value) (value.Value, error) {
	switch {
	case v.IsNull():
		return v, nil
	case model.IsText():
		return value.Text(v.Text()), nil
	case model.IsTemporal():
		return v.AsTime()
	case model.Kind() == value.NumberKind:
		return v.AsNumber()
	}
	return v, nil
}
