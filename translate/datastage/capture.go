package datastage

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// change is what Change Capture finds for a key. Its value is that stage's default code.
type change int

const (
	copied change = iota
	inserted
	deleted
	edited
)

func (c change) String() string { return [...]string{"Copy", "Insert", "Delete", "Edit"}[c] }

func (n node) keeps(c change) bool {
	keep, drop := "keep"+c.String(), "drop"+c.String()
	switch choice := cmp.Or(n.option(keep+`\`+drop), n.option(drop+`\`+keep), n.option(drop), n.option(keep)); {
	case choice != "":
		return !strings.EqualFold(choice, drop)
	case n.stage.Type == graph.Difference:
		return true
	}
	return c != copied
}

func (n node) code(c change) program.Expr {
	if code := n.option(c.String() + "Code"); code != "" {
		return n.formats().Convert(n.parameters.substitute(code), numberType)
	}
	if n.stage.Type == graph.Difference {
		return program.Int([...]int{inserted: 0, deleted: 1, copied: 2, edited: 3}[c])
	}
	return program.Int(int(c))
}

// changeCapture also reads the Difference stage, which finds the same changes.
func (n node) changeCapture() outlet {
	beforeLink, afterLink := n.stage.Inputs[0], n.stage.Inputs[1]
	before, after := n.input(beforeLink), n.input(afterLink)
	keys, values, doubts := n.comparedColumns(before, after)
	if len(keys) == 0 {
		return n.refuse("its keys are not known")
	}
	kind := program.LeftJoin
	if n.keeps(deleted) {
		kind = program.FullJoin
	}
	p := n.pair(kind, after, before, [2]*graph.Link{afterLink, beforeLink}, keys)
	code, kept := n.changes(p, values)

	s := scope{}
	current := eitherSide(p.left, p.right, p.leftMissing)
	if n.stage.Type == graph.Difference {
		s.add(beforeLink.Name, eitherSide(p.right, p.left, p.rightMissing))
	}
	s.add(afterLink.Name, current)
	codeField := field{name: strings.ToLower(cmp.Or(n.option("codeField"), n.option("diff_name"), "change_code")), value: code, dataType: numberType}
	for _, name := range []string{codeField.name, "diff", "changecode()", "diffcode()"} {
		if _, taken := s[name]; !taken {
			s[name], s[anyLink+name], s[made+name] = codeField, codeField, codeField
		}
	}
	rows := p.rows.with(current).plus(codeField).filtered(kept).noted(doubts...)
	return func(link *graph.Link) *flow { return n.project(n.tested(rows, link), link, s) }
}

// changes returns the change code of a pair of rows, and the test that the stage passes the pair on.
func (n node) changes(p pairing, values graph.Properties) (code, kept program.Expr) {
	var differences []program.Expr
	for _, value := range values {
		name := []string{value.Value}
		differences = append(differences, program.Differs(
			folded(n.columnsNamed(&flow{fields: p.left}, name)[0].value, ignoresCase(value)),
			folded(n.columnsNamed(&flow{fields: p.right}, name)[0].value, ignoresCase(value))))
	}
	differs, paired := anyOf(differences), not(p.rightMissing)
	codes := &program.Case{Whens: []program.When{{Cond: p.rightMissing, Then: n.code(inserted)}}, Else: n.code(copied)}
	if p.leftMissing != nil {
		paired = program.AllOf(paired, not(p.leftMissing))
		codes.Whens = append(codes.Whens, program.When{Cond: p.leftMissing, Then: n.code(deleted)})
	}
	codes.Whens = append(codes.Whens, program.When{Cond: differs, Then: n.code(edited)})

	var tests []program.Expr
	for c, test := range []program.Expr{
		copied: program.AllOf(paired, not(differs)), inserted: p.rightMissing, deleted: p.leftMissing, edited: program.AllOf(paired, differs),
	} {
		if n.keeps(change(c)) {
			tests = append(tests, test)
		}
	}
	if n.keeps(copied) && n.keeps(inserted) && n.keeps(edited) {
		return codes, nil
	}
	return codes, anyOf(tests)
}

// eitherSide takes each column from the other side where its own is missing, as for a deleted key.
func eitherSide(own, other []field, missing program.Expr) []field {
	if missing == nil {
		return own
	}
	fields, others := padded(own, missing), scopeOf("", &flow{fields: other})
	for i, c := range own {
		if twin, ok := others[c.name]; ok {
			fields[i].value = choose(missing, twin.value, c.value)
		}
	}
	return fields
}

func (n node) comparedColumns(before, after *flow) (keys, values graph.Properties, doubts []finding.Finding) {
	properties := n.stage.Properties
	keys, values = properties.All("key"), properties.All("value")
	rest := func(options graph.Properties, taken ...[]string) (list graph.Properties) {
		for _, c := range except(after.fields, slices.Concat(taken...)) {
			if _, shared := before.field(c.name); shared {
				list = append(list, graph.Property{Value: c.name, Options: options})
			}
		}
		return list
	}
	selection := slices.Concat(properties.All("selection"), properties.All("allValues"))
	for _, item := range selection {
		options := slices.Concat(item.Options, properties, graph.Properties{{Name: `ci\cs`, Value: n.option(`selection\ci\cs`)}})
		var excluded []string
		switch strings.ToLower(item.Value) {
		case "", "false":
			continue
		case "allkeys":
			excluded = options.Values("dropkey")
			keys = rest(options, properties.Values("value"), excluded)
		default:
			excluded = options.Values("dropvalue")
			values = rest(options, properties.Values("key"), excluded)
		}
		doubts = append(doubts, n.unlistedNotes(after)...)
		if len(excluded) > 0 || !strings.EqualFold(item.Value, "allvalues") {
			doubts = append(doubts, n.finding(finding.UnverifiedEncoding, nil, "it was read as comparing %s for equal %s",
				strings.Join(valuesOf(values), ", "), strings.Join(valuesOf(keys), ", ")))
		}
	}
	if n.stage.Type == graph.Difference {
		doubts = append(doubts, n.finding(finding.UnverifiedEncoding, nil,
			"its codes were read as %s for insert, %s for delete and %s for edit",
			program.Format(n.code(inserted)), program.Format(n.code(deleted)), program.Format(n.code(edited))))
	}
	return keys, values, doubts
}

func valuesOf(list graph.Properties) []string {
	values := make([]string, len(list))
	for i, p := range list {
		values[i] = strings.ToLower(p.Value)
	}
	return values
}
