package jobtest

import (
	"fmt"
	"slices"
	"strings"
)

// insertUnmatched opens a row for each source row whose key has no current one.
func (l *load) insertUnmatched() string {
	values, lookup := l.opening("s.%[2]s", "s"), ""
	if l.Twist == LateLookup && l.chance() {
		values = strings.Replace(values, l.inserted("s.%[2]s"), strings.Replace(spell(l.attributes(), "s.%[2]s", ", "),
			"s."+l.carried[0].source, "nvl(z.label, '"+Marker+"')", 1), 1)
		lookup = fmt.Sprintf(" left join %s z on z.code = s.%s and z.grade = 1", l.lookup, l.carried[0].source)
	}
	head := fmt.Sprintf("%s\nselect %s from %s s%s", l.into(), values, l.rows(), lookup)
	extra := l.insertTwist()
	switch l.random.IntN(3) {
	case 0:
		return fmt.Sprintf("%s\n left join %s h on %s and %s\n where h.%s is null%s;\n", head, l.Target, l.matching("h", "s"), l.current("h"), l.keys[0].name, extra)
	case 1:
		return fmt.Sprintf("%s\n where (%s) not in (select %s from %s h where %s)%s;\n",
			head, spell(l.keys, "s.%[2]s", ", "), spell(l.keys, "h.%[1]s", ", "), l.Target, l.current("h"), extra)
	}
	return fmt.Sprintf("%s\n where not exists (select 1 from %s h where %s and %s)%s;\n", head, l.Target, l.matching("h", "s"), l.current("h"), extra)
}

// endFrom is the end of a closed row in an UPDATE, which has to look it up if the source gives it.
func (l *load) endFrom(relation, match string) string {
	if l.start != startsInSource {
		return l.endSQL("")
	}
	return fmt.Sprintf("(select %s from %s s where %s)", l.endSQL("s"), relation, match)
}

func (l *load) updateInsert() string {
	changed := fmt.Sprintf("exists (select 1 from %s s where %s and %s)", l.rows(), l.matching("h", "s"), l.differs())
	if l.chance() {
		changed = fmt.Sprintf("(%s) in (select %s from %s s join %s c on %s where %s and %s)", spell(l.keys, "h.%[1]s", ", "),
			spell(l.keys, "s.%[2]s", ", "), l.rows(), l.Target, l.matching("c", "s"), l.current("c"), l.differing("c.%[1]s", "s.%[2]s"))
	}
	return fmt.Sprintf("update %s h set %s\n where %s and %s%s;\n", l.Target, l.closing(l.endFrom(l.rows(), l.matching("h", "s"))),
		l.current("h"), changed, l.closeTwist()) + l.insertUnmatched()
}

func (l *load) mergeInsert() string {
	return fmt.Sprintf("merge into %s h using %s s on (%s)\nwhen matched then update set %s\n where %s and %s%s%s;\n",
		l.Target, l.rows(), l.matching("h", "s"), l.closing(l.endSQL("s")), l.current("h"), l.differs(), l.closeTwist(),
		only(l.chance(), fmt.Sprintf("\nwhen not matched then insert (%s) values (%s)", l.targetColumns(), l.opening("s.%[2]s", "s"))),
	) + l.insertUnmatched()
}

// joined is the source beside the current rows.
func (l *load) joined(kind string) string {
	return fmt.Sprintf("%s s %s %s h on %s and %s", l.rows(), kind, l.Target, l.matching("h", "s"), l.current("h"))
}

func (l *load) newOrChanged() string {
	return fmt.Sprintf("(h.%s is null or %s)%s", l.keys[0].name, l.differs(), l.insertTwist())
}

func (l *load) emptyWork() string {
	return pick(l, "truncate table ", "delete from ") + l.work + ";\n"
}

func (l *load) stagedDelta() string {
	columns := list(list(names(l.attributes())...), l.From, l.To, l.Flag)
	return l.emptyWork() + fmt.Sprintf(`insert into %s (%s)
select %s from %s where %s
union all
select %s from %s where %s%s;
merge into %s h using %[1]s w on (%[11]s and h.%[12]s = w.%[12]s)
when matched then update set %[13]s
when not matched then insert (%[14]s) values (%[15]s);
`, l.work, columns,
		list(l.inserted("s.%[2]s"), l.startSQL("s"), l.openEndSQL(), l.live), l.joined("left join"), l.newOrChanged(),
		list(spell(l.attributes(), "h.%[1]s", ", "), "h."+l.From, l.endSQL("s"), l.dead), l.joined("join"), l.differs(), l.closeTwist(),
		l.Target, spell(l.keys, "h.%[1]s = w.%[1]s", " and "), l.From,
		list("h."+l.To+" = w."+l.To, only(l.Flag != "", "h."+l.Flag+" = w."+l.Flag)),
		l.targetColumns(), list(l.nextValue(), spell(l.attributes(), "w.%[1]s", ", "), "w."+l.From, "w."+l.To, only(l.Flag != "", "w."+l.Flag)))
}

