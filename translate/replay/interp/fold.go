package interp

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

// fold is an aggregate or an analytic function.
type fold struct {
	block *block
	call  *program.Call
	// cell is the place of the result among the block's computed values.
	cell              int
	args, partitionBy []Formula
	within, orderBy   ordering
}

func (s *Scope) overRows(call *program.Call) Formula {
	b := s.block
	if b == nil {
		return s.m.failing("%s stands outside a query", call.Name)
	}
	f := &fold{block: b, call: call, args: s.formulaList(call.Args), within: s.ordering(call.Within)}
	if call.Over == nil {
		b.aggregates = append(b.aggregates, f)
	} else {
		f.partitionBy, f.orderBy = s.formulaList(call.Over.PartitionBy), s.ordering(call.Over.OrderBy)
		b.analytic = append(b.analytic, f)
	}
	f.cell = b.width
	b.width++
	return b.computed.cell(f.cell)
}

// arg evaluates an argument on a row, or returns fallback if the call has none.
func (f *fold) arg(i int, t tuple, fallback value.Value) value.Value {
	if i >= len(f.args) {
		return fallback
	}
	f.block.restore(t)
	return f.args[i]()
}

// values returns the first argument's values that are not NULL, after KEEP, WITHIN GROUP and DISTINCT.
func (f *fold) values(group []tuple) Row {
	group, keys := f.block.sorted(group, f.within)
	var values Row
	for i, t := range group {
		if f.call.Keep == program.KeepFirst && !SameRow(keys[i], keys[0]) || f.call.Keep == program.KeepLast && !SameRow(keys[i], keys[len(keys)-1]) {
			continue
		}
		v := f.arg(0, t, value.True)
		if !v.IsNull() && (!f.call.Distinct || !slices.ContainsFunc(values, func(seen value.Value) bool { return value.Same(seen, v) })) {
			values = append(values, v)
		}
	}
	return values
}

func (f *fold) aggregate(group []tuple) value.Value {
	m, values := f.block.scope.m, f.values(group)
	if f.call.Name == "count" {
		return value.Int(len(values))
	}
	if len(values) == 0 {
		return value.Null
	}
	switch f.call.Name {
	case "min":
		return slices.MinFunc(values, value.Order)
	case "max":
		return slices.MaxFunc(values, value.Order)
	case "any_value":
		return values[0]
	case "sum":
		return m.sum(values)
	case "avg":
		return m.check(value.Divide(m.sum(values), value.Int(len(values))))
	case "listagg":
		texts := make([]string, len(values))
		for i, v := range values {
			texts[i] = v.Text()
		}
		return value.Varchar(strings.Join(texts, f.arg(1, group[0], value.Null).Text()))
	}
	slices.SortFunc(values, value.Order)
	return value.Opaque(f.call.Name, values...)
}

func (m *Machine) sum(values Row) value.Value {
	total := value.Int(0)
	for _, v := range values {
		total = m.check(value.Add(total, v))
	}
	return total
}

// analyse gives each row of a partition its value.
func (f *fold) analyse(partition []tuple) {
	partition, keys := f.block.sorted(partition, f.orderBy)
	denseRank := 0
	for first, end := 0, 0; first < len(partition) && f.block.scope.m.proceed(); first = end {
		for end < len(partition) && SameRow(keys[end], keys[first]) {
			end++
		}
		denseRank++
		for i := first; i < end; i++ {
			var result value.Value
			switch f.call.Name {
			case "row_number":
				result = value.Int(i + 1)
			case "rank":
				result = value.Int(first + 1)
			case "dense_rank":
				result = value.Int(denseRank)
			case "ntile":
				result = f.tile(partition, i)
			case "lead":
				result = f.neighbour(partition, i, 1)
			case "lag":
				result = f.neighbour(partition, i, -1)
			default:
				result = f.framed(f.frame(partition, i, first, end))
			}
			partition[i][0][f.cell] = result
		}
	}
}

// tile deals the rows into buckets, of which the first ones take the remainder.
func (f *fold) tile(partition []tuple, at int) value.Value {
	buckets, err := f.arg(0, partition[at], value.Null).AsInt()
	if f.block.scope.m.fail(err); buckets < 1 {
		return value.Null
	}
	size, larger := len(partition)/buckets, len(partition)%buckets
	if at < larger*(size+1) {
		return value.Int(at/(size+1) + 1)
	}
	return value.Int((at-larger)/size + 1)
}

func (f *fold) neighbour(partition []tuple, at, step int) value.Value {
	distance, err := f.arg(1, partition[at], value.Int(1)).AsInt()
	f.block.scope.m.fail(err)
	for i := at; i >= 0 && i < len(partition); i += step {
		v := f.arg(0, partition[i], value.Null)
		if i != at && (!f.call.IgnoreNulls || !v.IsNull()) {
			distance--
		}
		if distance == 0 {
			return v
		}
	}
	return f.arg(2, partition[at], value.Null)
}

// frame returns the window of the row at a position, whose peers run from first to before end.
func (f *fold) frame(partition []tuple, at, first, end int) []tuple {
	frame := f.call.Over.Frame
	if frame == nil {
		return partition[:end]
	}
	if !frame.Range {
		first, end = at, at+1
	}
	if first += frame.From.Offset; frame.From.Unbounded {
		first = 0
	}
	if end += frame.To.Offset; frame.To.Unbounded {
		end = len(partition)
	}
	first = min(max(first, 0), len(partition))
	return partition[first:min(max(end, first), len(partition))]
}

func (f *fold) framed(window []tuple) value.Value {
	if f.call.Name != "first_value" && f.call.Name != "last_value" {
		return f.aggregate(window)
	}
	result := value.Null
	for _, t := range window {
		if v := f.arg(0, t, value.Null); !f.call.IgnoreNulls || !v.IsNull() {
			if result = v; f.call.Name == "first_value" {
				break
			}
		}
	}
	return result
}
