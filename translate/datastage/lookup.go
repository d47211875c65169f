package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func (n node) streamAndReferences() (stream *graph.Link, references []*graph.Link) {
	for _, link := range n.stage.Inputs {
		if link.Kind != graph.Reference && stream == nil {
			stream = link
		} else {
			references = append(references, link)
		}
	}
	return stream, references
}

// match is a stream with one reference link joined to it.
type match struct {
	rows *flow
	join *program.Join
	// fields are those of the reference, and are null when missing holds.
	fields  []field
	missing program.Expr
	// keys are the values of the stream that it is looked up by.
	keys []field
}

// lookUp left-joins a reference link on its key expressions, for the rows that meet a condition.
func (r *reader) lookUp(rows *flow, link *graph.Link, condition program.Expr) match {
	reference, keys := r.reference(link)
	if len(keys) == 0 && r.job.Kind == graph.Parallel && len(link.Columns) > 1 && r.stage.Type != graph.SCD {
		reference = reference.noted(r.finding(finding.UnverifiedEncoding, link, "no key was found on reference link %s, so any row matches", link.Name))
	}
	firstMatch := !link.AllMatches && (link.Read == nil || !link.Read.Sparse || r.job.Kind == graph.Server)
	right, missing := r.side(reference, link, witness(keys), rows.from)
	join := &program.Join{
		Kind: program.LeftJoin, Left: r.relation(rows), Right: right.from, FirstMatch: firstMatch,
		On: program.AllOf(r.pairs(keys, right), condition),
	}
	if join.On == nil {
		join.On = program.Bool(true)
	}
	joined := rows.clone()
	joined.from, joined.trail = join, r.joined(rows.trail, right.trail, link)
	joined.note(r.splitReference(link, keys)...)
	fields := slices.Clone(right.fields[:len(reference.fields)])
	if link.Read != nil && (link.Read.Sparse || r.job.Kind == graph.Server) {
		numberEachRow(fields, reference)
	}
	var sought []field
	for _, key := range keys {
		if program.Contains(key.left, isColumn) && isReadable(key.left) {
			sought = append(sought, field{name: key.right, value: key.left})
		}
	}
	r.ownWrites(rows, link, sought)
	return match{rows: joined, join: join, fields: fields, missing: missing, keys: sought}
}

// reference returns the rows of a reference link and the values that its keys must equal.
func (r *reader) reference(link *graph.Link) (*flow, []joinKey) {
	reference := r.input(link)
	var keys []joinKey
	isSparse := link.Read != nil && link.Read.Sparse
	byName := len(r.bound[link]) == 0 && !slices.ContainsFunc(link.Columns, func(c graph.Column) bool { return c.KeyExpression != "" })
	for _, column := range link.Columns {
		expression := strings.TrimSpace(column.KeyExpression)
		if _, inStream := r.scope[strings.ToLower(column.Name)]; byName && column.Key && inStream {
			if expression = column.Name; !isSparse {
				r.notes = append(r.notes, r.finding(finding.UnverifiedEncoding, link,
					"key %s of link %s has no expression, and was matched with the column of that name", column.Name, link.Name))
			}
		}
		if expression == "" {
			continue
		}
		value := r.read(transformer.Value, expression, link, "the key expression of "+column.Name)
		nullsMatch := r.job.Kind == graph.Parallel && column.Nullable && len(r.nullable) > 0 && !isSparse
		keys = append(keys, joinKey{left: value, right: strings.ToLower(column.Name), nullsMatch: nullsMatch, ignoreCase: column.Caseless})
	}
	if len(r.bound[link]) > 0 {
		return reference, r.boundKeys(link, keys)
	}
	return reference, keys
}

// boundKeys pairs the placeholders of a query that runs for each row with their values: the link's key
// expressions in order, or the stream's columns by name.
func (r *reader) boundKeys(link *graph.Link, declared []joinKey) []joinKey {
	var keys []joinKey
	for _, p := range r.bound[link] {
		key := joinKey{right: p.column}
		if p.position > 0 && p.position <= len(declared) {
			key.left = declared[p.position-1].left
		} else if c, ok := r.scope[p.name]; ok {
			key.left, r.resolved[c.value] = c.value, true
		} else {
			key.left = r.refused(finding.Unsupported, link, "nothing gives a value to placeholder %s of link %s", p.name, link.Name)
		}
		keys = append(keys, key)
	}
	return keys
}

