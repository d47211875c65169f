package program

// Stop ends the run with an error if a query gives a row: a DataStage job aborts on such rows, or treats them in a
// way that the steps after it do not follow. It is no part of a job's fingerprint.
type Stop struct {
	Header
	// Rows gives the rows at fault, with a few columns that help to find them.
	Rows Query
	// Problem says what is wrong with them.
	Problem string
	// OnDuplicates says that the rows are those of a key that comes twice, for which the template has its own rule.
	OnDuplicates bool
}

// SortKey is a column by which the rows of a link are sorted.
type SortKey struct {
	Column                 string
	Descending, NullsFirst bool
}

// TextFile is the format of a file of delimited lines.
type TextFile struct {
	// Delimiter is one character. Quote is one, or empty if values are not quoted.
	Delimiter, Quote string
	// Header says that the first line names the columns.
	Header bool
	// NullText stands for NULL if HasNullText is set. The job's queries apply it too, so the table need not.
	NullText    string
	HasNullText bool
}
