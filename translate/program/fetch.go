package program

// NeedsRow reports whether the query may find no row, which then aborts the run.
func (f *Fetch) NeedsRow() bool {
	block, ok := f.Query.(*Select)
	oneRow := ok && block.Having == nil && block.GroupBy == nil && (block.Aggregates() || block.From == nil && block.Where == nil)
	return f.Found == "" && !oneRow
}
