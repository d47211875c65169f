package datastage

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// The HQL does what a job does on one node. These checks name the partitioning that makes it do otherwise on several.

// spread is the partitioning in which rows reach a stage. The zero value leaves it to the engine, which gets it right.
type spread struct {
	graph.Partitioning
	// link is where it is set. Keys are named as the stage sees them, in lower case.
	link string
}

func (s spread) String() string {
	if len(s.Keys) == 0 {
		return fmt.Sprintf("link %s is partitioned by %s", s.link, s.Method)
	}
	return fmt.Sprintf("link %s is partitioned by %s of %s", s.link, s.Method, strings.Join(s.Keys, ", "))
}

// splits reports whether rows that agree in these columns can end up on different nodes.
func (s spread) splits(columns []string) bool {
	return s.Method == graph.Random || s.Method == graph.RoundRobin ||
		slices.ContainsFunc(s.Keys, func(key string) bool { return !isAmong(field{name: key}, columns) })
}

// keepsPartitions holds the stages for which Auto moves no rows.
var keepsPartitions = []graph.StageType{graph.Transformer, graph.Lookup, graph.Copy, graph.Filter, graph.Modify, graph.Checksum, graph.Peek}

// spreadOf follows a link upstream for as long as its rows stay where they are.
func spreadOf(link *graph.Link) spread {
	var path []*graph.Link
	for ; link.Partitioning.Method == graph.Same || link.Partitioning.Method == graph.Auto; link = firstStream(link.From) {
		stays := link.Partitioning.Method == graph.Same || link.Kind == graph.Stream && slices.Contains(keepsPartitions, link.To.Type)
		if !stays || link.To.Sequential || firstStream(link.From) == nil || link.From.Container != nil || len(path) > MaxStages {
			return spread{}
		}
		path = append(path, link)
	}
	if link.To.Sequential {
		return spread{}
	}
	s := spread{graph.Partitioning{Method: link.Partitioning.Method}, link.Name}
	for _, key := range link.Partitioning.Keys {
		key = strings.ToLower(key)
		for _, later := range slices.Backward(path) {
			key = carriedAs(later, key)
		}
		s.Keys = append(s.Keys, key)
	}
	return s
}

func firstStream(stage *graph.Stage) *graph.Link {
	if stage == nil {
		return nil
	}
	stream, _ := node{stage: stage}.streamAndReferences()
	return stream
}

// carriedAs is the name under which a link carries a column of its stage's input.
func carriedAs(link *graph.Link, name string) string {
	if _, kept := twinOn(link, name); !kept {
		for _, column := range link.Columns {
			if unqualified(withoutRespelling(derivationKey(column))) == name {
				return strings.ToLower(column.Name)
			}
		}
	}
	return name
}

func (n node) partitionNote(link *graph.Link, problem string) []finding.Finding {
	return []finding.Finding{n.finding(finding.StageMended, link, "%s; the HQL does what the job does on one node", problem)}
}

// copiedToAll is for Entire, which only a link that is looked up or joined to can bear.
func (n node) copiedToAll(link *graph.Link) []finding.Finding {
	onlyLookedUp := len(n.stage.Outputs) > 0 && !slices.ContainsFunc(n.stage.Outputs, func(out *graph.Link) bool { return out.Kind != graph.Reference })
	if link.Partitioning.Method != graph.Entire || link.Kind == graph.Reference || n.stage.Sequential ||
		onlyLookedUp || n.stage.Type == graph.LookupFileSet || n.bearsEntire(link) {
		return nil
	}
	return n.partitionNote(link, "link "+link.Name+" is partitioned by entire, so its rows come once for each node")
}

// bearsEntire reports whether a Join or Merge only passes on those rows of a link that match, and has another to divide the work.
func (n node) bearsEntire(link *graph.Link) bool {
	inputs, kind := n.stage.Inputs, strings.ToLower(n.option("operator"))
	if n.stage.Type != graph.Join && n.stage.Type != graph.Merge ||
		!slices.ContainsFunc(inputs, func(other *graph.Link) bool { return other.Partitioning.Method != graph.Entire }) {
		return false
	}
	switch {
	case kind == "leftouterjoin" || n.stage.Type == graph.Merge:
		return link != inputs[0]
	case kind == "rightouterjoin":
		return link != inputs[len(inputs)-1]
	}
	return kind != "fullouterjoin"
}

// splitGroups is for a stage that must see all the rows of a key together.
func (n node) splitGroups(link *graph.Link, keys []string) []finding.Finding {
	if s := spreadOf(link); s.splits(keys) {
		return n.partitionNote(link, fmt.Sprintf("%s, so rows that agree in %s may not meet", s, strings.ToLower(strings.Join(keys, ", "))))
	}
	return nil
}

// splitPairs is for two links that are matched by columns of the same names.
func (n node) splitPairs(links [2]*graph.Link, keys []string) []finding.Finding {
	left, right := spreadOf(links[0]), spreadOf(links[1])
	if left.Method == graph.Entire || right.Method == graph.Entire {
		return nil
	}
	if notes := slices.Concat(n.splitGroups(links[0], keys), n.splitGroups(links[1], keys)); notes != nil {
		return notes
	}
	if len(left.Keys) > 0 && len(right.Keys) > 0 && (left.Method != right.Method || !slices.Equal(left.Keys, right.Keys)) {
		return n.partitionNote(links[1], fmt.Sprintf("%s but %s, so rows that match may not meet", left, right))
	}
	return nil
}

// splitReference is for a reference link that is divided among the nodes, as the stream then must be too.
func (n node) splitReference(link *graph.Link, keys []joinKey) []finding.Finding {
	reference := spreadOf(link)
	if reference.Method == graph.Auto || reference.Method == graph.Entire || link.Read != nil && link.Read.Sparse {
		return nil
	}
	var names, counterparts []string
	for _, key := range keys {
		names = append(names, key.right)
	}
	if notes := n.splitGroups(link, names); notes != nil {
		return notes
	}
	for _, key := range reference.Keys {
		if i := slices.IndexFunc(link.Columns, func(c graph.Column) bool { return strings.EqualFold(c.Name, key) }); i >= 0 {
			counterparts = append(counterparts, unqualified(derivationKey(graph.Column{Derivation: link.Columns[i].KeyExpression})))
		}
	}
	if stream := spreadOf(firstStream(n.stage)); stream.Method != graph.Auto && stream.Method != graph.Entire && !slices.Equal(stream.Keys, counterparts) {
		return n.partitionNote(link, fmt.Sprintf("%s but %s, so rows that match may not meet", stream, reference))
	}
	return nil
}

// columnsOf names the fields that hold these sort keys.
func (f *flow) columnsOf(keys []program.Order) (names []string) {
	for _, c := range f.fields {
		if slices.ContainsFunc(keys, func(key program.Order) bool {
			return isSame(key.Value, c.value) || isSame(key.Value, folded(c.value, true))
		}) {
			names = append(names, c.name)
		}
	}
	return names
}
