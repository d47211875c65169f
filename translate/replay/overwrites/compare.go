package overwrites

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/steps"
)

// comparer compares tables. Which new row gets which generated number is free, so a new number is known only by the
// rows in which it stands.
type comparer struct {
	tables []*program.Table
	// generated says how generated numbers reach each column of each table, if they do.
	generated map[program.TableName][]steps.Passage
}

func compareNames(a, b program.TableName) int {
	return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
}

func newComparer(compared []*program.Table, flow *steps.Flow) *comparer {
	c := &comparer{tables: compared, generated: map[program.TableName][]steps.Passage{}}
	for _, def := range compared {
		passages := make([]steps.Passage, len(def.Columns))
		for i, column := range def.Columns {
			for _, how := range flow.Sources(steps.Column{Table: def.Name, Name: column.Name, Type: column.Type}) {
				if passages[i] != steps.Computed {
					passages[i] = how
				}
			}
		}
		c.generated[def.Name] = passages
	}
	return c
}

func spell(v value.Value) string {
	if v.Kind() == value.CharKind {
		v = value.Text(strings.TrimRight(v.Text(), " "))
	}
	return v.String()
}

// spelled is the compared tables as sorted rows of text, with new generated numbers as #1, #2 and so on.
type spelled map[program.TableName][][]string

func (c *comparer) spelled(n *night, after tables) spelled {
	old := map[string]bool{}
	for _, def := range c.tables {
		for _, row := range n.tables[def.Name] {
			for i, how := range c.generated[def.Name] {
				if how == steps.Copied {
					old[row[i].Key()] = true
				}
			}
		}
	}
	type cell struct {
		row []string
		at  int
	}
	result, cells, places := spelled{}, map[string][]cell{}, map[string][]string{}
	for _, def := range c.tables {
		for _, row := range after[def.Name] {
			texts, isNew := c.spellRow(def.Name, row, old)
			for _, i := range isNew {
				key := row[i].Key()
				cells[key] = append(cells[key], cell{texts, i})
				places[key] = append(places[key], def.Name.String()+"\x00"+strconv.Itoa(i)+"\x00"+strings.Join(texts, "\x00"))
			}
			result[def.Name] = append(result[def.Name], texts)
		}
	}
	marks := map[string]string{}
	var all []string
	for key, list := range places {
		slices.Sort(list)
		marks[key] = strings.Join(list, "\x01")
		all = append(all, marks[key])
	}
	slices.Sort(all)
	for key, list := range cells {
		at, _ := slices.BinarySearch(all, marks[key])
		for _, cell := range list {
			cell.row[cell.at] = "#" + strconv.Itoa(at+1)
		}
	}
	for _, rows := range result {
		slices.SortFunc(rows, slices.Compare)
	}
	return result
}

// isMadeUp reports whether a value is a number below all that sequences give.
func isMadeUp(v value.Value) bool {
	n, err := v.AsInt()
	return err == nil && n >= -1 && n < firstNumber
}

// spellRow also returns the positions of the new generated numbers.
func (c *comparer) spellRow(name program.TableName, row interp.Row, old map[string]bool) (texts []string, isNew []int) {
	texts = make([]string, len(row))
	for i, v := range row {
		switch how := c.generated[name][i]; {
		case how == 0 || v.IsNull() || how == steps.Copied && (old[v.Key()] || isMadeUp(v)):
			texts[i] = spell(v)
		case how == steps.Copied:
			texts[i], isNew = "#", append(isNew, i)
		default:
			texts[i] = "#"
		}
	}
	return texts, isNew
}

// firstDifference returns the first table that differs between two ends of a night, or nil.
func (c *comparer) firstDifference(n *night, a, b tables) *program.Table {
	x, y := c.spelled(n, a), c.spelled(n, b)
	var first *program.Table
	for _, def := range slices.Backward(c.tables) {
		if slices.EqualFunc(x[def.Name], y[def.Name], slices.Equal) {
			continue
		}
		// A difference in one table renumbers the marks in others, so one that differs without them goes first.
		if first == nil || !slices.EqualFunc(unmarked(x[def.Name]), unmarked(y[def.Name]), slices.Equal) {
			first = def
		}
	}
	return first
}

func unmarked(rows [][]string) [][]string {
	plain := make([][]string, len(rows))
	for i, row := range rows {
		plain[i] = slices.Clone(row)
		for j, text := range row {
			if strings.HasPrefix(text, "#") {
				plain[i][j] = "#"
			}
		}
	}
	slices.SortFunc(plain, slices.Compare)
	return plain
}
