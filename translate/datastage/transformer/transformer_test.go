package transformer

import (
	"strings"
	"testing"

	"scd2hive/translate/program"
)

func testScope() Scope {
	types := map[string]program.Type{
		"s": {Kind: program.TextType}, "t": {Kind: program.TextType}, "n": {Kind: program.NumberType, Precision: 10},
		"m": {Kind: program.NumberType, Precision: 9, Scale: 2}, "d": {Kind: program.DayType}, "ts": {Kind: program.TimestampType},
	}
	return Scope{
		Sequence: "keys",
		Resolve: func(name string) program.Expr {
			name = strings.TrimPrefix(strings.ToLower(name), "in.")
			if t, ok := types[name]; ok {
				return &program.Column{Name: name, Type: t}
			}
			return nil
		},
		Substitute: func(text string) program.Expr {
			if strings.HasPrefix(text, "#") {
				return &program.Param{Name: strings.Trim(text, "#")}
			}
			return program.Text(text)
		},
	}
}

func check(t *testing.T, parse func(string, Scope) (Parsed, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		parsed, err := parse(text, testScope())
		got := program.Format(parsed.Expr)
		if err != nil {
			got = "error: " + err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

var valueCases = map[string]string{
	`TRIM (in.S)[1,2] : "it's" : 'x'`: `Substring(Trim(s), 1, 2) : 'it''sx'`,
	`in.s[2]`:                         `Right(s, 2)`,
	`in.s : in.n + 1`:                 `s : cast(n + 1 as varchar)`,
	`-in.n ** 2 * 3`:                  `-(Pwr(n, 2)) * 3`,
	`in.s + "007"`:                    `cast(s as number) + 7`,
	"If in.n = 1 Then 'a'\nelse IF n Then s Else t": `case when n = 1 then 'a' when n <> 0 then s else t end`,
	`in.s # in.t`:                `case when s <> t then 1 else 0 end`,
	`SetNull()`:                  `null`,
	`Compare(s, t) <> 0`:         `case when s <> t then 1 else 0 end`,
	`NextSurrogateKey()`:         `keys.nextval`,
	`KeyMgtGetNextValue("Cust")`: `cust.nextval`,
	`MyRoutine(in.s)`:            `Myroutine(s)`,
	`DateFromJulianDay(JulianDayFromDate(d) - 1)`:                                   `Datefromdayssince(-1, d)`,
	`Oconv(Substrings(UstringToString(s), 1, 2), "MCU")`:                            `Upcase(Substring(s, 1, 2))`,
	`Iconv("12/31/9999", "D4/")`:                                                    `date '9999-12-31'`,
	`StringToTimestamp(d : " 23:59:59")`:                                            `Timestampoffsetbyseconds(cast(d as timestamp), 86399)`,
	`DateFromComponents(9999, 12, 31)`:                                              `date '9999-12-31'`,
	`TimestampFromDateTime("9999-12-31", "23:59:59")`:                               `timestamp '9999-12-31 23:59:59'`,
	`DateFromDaysSince(-1, CurrentDate())`:                                          `Datefromdayssince(-1, today)`,
	`StringToDate("31/12/9999", "%dd/%mm/%yyyy")`:                                   `date '9999-12-31'`,
	`StringToDate("9999-13-31")`:                                                    `Stringtodate('9999-13-31')`,
	`StringToTimestamp(DSJobStartTimestamp)`:                                        `systimestamp`,
	`StringToTimestamp("2999-12-31 23:59:59.5", "%yyyy-%mm-%dd %hh:%nn:%ss.6")`:     `timestamp '2999-12-31 23:59:59.5'`,
	`StringToTimestamp(Oconv(Date(), "D-YMD[4,2,2]") : " " : Oconv(Time(), "MTS"))`: `systimestamp`,
	`Oconv(Date() - 1, "D-YMD[4,2,2]")`:                                             `cast(Datefromdayssince(-1, today) as varchar)`,
	`(@INROWNUM - 1) * @NUMPARTITIONS + @PARTITIONNUM + 1`:                          `rownum`,
	`in.n + @PARTITIONNUM + (@NUMPARTITIONS * (@INROWNUM-1)) + 1`:                   `n + rownum`,
	`StringToDate("1/1/2099", "%m/%d/%yyyy")`:                                       `date '2099-01-01'`,
	`DecimalToTimestamp(99991231235959)`:                                            `timestamp '9999-12-31 23:59:59'`,
	`DecimalToDate(31129999, "%dd%mm%yyyy")`:                                        `date '9999-12-31'`,
	`StringToDate(DSJobStartTimestamp[1,10])`:                                       `today`,
	`DSJobStartTimestamp[2,10]`:                                                     `Substring(cast(systimestamp as varchar), 2, 10)`,
	`TimestampFromSecondsSince(-1, CurrentTimestamp())`:                             `Timestampoffsetbyseconds(systimestamp, -1)`,
	`Oconv(d, "D4.DMY[2,2,4]")`:                                                     `Datetostring(d, '%dd.%mm.%yyyy')`,
	`TIMESTAMP(TAG.TO.DATE(s))`:                                                     `cast(Stringtodate(s) as timestamp)`,
	`DATE.TAG(TIMESTAMP.TO.DATE(DateCurrentDateTime("")))`:                          `cast(today as varchar)`,
	`If in.n Then 1`: `error: expected "else" but found the end`,
	`'open`:          `error: a ' is never closed`,
	`in.s in.t`:      `error: unexpected "in.t"`,
	`other.s`:        `error: other.s is not a known column, variable or parameter`,
}

func TestValues(t *testing.T) { check(t, Value, valueCases) }

func TestConditions(t *testing.T) {
	check(t, Condition, map[string]string{
		`IsNotNull(in.s) And Not(in.n)`:               `not (s is null) and not (n <> 0)`,
		`n = 1 Or n = 2 And s = t`:                    `(n = 1 or n = 2) and s = t`,
		`d = '9999-12-31'`:                            `d = date '9999-12-31'`,
		`ts >= '9999-12-31'`:                          `ts >= timestamp '9999-12-31 00:00:00'`,
		`n = ""`:                                      `n is null`,
		`NullToEmpty(n) = ""`:                         `n is null`,
		`Len(Trim(NullToValue(d, ""))) > 0`:           `not (d is null)`,
		`NullToEmpty(s) = ""`:                         `Nulltoempty(s) = ''`,
		`n EQ "3"`:                                    `n = 3`,
		`(If s <> t Then 'Y' Else 'N') = 'Y'`:         `s <> t`,
		`(If s <> t Then 'Y' Else 'N') = 'N'`:         `lnnvl(s <> t)`,
		`Not(If s = t Then @TRUE Else @FALSE)`:        `lnnvl(s = t)`,
		`Not((If s = t Then 1 Else 0) = 1 And n = 1)`: `not (case when s = t then 1 else 0 end = 1 and n = 1)`,
		`@TRUE`: `true`,
	})
}

func TestFilterClauses(t *testing.T) {
	check(t, Where, map[string]string{
		`n between 1 and #high# and s is not null`: `n >= 1 and n <= ${high} and not (s is null)`,
		`not s like "A%" or t = '#p#'`:             `lnnvl(s like 'A%') or t = ${p}`,
		`s like 'A.*'`:                             `error: the pattern "A.*" may be a regular expression`,
		`s is 3`:                                   `error: unexpected "3"`,
	})
}

func TestAndAfterOrIsReported(t *testing.T) {
	for text, want := range map[string]bool{"n Or n And n": true, "n And n Or n": false, "n Or (n And n)": false} {
		if parsed, err := Condition(text, testScope()); err != nil || parsed.MixesAndOr != want {
			t.Errorf("%s: got %v, %v", text, parsed.MixesAndOr, err)
		}
	}
}

func TestConversionToAColumn(t *testing.T) {
	day, whole := program.Type{Kind: program.DayType}, program.Type{Kind: program.NumberType, Precision: 10}
	for _, c := range []struct {
		text    string
		to      program.Type
		formats Formats
		want    string
	}{
		{`If n Then '9999-12-31' Else DSJobStartDate`, day, Formats{}, `case when n <> 0 then date '9999-12-31' else today end`},
		{`'31/12/9999'`, day, Formats{}, `date '9999-12-31'`},
		{`'01/02/2020'`, day, Formats{}, `Stringtodate('01/02/2020')`},
		{`CurrentTimestamp()`, day, Formats{}, `today`},
		{`ts`, day, Formats{}, `cast(ts as day)`},
		{`s`, day, Formats{Date: "%dd.%mm.%yyyy"}, `Stringtodate(s, '%dd.%mm.%yyyy')`},
		{`'1'`, whole, Formats{}, `1`},
		{`n + 1`, whole, Formats{}, `n + 1`},
		{`m + 1`, whole, Formats{}, `cast(m + 1 as number(10))`},
		{`1`, program.Type{Kind: program.CharType, Precision: 1}, Formats{}, `'1'`},
	} {
		parsed, err := Value(c.text, testScope())
		if got := program.Format(c.formats.Convert(parsed.Expr, c.to)); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

func TestModify(t *testing.T) {
	m, err := Modify([]string{
		"KEEP a, b; drop c", `A:string[max=5] = handle_null(S, ';')`, "B = date_from_ustring[%yyyy%mm%dd](T)", "C=N", "E=substring[0,2](S)",
		`F = string_trim[" "](S); G = string_trim['0', begin, begin](T)`,
	}, testScope())
	got := append(m.Keep, m.Drop...)
	for _, change := range m.Changes {
		got = append(got, change.Name+"<"+change.Source+" "+program.Format(change.Value))
	}
	want := "a|b|c|A<S Nulltovalue(s, ';')|B<T Stringtodate(t, '%yyyy%mm%dd')|C<N n|E<S Substring(s, 1, 2)" +
		"|F<S Trim(s, ' ', 'T')|G<T Trim(t, '0', 'L')"
	if err != nil || strings.Join(got, "|") != want {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Modify([]string{"A = lookup_string_from_int16[t](N)"}, testScope()); err == nil {
		t.Error("an unknown conversion was accepted")
	}
}

func TestNestingIsLimitedButElseIfIsNot(t *testing.T) {
	for _, opening := range []string{"(", "-", "Not ", "If 1 Then ", "Trim(", "2 ** -"} {
		if _, err := Value(strings.Repeat(opening, 10*MaxDepth), testScope()); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%s: %v", opening, err)
		}
	}
	if _, err := Value(strings.Repeat("If n = 1 Then 2 Else ", 10*MaxDepth)+"3", testScope()); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range valueCases {
		f.Add(text)
	}
	f.Add("A:int32 = handle_null(n, 0); keep A")
	f.Add("s not like '#p#' and n between 1 and 2")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string, Scope) (Parsed, error){Value, Condition, Where} {
			if parsed, err := parse(text, testScope()); err == nil && program.Format(parsed.Expr) == "" {
				t.Errorf("%q parsed to nothing", text)
			}
		}
		_, _ = Modify([]string{text}, testScope())
	})
}
