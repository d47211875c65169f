package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/program"
)

func rows(d *program.Diagram, lit ...string) []string {
	text, _ := Draw(d, lit)
	lines := make([]string, len(text))
	for i, line := range text {
		lines[i] = line.String()
	}
	return lines
}

func TestALookupIsDrawn(t *testing.T) {
	d := &program.Diagram{
		Stages: []program.DiagramStage{{Name: "客户", Kind: "File"}, {Name: "dim", Kind: "Oracle", Detail: "DIM"}, {Name: "match_rows", Kind: "Lookup"}},
		Links:  []program.DiagramLink{{Name: "in", From: "客户", To: "match_rows"}, {Name: "ref", From: "dim", To: "match_rows", Reference: true}},
	}
	const want = `
┌─File─┐  ┌─Oracle─┐
│ 客户 │  │ dim    │
└───┬──┘  │ DIM    │
    │     └────┬───┘
    │     ╭╌╌╌╌╯
    ▼ in  ▼ ref
  ┏━Lookup━━━━━┓
  ┃ match_rows ┃
  ┗━━━━━━━━━━━━┛`
	if got := "\n" + strings.Join(rows(d, "match_rows"), "\n"); got != want {
		t.Errorf("got %s", got)
	}
}

// follow traces a link from its port on a box's lower edge, and returns the cell below its arrow.
func follow(grid [][]rune, x, y int) (endX, endY int, ok bool) {
	at := func() rune {
		if y >= len(grid) || x < 0 || x >= len(grid[y]) {
			return ' '
		}
		return grid[y][x]
	}
	for y++; at() != '▼'; y++ {
		if step, turns := map[rune]int{'╰': 1, '╯': -1}[at()]; turns {
			for x += step; at() == '─' || at() == '│'; {
				x += step
			}
			if at() != map[int]rune{1: '╮', -1: '╭'}[step] {
				return x, y, false
			}
		} else if at() != '│' {
			return x, y, false
		}
	}
	return x, y + 1, true
}

// boxAt returns the name in the box that has a cell of its middle row.
func boxAt(row []rune, x int) string {
	for row[x] != '│' {
		x--
	}
	return strings.Fields(string(row[x+1:]))[0]
}

func TestEveryLinkCanBeFollowedInTheDrawing(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		d, count := &program.Diagram{}, rapid.IntRange(1, 14).Draw(t, "stages")
		for i := range count {
			d.Stages = append(d.Stages, program.DiagramStage{Name: fmt.Sprint("s", i)})
		}
		var want, got []string
		for range rapid.IntRange(0, 20).Draw(t, "links") {
			from, to := rapid.SampledFrom(d.Stages).Draw(t, "from").Name, rapid.SampledFrom(d.Stages).Draw(t, "to").Name
			d.Links, want = append(d.Links, program.DiagramLink{From: from, To: to}), append(want, from+">"+to)
		}
		var grid [][]rune
		lines := rows(d)
		for _, line := range lines {
			if words := strings.Fields(line); strings.HasPrefix(line, "↺") {
				got = append(got, words[3]+">"+words[6])
			}
			grid = append(grid, []rune(line))
		}
		for y, row := range grid {
			for x, cell := range row {
				if cell != '┬' {
					continue
				}
				endX, endY, ok := follow(grid, x, y)
				if !ok {
					t.Fatalf("the link from %d,%d breaks at %d,%d:\n%s", x, y, endX, endY, strings.Join(lines, "\n"))
				}
				got = append(got, boxAt(grid[y-1], x)+">"+boxAt(grid[endY+1], endX))
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("drew %v, want %v:\n%s", got, want, strings.Join(lines, "\n"))
		}
	})
}
