package scenario

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

const day = 24 * time.Hour

// The calendar of every story. The second night comes three days after the first, so that "yesterday" and the start of
// the last version are different dates; the others follow at once.
var (
	firstNight = time.Date(2025, time.March, 10, 0, 0, 0, 0, time.UTC)
	farPast    = value.At(value.DateKind, time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC))
	farFuture  = value.At(value.DateKind, time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC))
)

const (
	runsAt = 90 * time.Minute
	// yesterdayMorning is when the source's rows were last changed.
	yesterdayMorning = -14 * time.Hour
)

// occasions are later nights, for a job that asks what day it is. They are numbered from firstOccasion.
var occasions = []struct {
	name string
	days int
}{{"a Saturday", 5}, {"a Sunday", 6}, {"a Monday and the last of the month", 21}, {"the first of the month", 22}, {"the last of the year", 296}, {"the first of the year", 297}}

const firstOccasion = 10

func midnightOf(night int) time.Time {
	if night >= firstOccasion {
		night = occasions[night-firstOccasion].days
	} else if night > 0 {
		night += 2
	}
	return firstNight.Add(time.Duration(night) * day)
}

func clockOf(night int) time.Time { return midnightOf(night).Add(runsAt) }

// setting says how an attribute gets its value.
type setting struct {
	kind settingKind
	// variant tells made-up values of one entity apart.
	variant int
	// constant is the value, or the pattern to fill in.
	constant value.Value
	offset   time.Duration
}

type settingKind uint8

const (
	// madeUp is a value of the entity's own.
	madeUp settingKind = iota
	// untidy is the made-up text in lower case, with a blank after it.
	untidy
	// uneven is a value that a narrower type would change: short text, or a number or a time with a fraction.
	uneven
	patterned
	fixed
	// moving is a time at an offset from each night's midnight.
	moving
	// nightly is a made-up value that is new each night.
	nightly
	// spread repeats the row for each constant that the attribute is to equal.
	spread
)

func constantly(v value.Value) setting { return setting{kind: fixed, constant: v} }

// ownsValue reports whether entities with this setting have different values.
func (s setting) ownsValue() bool { return s.kind == madeUp || s.kind == patterned }

func (t *attribute) at(offset time.Duration) setting {
	if t.wholeDays {
		offset = firstNight.Add(offset).Truncate(day).Sub(firstNight)
	}
	return setting{kind: moving, offset: offset}
}

// usual is the setting from which the search starts.
func (t *attribute) usual() setting {
	switch {
	case t.openEnd:
		return constantly(farFuture)
	case t.timely && t.shared:
		return t.at(0)
	case t.validity, t.timely && !t.data && !t.key && (t.ranged || t.stamp):
		return t.at(yesterdayMorning + time.Duration(t.index%60)*time.Minute)
	case t.shared && t.stamp && !t.data && !t.key:
		return setting{kind: nightly}
	}
	return setting{}
}

// alternatives are the values at and around those that the job tests the attribute for.
func (t *attribute) alternatives() []setting {
	var list []setting
	for _, pattern := range t.patterns {
		list = append(list, setting{kind: patterned, constant: value.Text(pattern)})
	}
	constants := union(t.equals, t.bounds)
	constants = constants[:min(len(constants), maxConstants)]
	for _, v := range constants {
		list = append(list, constantly(v))
	}
	for _, v := range constants {
		for _, step := range []int{1, -1} {
			if near, err := value.Add(v, value.Int(step)); err == nil && t.ranged && (!v.IsText() || t.numeric) {
				list = append(list, constantly(near))
			}
		}
		if t.ranged && t.isText() {
			list = append(list, constantly(value.Text(v.Text()+"1")))
		}
	}
	list = append(list, t.extremes()...)
	return slices.DeleteFunc(union([]setting{{}}, list)[1:], func(s setting) bool { return s.kind == fixed && !t.holds(s.constant) })
}

func (t *attribute) extremes() []setting {
	var list []setting
	switch {
	case t.timely && (t.tested && t.ranged || len(t.offsets) > 0 || t.tested && !t.validity):
		if !t.validity {
			list = append(list, constantly(farPast), constantly(farFuture))
		}
		for _, offset := range append(slices.Clone(t.offsets), 0, -day, yesterdayMorning, day, -2*day) {
			list = append(list, t.at(offset))
		}
		for _, offset := range t.offsets {
			list = append(list, t.at(offset-time.Second), t.at(offset+time.Second))
		}
	case t.ranged && t.isText():
		list = append(list, constantly(value.Text("0")), constantly(value.Text("ZZZ")))
	case t.ranged && !t.timely:
		list = append(list, constantly(value.Int(1)), constantly(value.Int(99999)))
	}
	return list
}

func (t *attribute) holds(v value.Value) bool {
	return !slices.ContainsFunc(t.cells, func(c *cell) bool { _, err := c.spell(v); return err != nil })
}

