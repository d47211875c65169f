package oracle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

// The ranks of Oracle's operators, from its SQL Language Reference, "Condition Precedence".
const (
	rankOr = iota
	rankAnd
	rankNot
	rankComparison
	rankSum
	rankProduct
	rankOperand
)

// spelled is an expression as text with only the parentheses that it needs, and with all of them.
type spelled struct {
	bare, full string
	rank       int
}

func (s spelled) within(rank int) string {
	if s.rank < rank {
		return "(" + s.bare + ")"
	}
	return s.bare
}

func infix(left spelled, operator string, right spelled, rank int) spelled {
	return spelled{left.within(rank) + operator + right.within(rank+1), "(" + left.full + operator + right.full + ")", rank}
}

func drawValue(t *rapid.T, depth int) spelled {
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "leaf") == 0 {
		leaf := rapid.SampledFrom([]string{"a", "t.key", "1", "'x'", "-b", "f(a)"}).Draw(t, "operand")
		return spelled{leaf, leaf, rankOperand}
	}
	ranks := map[string]int{" + ": rankSum, " - ": rankSum, " || ": rankSum, " * ": rankProduct, " / ": rankProduct}
	operator := rapid.SampledFrom([]string{" + ", " - ", " || ", " * ", " / "}).Draw(t, "operator")
	return infix(drawValue(t, depth-1), operator, drawValue(t, depth-1), ranks[operator])
}

func drawCondition(t *rapid.T, depth int) spelled {
	switch form := rapid.IntRange(0, min(3, 3*depth)).Draw(t, "form"); form {
	case 1:
		return infix(drawCondition(t, depth-1), " or ", drawCondition(t, depth-1), rankOr)
	case 2:
		return infix(drawCondition(t, depth-1), " and ", drawCondition(t, depth-1), rankAnd)
	case 3:
		inner := drawCondition(t, depth-1)
		return spelled{"not " + inner.within(rankNot), "(not " + inner.full + ")", rankNot}
	}
	operator := rapid.SampledFrom([]string{" = ", " <> ", " <= ", " like ", " not like ", " between 1 and "}).Draw(t, "test")
	return infix(drawValue(t, 3), operator, drawValue(t, 3), rankComparison)
}

func TestOperatorsKeepOraclesRanks(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		condition := drawCondition(t, 3)
		bare, _ := oracle.Host{}.Expr(condition.bare)
		full, _ := oracle.Host{}.Expr(condition.full)
		if _, refused := bare.(*program.Refused); refused || program.Format(bare) != program.Format(full) {
			t.Fatalf("%s was read as %s, and not as %s", condition.bare, program.Format(bare), program.Format(full))
		}
	})
}

// flow is generated PL/SQL together with its meaning. run returns how it ended: "", "return" or "raise".
type flow struct {
	text string
	run  func(inputs int, trace *[]string) string
}

const flowInputs = 4

func drawFlows(t *rapid.T, depth int, tables *int) flow {
	var parts []flow
	text := "null; "
	for range rapid.IntRange(0, 3).Draw(t, "length") {
		parts = append(parts, drawFlow(t, depth, tables))
		text += parts[len(parts)-1].text
	}
	return flow{text, func(inputs int, trace *[]string) string {
		for _, part := range parts {
			if ending := part.run(inputs, trace); ending != "" {
				return ending
			}
		}
		return ""
	}}
}

func drawFlow(t *rapid.T, depth int, tables *int) flow {
	switch form := rapid.IntRange(0, min(7, 3+4*depth)).Draw(t, "form"); form {
	case 0, 1:
		*tables++
		table := fmt.Sprint("t", *tables)
		return flow{"delete from " + table + "; ", func(_ int, trace *[]string) string {
			*trace = append(*trace, table)
			return ""
		}}
	case 2:
		return flow{"return; ", func(int, *[]string) string { return "return" }}
	case 3:
		return flow{"raise e; ", func(int, *[]string) string { return "raise" }}
	case 4:
		body, handler := drawFlows(t, depth-1, tables), drawFlows(t, depth-1, tables)
		return flow{"begin " + body.text + "if :never = 1 then raise e; end if; exception when e then " + handler.text + "null; end; ",
			func(inputs int, trace *[]string) string {
				if ending := body.run(inputs, trace); ending != "raise" {
					return ending
				}
				return handler.run(inputs, trace)
			}}
	}
	bit, then, otherwise := rapid.IntRange(0, flowInputs-1).Draw(t, "input"), drawFlows(t, depth-1, tables), drawFlows(t, depth-1, tables)
	return flow{fmt.Sprintf("if :%d = 1 then %selse %send if; ", bit, then.text, otherwise.text), func(inputs int, trace *[]string) string {
		if inputs>>bit&1 == 1 {
			return then.run(inputs, trace)
		}
		return otherwise.run(inputs, trace)
	}}
}

// follow runs steps whose conditions all compare a parameter or a flag with a number. It reports whether they aborted.
func follow(steps []program.Step, values map[string]string, trace *[]string) bool {
	for _, step := range steps {
		switch s := step.(type) {
		case *program.Delete:
			*trace = append(*trace, s.Table.Name)
		case *program.Assign:
			values[":"+s.Variable] = program.Format(s.Value)
		case *program.Abort:
			return true
		case *program.If:
			name, wanted, _ := strings.Cut(program.Format(s.Cond), " = ")
			taken := s.Else
			if values[name] == wanted {
				taken = s.Then
			}
			if follow(taken, values, trace) {
				return true
			}
		}
	}
	return false
}

func TestJumpsBecomeStructureWithTheSameMeaning(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		body := drawFlows(t, 3, new(int))
		steps := oracle.Read("a.sql", "begin "+body.text+"end;").Runs[0].Steps
		for inputs := range 1 << flowInputs {
			values := map[string]string{}
			for bit := range flowInputs {
				values[fmt.Sprintf("${%d}", bit)] = fmt.Sprint(inputs >> bit & 1)
			}
			var got, want []string
			fails, aborted := body.run(inputs, &want) == "raise", follow(steps, values, &got)
			// What a run has written before it fails does not count: a Hive load is all or nothing.
			if fails != aborted || !fails && !slices.Equal(got, want) {
				t.Fatalf("with inputs %04b, %s\nwrites %v (fails: %t), but was read as writing %v (aborts: %t)", inputs, body.text, want, fails, got, aborted)
			}
		}
	})
}

func TestDamagedScriptsAreReadWithoutPanic(t *testing.T) {
	var scripts []string
	for _, path := range caseFiles(t) {
		for _, c := range casesIn(t, path) {
			scripts = append(scripts, c.script)
		}
	}
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ", ";", " ; ", ".", " . ", "\n", " \n ")
	vocabulary := strings.Split(spaced.Replace(strings.Join(scripts, " ")), " ")
	proptest.Check(t, func(t *rapid.T) {
		words := strings.Split(spaced.Replace(rapid.SampledFrom(scripts).Draw(t, "script")), " ")
		for range rapid.IntRange(1, 3).Draw(t, "slips") {
			at := rapid.IntRange(0, len(words)-1).Draw(t, "at")
			words[at] = rapid.SampledFrom([]string{"", words[at] + " "}).Draw(t, "kept") + rapid.SampledFrom(vocabulary).Draw(t, "stray")
		}
		checkResolved(t, oracle.Read("a.sql", strings.Join(words, " ")))
	})
}