func (n node) lookup() outlet {
	stream, references := n.streamAndReferences()
	if stream == nil {
		return n.refuse("it has no stream input")
	}
	if slices.ContainsFunc(n.stage.Inputs, hasRangeKey) {
		return n.refuse("a range lookup is not translated")
	}
	in := n.input(stream)
	r := n.reader(scopeOf(stream.Name, in))
	rejects := slices.ContainsFunc(n.stage.Outputs, func(link *graph.Link) bool { return link.Kind == graph.Reject })
	rows := in
	var passed, rejected []program.Expr
	for _, link := range references {
		condition := r.condition(transformer.Condition, link.Condition, link, "the condition of link "+link.Name)
		found := r.lookUp(rows, link, condition)
		failures := failuresOf(link, condition, found.missing)
		n.stopOnFailures(link, found, passed, failures)
		for _, f := range failures {
			switch {
			case f.mode == graph.RejectRow && rejects:
				rejected = append(rejected, program.AllOf(append(slices.Clone(passed), f.when)...))
			case condition == nil:
				found.join.Kind = program.InnerJoin
				continue
			}
			passed = append(passed, not(f.when))
		}
		if found.join.Kind == program.LeftJoin && (condition != nil || link.OnMiss != graph.RejectRow) {
			found.fields = padded(found.fields, found.missing)
		}
		rows = found.rows.plus(found.fields...)
		r.scope.add(link.Name, found.fields)
	}
	rows = rows.noted(r.taken()...)
	return func(link *graph.Link) *flow {
		if link.Kind == graph.Reject {
			return n.project(rows.with(in.fields).filtered(anyOf(rejected)), link, scopeOf(stream.Name, in))
		}
		return n.project(rows.filtered(passed...), link, r.scope)
	}
}

// hasRangeKey applies to the stream link too, whose column may be the one that must lie in a range.
func hasRangeKey(link *graph.Link) bool {
	return slices.ContainsFunc(link.Columns, func(c graph.Column) bool {
		name, _, isCall := strings.Cut(c.KeyExpression, "(")
		return isCall && strings.EqualFold(strings.TrimSpace(name), "range")
	})
}

func anyOf(conditions []program.Expr) program.Expr {
	if len(conditions) == 0 {
		return program.Bool(false)
	}
	return program.AnyOf(conditions...)
}

// failure is a case in which a row does not go on to the Lookup's output.
type failure struct {
	mode graph.Failure
	when program.Expr
}

func failuresOf(link *graph.Link, condition, missing program.Expr) []failure {
	failures := []failure{{link.OnMiss, missing}}
	if condition != nil {
		unmet := program.Apply(program.NotTrue, condition)
		failures = []failure{{link.OnConditionMiss, unmet}, {link.OnMiss, program.AllOf(not(unmet), missing)}}
	}
	return slices.DeleteFunc(failures, func(f failure) bool { return f.mode == graph.Continue })
}

// stopOnFailures is for the rows on which a Lookup aborts. It is called while the join still keeps them.
func (n node) stopOnFailures(link *graph.Link, found match, passed []program.Expr, failures []failure) {
	var fatal []program.Expr
	for _, f := range failures {
		if f.mode != graph.Drop && f.mode != graph.RejectRow {
			fatal = append(fatal, f.when)
		}
	}
	if len(fatal) > 0 {
		join, rows := *found.join, found.rows.filtered(passed...)
		rows.from = &join
		n.stopOn(failedLookup, link, rows, program.AnyOf(fatal...), found.keys, "a row has no match on link %s, which aborts job %s", link.Name, n.job.Name)
	}
}

// ownWrites is for a lookup that runs for each row on what the job is writing, and so finds the rows before it.
// That is the table as it was, unless a key comes twice.
func (r *reader) ownWrites(rows *flow, link *graph.Link, keys []field) {
	if r.job.Kind != graph.Server && (link.Read == nil || !link.Read.Sparse) {
		return
	}
	read := r.tablesRead(link)
	i := slices.IndexFunc(downstream(link), func(later *graph.Link) bool {
		if later.WriteFile != nil && link.ReadFile != nil {
			return slices.Equal(later.WriteFile.Paths, link.ReadFile.Paths)
		}
		return later.Write != nil && slices.ContainsFunc(read, func(table program.TableName) bool {
			access := later.Write
			return slices.Contains(words(r.parameters.guess(strings.Join([]string{access.Table, access.Insert, access.Update, access.Block}, " "))), table.Name)
		})
	})
	switch {
	case i < 0:
	case len(keys) == 0:
		r.notes = append(r.notes, r.finding(finding.StageApproximated, link,
			"link %s reads for each row what link %s writes; the HQL reads it once, before any is written", link.Name, downstream(link)[i].Name))
	default:
		r.stopOnRepeats(link, rows, keys, "a key comes twice, and on link %s job %s would find what it wrote for the first", link.Name, r.job.Name)
	}
}
