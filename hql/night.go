package hql

import "slices"

// Night is one nightly script as a tree, from which checks against a server are made. It has a Load or Steps.
type Night struct {
	Load    *Load
	Steps   *Steps
	Script  Script
	Options Options
	// Sources are the tables that it reads.
	Sources []Table
}

func (n Night) writer() *writer {
	if n.Load != nil {
		return newWriter(n.Load, n.Options)
	}
	return newStepsWriter(n.Steps, n.Script, n.Options).writer
}

// Params lists the hivevars that the script needs, run_ts first.
func (n Night) Params() []Param { return n.writer().params() }

// Example says how a value of the hivevar is written.
func (p Param) Example() string { return p.Kind.example() }

// Written is a real table that a script writes, as its DDL would create it.
type Written struct {
	Table   Table
	Columns []Column
	// Partitions is the number of the last columns by which it is partitioned.
	Partitions int
}

// Writes lists the real tables that the script writes.
func (n Night) Writes() []Written {
	if n.Load == nil {
		return mapped(n.Steps.Results, func(r Result) Written { return Written{r.Table, r.Columns, r.Partitions} })
	}
	w := n.writer()
	return []Written{{w.Target, w.storedColumns(), w.PartitionColumns + len(w.storedColumns()) - len(w.Columns)}}
}

// Companions lists the tables that the script keeps for itself from one night to the next.
func (n Night) Companions() []Table {
	if n.Load != nil {
		w := n.writer()
		return append(w.ownTables()[1:], w.seal, w.undo, w.runs)
	}
	w := newStepsWriter(n.Steps, n.Script, n.Options)
	if !w.isSealed() {
		return nil
	}
	tables := []Table{w.sealTable()}
	for _, r := range w.results {
		if tables = append(tables, r.next); r.dependsOnOld() {
			tables = append(tables, r.prev)
		}
	}
	return tables
}

// History returns the history table that the script keeps, if its keys and its current rows are known.
func (n Night) History() *Load {
	load := n.Load
	if load == nil {
		load = n.Steps.History
	}
	if load == nil || len(load.Keys) == 0 || load.Current.IsZero() {
		return nil
	}
	return load
}

func (n Night) writes(table Table) bool {
	return slices.ContainsFunc(n.Writes(), func(w Written) bool { return w.Table == table })
}

// Target returns the history table that the script keeps, if there is one.
func (n Night) Target() (Table, bool) {
	switch {
	case n.Load != nil:
		return n.Load.Target, true
	case n.Steps.History != nil:
		return n.Steps.History.Target, true
	}
	return Table{}, false
}
