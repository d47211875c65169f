package builtin

import (
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
	"scd2hive/translate/replay/value"
)

// The Transformer's default formats of a decimal.
const (
	dateDigits      = "%yyyy%mm%dd"
	timestampDigits = dateDigits + "%hh%nn%ss"
)

var transformerDates = map[string]definition{
	"stringtodate":      parsing(value.DayKind, datemask.StageDate),
	"stringtotimestamp": parsing(value.TimestampKind, datemask.StageTimestamp),
	"stringtotime":      parsing(value.TimeKind, datemask.StageTime),
	"datetostring":      formatting(datemask.StageDate),
	"timestamptostring": formatting(datemask.StageTimestamp),
	"timetostring":      formatting(datemask.StageTime),
	"timestamptodate":   func(c *call) value.Value { return value.At(value.DayKind, c.time(0)) },
	"timestamptotime":   func(c *call) value.Value { return value.At(value.TimeKind, c.time(0)) },
	"yearfromdate":      counting(func(c *call) int { return c.time(0).Year() }),
	"monthfromdate":     counting(func(c *call) int { return int(c.time(0).Month()) }),
	"monthdayfromdate":  counting(func(c *call) int { return c.time(0).Day() }),
	"yeardayfromdate":   counting(func(c *call) int { return c.time(0).YearDay() }),
	"dayssincefromdate": counting(func(c *call) int {
		return int((c.time(0).Truncate(day).Unix() - c.time(1).Truncate(day).Unix()) / int64(day/time.Second))
	}),
	"datefromdayssince": func(c *call) value.Value {
		return c.at(value.DayKind, c.timeOr(1, time.Unix(0, 0).UTC()).AddDate(0, 0, c.int(0)))
	},
	"dateoffsetbydays": func(c *call) value.Value { return c.at(value.DayKind, c.time(0).AddDate(0, 0, c.int(1))) },
	"datefromcomponents": func(c *call) value.Value {
		return c.at(value.DayKind, time.Date(c.int(0), time.Month(c.int(1)), c.int(2), 0, 0, 0, 0, time.UTC))
	},
	"dateoffsetbycomponents":      offsetByComponents(value.DayKind),
	"timestampoffsetbycomponents": offsetByComponents(value.TimestampKind),
	"timestampoffsetbyseconds":    func(c *call) value.Value { return c.plusSeconds(0, 1) },
	"timestampfromsecondssince":   func(c *call) value.Value { return c.plusSeconds(1, 0) },
	"timestampfromdatetime": func(c *call) value.Value {
		ofDay := c.check(c.args[1].As(program.Type{Kind: program.TimeType})).Time()
		return value.At(value.TimestampKind, c.time(0).Truncate(day).Add(ofDay.Sub(ofDay.Truncate(day))))
	},
	"datetodecimal":      toDecimal(dateDigits),
	"timestamptodecimal": toDecimal(timestampDigits),
	"decimaltodate":      fromDecimal(value.DayKind, dateDigits),
	"decimaltotimestamp": fromDecimal(value.TimestampKind, timestampDigits),
	"timestampfromtimet": func(c *call) value.Value { return c.at(value.TimestampKind, time.Unix(int64(c.int(0)), 0).UTC()) },
	"timetfromtimestamp": counting(func(c *call) int { return int(c.time(0).Unix()) }),
	"daysinyear": counting(func(c *call) int {
		return time.Date(c.time(0).Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay()
	}),
	"midnightsecondsfromtime": counting(func(c *call) int { return int(c.time(0).Sub(c.time(0).Truncate(day)) / time.Second) }),
	"juliandayfromdate":       counting(func(c *call) int { return number(datemask.Julian, c.time(0)) }),
	"datefromjulianday": func(c *call) value.Value {
		return c.at(value.DayKind, time.Unix(0, 0).UTC().AddDate(0, 0, c.int(0)-julianEpoch))
	},
	"weekdayfromdate": counting(weekday),
	"daysinmonth":     counting(func(c *call) int { return lastDay(c.time(0)).Day() }),
	"hoursfromtime":   counting(func(c *call) int { return c.time(0).Hour() }),
	"minutesfromtime": counting(func(c *call) int { return c.time(0).Minute() }),
	"secondsfromtime": counting(func(c *call) int { return c.time(0).Second() }),
	"secondssincefromtimestamp": func(c *call) value.Value {
		return c.check(value.Divide(value.Int(c.time(0).UnixMicro()-c.time(1).UnixMicro()), value.Int(time.Second.Microseconds())))
	},
}

// weekday counts the days since the one that starts the week.
func weekday(c *call) int {
	first := strings.ToLower(c.textOr(1, "sunday"))
	for days := range 7 {
		if strings.HasPrefix(first, strings.ToLower(c.time(0).AddDate(0, 0, -days).Format("Mon"))) {
			return days
		}
	}
	c.fail(errUnknown)
	return 0
}

func parsing(kind value.Kind, format string) definition {
	return func(c *call) value.Value {
		if !c.args[0].IsText() && c.args[0].Kind() != value.NumberKind {
			return value.At(kind, c.time(0))
		}
		t, err := c.maskOf(c.textOr(1, format), program.DataStage).parse(c.text(0), c.now())
		return c.check(value.At(kind, t), err)
	}
}

func formatting(format string) definition {
	return func(c *call) value.Value {
		return c.formatted(c.maskOf(c.textOr(1, format), program.DataStage))
	}
}

func toDecimal(format string) definition {
	return func(c *call) value.Value { return c.check(formatting(format)(c).AsNumber()) }
}

func fromDecimal(kind value.Kind, format string) definition {
	return func(c *call) value.Value {
		layout, digits := c.textOr(1, format), c.number(0).Plain()
		zeros := strings.Repeat("0", max(len(layout)-strings.Count(layout, "%")-len(digits), 0))
		c.args = []value.Value{value.Text(zeros + digits), value.Text(layout)}
		return parsing(kind, format)(c)
	}
}

func offsetByComponents(kind value.Kind) definition {
	return func(c *call) value.Value {
		t := c.time(0)
		first := t.AddDate(c.int(1), c.int(2), 1-t.Day())
		t = first.AddDate(0, 0, min(t.Day(), lastDay(first).Day())-1+c.int(3))
		return c.at(kind, t.Add(time.Duration(c.int(4)*3600+c.int(5)*60+c.int(6))*time.Second))
	}
}

func (c *call) plusSeconds(base, seconds int) value.Value {
	return c.check(value.Add(value.At(value.TimestampKind, c.time(base)), c.check(value.Interval(c.args[seconds], program.Second))))
}