func (l *load) doubledMerge() string {
	identity := "h.rowid"
	if l.SurrogateKey != "" {
		identity = "h." + l.SurrogateKey
	}
	return fmt.Sprintf(`merge into %s h using (
  select %s as hit, s.* from %s where %s%s
  union all
  select null, s.* from %s where %s
) x on (%[2]s = x.hit)
when matched then update set %[8]s
when not matched then insert (%[9]s) values (%[10]s);
`, l.Target, identity, l.joined("join"), l.differs(), l.closeTwist(), l.joined("left join"), l.newOrChanged(),
		l.closing(l.endSQL("x")), l.targetColumns(), l.opening("x.%[2]s", "x"))
}

func (l *load) minus() string {
	compared := slices.Concat(l.keys, l.tracked)
	return l.emptyWork() + fmt.Sprintf(`insert into %s (%s)
select %s from %s s minus select %s from %s h where %s;
update %[6]s h set %[8]s where %[7]s and (%[9]s) in (select %[10]s from %[1]s)%[11]s;
%[12]s select %[13]s from %[4]s s join %[1]s w on %[14]s%[15]s;
`, l.work, list(names(compared)...), spell(compared, "s.%[2]s", ", "), l.rows(), spell(compared, "h.%[1]s", ", "), l.Target, l.current("h"),
		l.closing(l.endFrom(l.rows(), l.matching("h", "s"))), spell(l.keys, "h.%[1]s", ", "), list(l.Keys...), l.closeTwist(),
		l.into(), l.opening("s.%[2]s", "s"), l.matching("w", "s"), l.insertTwist())
}

func (l *load) insertClose() string {
	newer := fmt.Sprintf("%s and n.%s > h.%[2]s and %s", spell(l.keys, "n.%[1]s = h.%[1]s", " and "), l.From, l.current("n"))
	return fmt.Sprintf("%s\nselect %s from %s where %s;\nupdate %s h set %s\n where %s and exists (select 1 from %[5]s n where %[8]s)%[9]s;\n",
		l.into(), l.opening("s.%[2]s", "s"), l.joined("left join"), l.newOrChanged(),
		l.Target, l.closing(l.endFrom(l.rows(), l.matching("h", "s"))), l.current("h"), newer, l.closeTwist())
}

// block wraps PL/SQL as an anonymous block or as a procedure that the script calls.
func (l *load) block(declarations, body string) string {
	if l.chance() {
		return fmt.Sprintf("declare\n%sbegin\n%send;\n/\n", declarations, body)
	}
	return fmt.Sprintf("create or replace procedure %s is\n%sbegin\n%send;\n/\nexec %[1]s;\n", l.name(), declarations, body)
}

func (l *load) closeRecord() string {
	return fmt.Sprintf("update %s h set %s where %s and %s%s;", l.Target, l.closing(l.endSQL("r")), l.matching("h", "r"), l.current("h"), l.closeTwist())
}

func (l *load) insertRecord() string {
	insert := fmt.Sprintf("%s values (%s);", l.into(), l.opening("r.%[2]s", "r"))
	if l.Twist == FilteredInsert {
		return fmt.Sprintf("if r.%s <> '%s' then %s end if;", l.carried[0].source, Marker, insert)
	}
	return insert
}

func (l *load) cursorLoop() string {
	return l.block(fmt.Sprintf("  cursor c is select s.*, h.%s as found from %s where h.%[1]s is null or %[3]s;\n", l.keys[0].name, l.joined("left join"), l.differs()),
		fmt.Sprintf("  for r in c loop\n    if r.found is not null then\n      %s\n    end if;\n    %s\n  end loop;\n", l.closeRecord(), l.insertRecord()))
}

func (l *load) probingLoop() string {
	probe := fmt.Sprintf("from %s h where %s and %s", l.Target, l.matching("h", "r"), l.current("h"))
	return l.block("  known number;\n  changed number;\n", fmt.Sprintf(`  for r in (select * from %s) loop
    select count(*) into known %s;
    select count(*) into changed %[2]s and %[3]s;
    if known = 0 then
      %[4]s
    elsif changed > 0 then
      %[5]s
      %[4]s
    end if;
  end loop;
`, l.rows(), probe, l.differing("h.%[1]s", "r.%[2]s"), l.insertRecord(), l.closeRecord()))
}
