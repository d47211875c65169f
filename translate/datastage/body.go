package datastage

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// MaxStages is the most stages that a job may have, counting those in its containers.
const MaxStages = 5_000

// body is the graph of a job, or of one use of a container in it.
type body struct {
	*translation
	graph      *graph.Job
	parameters *parameters
	// outer holds the stage, caller, that this container stands behind.
	outer  *body
	caller *graph.Stage
	inner  map[*graph.Stage]*body
	// flows holds the outputs of each stage that has been read, and nil while it is being read.
	flows   map[*graph.Stage]map[*graph.Link]*flow
	queries map[*graph.Link]statement
	// bound holds the placeholders of each reference link whose query runs for each row.
	bound map[*graph.Link][]placeholder
}

// open adds a body and those of its containers to the translation.
func (t *translation) open(b *body) *body {
	b.translation, b.inner, b.flows = t, map[*graph.Stage]*body{}, map[*graph.Stage]map[*graph.Link]*flow{}
	b.queries, b.bound = map[*graph.Link]statement{}, map[*graph.Link][]placeholder{}
	t.bodies = append(t.bodies, b)
	t.stages += len(b.graph.Stages)
	for _, stage := range b.graph.Stages {
		if stage.Container == nil || t.stages > MaxStages {
			continue
		}
		inner := &body{graph: stage.Container.Body, parameters: b.parameters, outer: b, caller: stage}
		if inner.graph == nil {
			if inner.graph = t.linker.containers.find(stage.Container.Shared, t.job); inner.graph == nil {
				continue
			}
			inner.parameters = b.parameters.inside(inner.graph, stage.Container.Arguments)
		}
		b.inner[stage] = t.open(inner)
	}
	return b
}

// node is a stage within a body.
type node struct {
	*body
	stage *graph.Stage
}

func (n node) place(link *graph.Link) finding.Place {
	place := n.jobPlace
	if n.stage.Pos.File == place.File {
		place.Line = placeAt(n.stage.Pos, "").Line
	}
	place.Stage = n.stage.Name
	if n.caller != nil {
		place.Stage = n.caller.Name + "/" + n.stage.Name
	}
	if link != nil {
		place.Link = link.Name
	}
	return place
}

func (n node) finding(code finding.Code, link *graph.Link, format string, args ...any) finding.Finding {
	return code.At(n.place(link), title(n.stage)+": "+fmt.Sprintf(format, args...))
}

func (n node) refused(code finding.Code, link *graph.Link, format string, args ...any) program.Expr {
	return &program.Refused{Finding: n.finding(code, link, format, args...)}
}

// flow returns the rows of a link as they leave its stage.
func (b *body) flow(link *graph.Link) *flow {
	if link.From == nil {
		return b.entering(link)
	}
	n := node{b, link.From}
	flows, started := b.flows[n.stage]
	if !started {
		b.flows[n.stage] = nil
		flows = n.outputs()
		b.flows[n.stage] = flows
	}
	if flows[link] == nil {
		return n.blind(link, n.finding(finding.Unsupported, link, "its links form a circle"))
	}
	return flows[link]
}

func entersBody(link *graph.Link) bool { return link.From == nil }

func leavesBody(link *graph.Link) bool { return link.To == nil }

// edges returns the links that enter or leave a container. Where there is only one, its name does not matter.
func edges(container *graph.Job, crosses func(*graph.Link) bool) []*graph.Link {
	return slices.DeleteFunc(slices.Clone(container.Links), func(link *graph.Link) bool { return !crosses(link) })
}

func (b *body) entering(link *graph.Link) *flow {
	if b.caller != nil {
		for _, outer := range b.caller.Inputs {
			if outer.InnerTarget == link.Name || len(b.caller.Inputs) == 1 && len(edges(b.graph, entersBody)) == 1 {
				return node{b.outer, b.caller}.across(b.outer.flow(outer), link)
			}
		}
	}
	n := node{b, link.To}
	return n.blind(link, n.finding(finding.UnknownStage, link, "nothing feeds link %s", link.Name))
}

func (n node) container(link *graph.Link) *flow {
	inner := n.inner[n.stage]
	if inner == nil {
		return n.unknown(link)
	}
	exits := edges(inner.graph, leavesBody)
	for _, leaving := range exits {
		if leaving.Name == link.InnerSource || len(exits) == 1 && len(n.stage.Outputs) == 1 {
			return n.across(inner.flow(leaving), link)
		}
	}
	return n.blind(link, n.finding(finding.UnknownStage, link, "nothing in it feeds link %s", link.Name))
}

// across carries rows over the edge of a container: by name, or by position in a server job.
func (n node) across(f *flow, link *graph.Link) *flow {
	if len(link.Columns) == 0 {
		return f
	}
	names := f.names()
	byPosition := n.job.Kind == graph.Server && len(link.Columns) == len(f.fields) &&
		slices.ContainsFunc(link.Columns, func(c graph.Column) bool { return !names[strings.ToLower(c.Name)] })
	plain := *link
	plain.Columns = slices.Clone(link.Columns)
	for i := range plain.Columns {
		if plain.Columns[i].Derivation = ""; byPosition {
			plain.Columns[i].Derivation = f.fields[i].name
		}
	}
	return n.project(f, &plain, scopeOf("", f))
}

// input returns the rows of a link as they enter this stage, after any sort on the link.
func (n node) input(link *graph.Link) *flow {
	f := n.flow(link)
	if notes := n.copiedToAll(link); notes != nil {
		entire := *f
		entire.note(notes...)
		f = &entire
	}
	if len(link.Sort) > 0 {
		f = n.sorted(f, link.Sort)
		if link.SortUnique {
			f = n.firstOfEach(f, link, n.orderBy(f, link.Sort), false)
		}
	}
	return f
}

// blind stands for rows of which nothing is known.
func (n node) blind(link *graph.Link, why finding.Finding) *flow {
	f := &flow{trail: trail{notes: []finding.Finding{why}}}
	for _, column := range link.Columns {
		f.fields = append(f.fields, declaredField(column, &program.Refused{Finding: why}))
	}
	return f
}

// unknown lets rows through a stage that is not understood, so that the load behind it is still seen, and blocked.
func (n node) unknown(link *graph.Link) *flow {
	why := "this kind of stage is not translated"
	if n.stage.Container != nil {
		why = "shared container " + n.stage.Container.Shared + " is not in the input"
	}
	return n.blocked(link, n.finding(finding.UnknownStage, nil, "%s", why))
}

func (n node) blocked(link *graph.Link, why finding.Finding) *flow {
	f := n.blind(link, why)
	if len(n.stage.Inputs) == 0 {
		alias := n.aliases.claim(identifier(link.Name))
		return n.over(f, &program.Scan{Table: program.TableName{Name: identifier(n.stage.Name)}, Alias: alias}, alias)
	}
	in := n.input(n.stage.Inputs[0])
	for i, c := range f.fields {
		if same, ok := in.field(c.name); ok {
			f.fields[i].value = same.value
		}
	}
	return in.with(f.fields).noted(why)
}