// spell converts a value to the form in which the cell holds it.
func (c *cell) spell(v value.Value) (value.Value, error) {
	if v.IsTemporal() && c.mask != nil {
		v = value.Text(c.mask.Format(v.Time()))
	}
	return v.As(c.Type)
}

// rendering is all that a cell's value depends on.
type rendering struct {
	setting
	entity, night int
}

func (p *Plan) render(c *cell, r rendering) value.Value {
	if r.kind != moving && r.kind != nightly {
		r.night = 0
	}
	if c.attribute.shared {
		r.entity = 0
	}
	if r.night == 0 && r.setting == (setting{variant: r.variant}) && r.entity < len(c.usual) && r.variant < len(c.usual[0]) {
		usual := &c.usual[r.entity][r.variant]
		if usual.IsNull() {
			*usual, _ = c.spell(p.valueOf(c.attribute, r))
		}
		return *usual
	}
	v, ok := c.cache[r]
	if !ok {
		if c.cache == nil {
			c.cache = map[rendering]value.Value{}
		}
		// A value that the column cannot hold leaves it NULL.
		v, _ = c.spell(p.valueOf(c.attribute, r))
		c.cache[r] = v
	}
	return v
}

func (p *Plan) valueOf(t *attribute, r rendering) value.Value {
	const variants = 4
	serial := r.entity*variants + r.variant + r.night
	switch r.kind {
	case fixed:
		return r.constant
	case moving:
		return value.At(value.DateKind, midnightOf(r.night).Add(r.offset))
	case patterned:
		return value.Text(strings.NewReplacer("%", strconv.Itoa(serial+1), "_", "X").Replace(r.constant.Text()))
	case uneven:
		return unevenly(p.madeUp(t, serial))
	case untidy:
		return value.Text(strings.ToLower(p.madeUp(t, serial).Text()) + " ")
	}
	v := p.madeUp(t, serial)
	// In a narrow column, a made-up value may happen to be one of the job's own.
	for tries := 1; tries <= maxConstants && slices.ContainsFunc(t.equals, func(own value.Value) bool { return value.Same(own, v) }); tries++ {
		v = p.madeUp(t, serial+3*tries)
	}
	return v
}

func unevenly(v value.Value) value.Value {
	switch {
	case v.IsText():
		return value.Text(string([]rune(v.Text())[:1]))
	case v.IsTemporal():
		return value.At(value.TimestampKind, v.Time().Add(13*time.Hour+250*time.Millisecond))
	}
	fraction, _ := value.Number(v.String() + ".456789") // It is digits.
	return fraction
}

// holdsUneven reports whether the attribute's columns are declared to hold such a value.
func (t *attribute) holdsUneven() bool {
	return !slices.ContainsFunc(t.cells, func(c *cell) bool {
		holds := t.isText() && c.Type.Precision > 1 || c.Type.Scale > 0 || c.Type.Kind == program.TimestampType
		return c.mask != nil || !holds
	})
}

// madeUp returns a value that differs between attributes and between serials, and that fits the attribute's columns.
func (p *Plan) madeUp(t *attribute, serial int) value.Value {
	const widest = 18
	width := widest
	for _, c := range t.cells {
		if c.Type.Kind == program.TimeType {
			return value.At(value.TimeKind, firstNight.Add(time.Duration(t.index)*time.Minute+time.Duration(serial)*time.Hour))
		}
		if c.Type.Precision > 0 {
			width = min(width, max(c.Type.Precision-c.Type.Scale, 1))
		}
	}
	// Values are alike down a UNION, so that a key can move between its tables unchanged.
	model := t
	if peer := t.cells[0].peer; peer != nil && peer.attribute != nil {
		model = peer.attribute
	}
	switch {
	case t.timely:
		return value.At(value.DateKind, time.Date(2001+model.index%20, time.Month(1+serial%12), 1+serial, 0, 0, 0, 0, time.UTC))
	case !t.isText() || p.digits:
		digits := strconv.Itoa(100*(model.index+1) + serial + 1)
		number, _ := value.Number(digits[max(0, len(digits)-width):]) // They are digits.
		return number
	}
	return value.Text(label(model, serial, width))
}

// label is text such as B-CITY-2. Both ends vary, for jobs that read only one.
func label(t *attribute, serial, width int) string {
	const letters, digits = 26, 9
	first, last := string(rune('A'+(serial+t.index)%letters)), strconv.Itoa(serial%digits+1)
	if width == 1 {
		return first
	}
	middle := []rune("-" + strings.ToUpper(t.name()) + "-")
	return first + string(middle[:min(len(middle), width-2)]) + last
}

func (t *attribute) isText() bool {
	return !t.numeric && !t.timely && slices.ContainsFunc(t.cells, func(c *cell) bool { return c.Type.IsText() })
}
