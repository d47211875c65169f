package value

import (
	"errors"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/program"
)

const (
	microsPerSecond = int64(time.Second / time.Microsecond)
	microsPerDay    = 24 * 60 * 60 * microsPerSecond
	microDigits     = 6
	lastYear        = 9999
)

var errOutOfRange = errors.New("a date or an interval is out of range")

// At returns a time as a value of the given kind, cut to what that kind holds.
func At(kind Kind, t time.Time) Value {
	micros := t.UnixMicro()
	ofDay := (micros%microsPerDay + microsPerDay) % microsPerDay
	switch kind {
	case DateKind:
		micros -= ofDay % microsPerSecond
	case DayKind:
		micros -= ofDay
	case TimeKind:
		micros = ofDay
	}
	return Value{kind: kind, n: micros}
}

// Checked is At for a computed time, which may lie outside the calendar.
func Checked(kind Kind, t time.Time) (Value, error) {
	if year := t.Year(); year < 1 || year > lastYear {
		return Null, errOutOfRange
	}
	return At(kind, t), nil
}

// Time returns the time of a temporal value.
func (v Value) Time() time.Time { return time.UnixMicro(v.n).UTC() }

// Duration returns the length of an interval, in microseconds or months.
func (v Value) Duration() int64 { return v.n }

// implicitLayouts are the spellings that convert to a time with no mask. The session's real format is not known.
var implicitLayouts = []string{time.DateTime, time.DateOnly, "20060102", "2-Jan-2006", "2-Jan-06", "20060102150405", "2006/01/02", "02.01.2006"}

// AsTime converts a value to a point in time.
func (v Value) AsTime() (Value, error) {
	switch {
	case v.IsNull() || v.IsTemporal():
		return v, nil
	case v.kind == OpaqueKind:
		const days = 10_000
		return Value{kind: DateKind, n: v.n % days * microsPerDay}, nil
	case v.IsText():
		for _, layout := range implicitLayouts {
			if t, err := time.Parse(layout, strings.TrimSpace(v.s)); err == nil && t.Nanosecond() == 0 {
				return At(DateKind, t), nil
			} else if err == nil {
				return At(TimestampKind, t), nil
			}
		}
	}
	return Null, notA(v, "a date")
}

// Interval returns an amount of a unit of time.
func Interval(amount Value, unit program.Unit) (Value, error) {
	one := [...]Value{
		program.Second: {kind: DayIntervalKind, n: microsPerSecond},
		program.Minute: {kind: DayIntervalKind, n: 60 * microsPerSecond},
		program.Hour:   {kind: DayIntervalKind, n: 60 * 60 * microsPerSecond},
		program.Day:    {kind: DayIntervalKind, n: microsPerDay},
		program.Month:  {kind: MonthIntervalKind, n: 1},
		program.Year:   {kind: MonthIntervalKind, n: 12},
	}[unit]
	return Multiply(one, amount)
}

func (v Value) moved(by Value) (Value, error) {
	switch by.kind {
	case DayIntervalKind:
		return Checked(v.kind, time.UnixMicro(v.n+by.n).UTC())
	case MonthIntervalKind:
		t := v.Time().AddDate(0, int(by.n), 0)
		if t.Day() != v.Time().Day() {
			return Null, errors.New("the month has no such day")
		}
		return Checked(v.kind, t)
	}
	// Oracle adds days to a DATE only, and rounds to the second.
	seconds, err := Multiply(by, Int(microsPerDay/microsPerSecond))
	if err == nil {
		seconds, err = Round(seconds, 0, apd.RoundHalfUp)
	}
	if err != nil {
		return Null, err
	}
	if v.kind == TimestampKind {
		v.kind = DateKind
	}
	if seconds.s != "" {
		return Null, errOutOfRange
	}
	return Checked(v.kind, time.Unix(v.Time().Unix()+seconds.n, 0).UTC())
}
