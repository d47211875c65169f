package finding

// Codes raised while names are resolved.
var (
	GuessedColumn = declare("guessed-column", NeedsReview,
		"A column is written without its table, and with no table definitions it could belong to more than one. The message says which was taken.",
		"Pass the CREATE TABLE statements with --schema, or check the choice and accept it.")
	GuessedLayout = declare("guessed-layout", NeedsReview,
		"A statement depends on the number or order of a table's columns, as * and an INSERT without a column list do, "+
			"and the input does not define the table. The columns were worked out from the other statements.",
		"Pass the CREATE TABLE statement with --schema, or check the columns in the message and accept them.")
	MendedName = declare("mended-name", NeedsReview,
		"The statement would fail as written, because an alias or column is wrong or ambiguous. What it meant is plain, and was used.",
		"Check that this is the script that really runs, and that the reading in the message is right.")
	UnresolvedName = declare("unresolved-name", Blocks,
		"The statement names an alias or a column that is not there, and what it meant is not plain.",
		"Correct the statement, or pass the table's current definition with --schema.")
	ColumnCount = declare("column-count", Blocks,
		"Two lists that must be of one length are not: an INSERT's columns and its values, the sides of a set operator, or a query and its variables.",
		"Correct the statement, or pass the table's current definition with --schema.")
	OutdatedDefinition = declare("outdated-definition", NeedsReview,
		"A statement uses a column that the table's definition lacks. The definition was taken to be older than the job, and the "+
			"column to have been added at the table's end, with the type that its use calls for.",
		"Pass the table's current definition with --schema, or check the column and accept it.")
	SchemaInDoubt = declare("schema-in-doubt", NeedsReview,
		"One job names a table through a schema parameter, and another spells a schema out. The scripts are ordered as if both meant one table, "+
			"and each keeps its own spelling.",
		"Give the parameter its value under parameters in the configuration. If that is another schema, they are two tables.")
	ConflictingDefinitions = declare("conflicting-definitions", NeedsReview,
		"The input defines one table, view or synonym more than once, in different ways. Of a table, the CREATE TABLE with the most columns was used; otherwise the last definition.",
		"Leave the outdated definition out of the input.")
)
