package finding

// Codes of the Oracle reader.
var (
	UnparsedStatement = declare("unparsed-statement", Blocks,
		"A statement could not be parsed, so what it does to the tables it names is not known. The rest of the file was read.",
		"Check that Oracle accepts the statement. If it does, rewrite the part that the message names, or remove the statement if it is no part of the load.")
	UnparsedDefinition = declare("unparsed-definition", NeedsReview,
		"A CREATE TABLE or ALTER TABLE could not be parsed, so the table's columns, types and defaults may not be as assumed.",
		"Mend the statement, or give the table's definition with --schema.")
	ColumnsRemoved = declare("columns-removed", Informs,
		"A statement drops or renames a column. Loads are read with the table as it is afterwards.",
		"Nothing, unless a load has a finding at this statement.")
	TableRedefined = declare("table-redefined", Informs,
		"A statement changes a column's type or default, or creates a table again with other columns. Loads are read with the table as it is afterwards.",
		"Nothing, unless a load has a finding at this statement.")
	StatementSkipped = declare("statement-skipped", Warns,
		"A query or a view was not read. It changes no table of a load.",
		"Nothing, unless a load reads the view: then provide the same in Hive.")
	TextSkipped = declare("text-skipped", NeedsReview,
		"Lines that are neither SQL nor a comment were skipped. They are usually notes, but may be a mistyped statement.",
		"Read the lines. Mend them if they are a statement, and put -- before them if they are not.")
	MissingTerminator = declare("missing-terminator", Warns,
		"A statement has no semicolon or slash. SQL*Plus would run it together with the next one, and fail; it was read on its own.",
		"Add the semicolon, and check that the legacy job really ran this statement.")
	UnseenCode = declare("unseen-code", NeedsReview,
		"The job runs a procedure, a function or a script that is not in the input, and which could write any table.",
		"Add its source to the input, or say under routines in scd2hive.yaml what it does: truncates, sequence or harmless.")
	AssumedLogging = declare("assumed-logging", Warns,
		"An exception handler passes the error to a procedure that is not in the input. The HQL stops at that error, and the call was left out.",
		"Add its source to the input if it does more than log.")
	ShellAssumed = declare("shell-assumed", NeedsReview,
		"A shell script does something around its SQL that the HQL does not: a condition, a loop, a value that it works out, or another command. The message says what was assumed.",
		"Have the scheduler do that part, or accept the finding if an ordinary night is as the message says.")
	RunsTwice = declare("runs-twice", NeedsReview,
		"A statement ends with a semicolon and then a slash, so SQL*Plus runs it twice. The HQL runs it once.",
		"Remove the slash. If SQL*Plus has been running the job, check the table for rows that it wrote twice.")
	DynamicSQL = declare("dynamic-sql", Blocks,
		"A statement is put together from values that are known only when the job runs, such as table or column names.",
		"Add a call with literal arguments to the input, or print the statement that the job builds and translate that text.")
	DynamicTable = declare("dynamic-table", NeedsReview,
		"A statement empties, fills or alters a table whose name is known only when the job runs.",
		"Add a call with literal arguments to the input. If the table is as the message assumes, or no part of the load, accept the finding.")
	RowByRowOnly = declare("row-by-row-only", Blocks,
		"A loop cannot be said as one statement over all rows: it does not run once for each row of a query, or it stops part of the way.",
		"Rewrite it as a cursor loop that treats every row alike. For a loop over days, translate its body and run the load once for each day.")
	HistoryTrigger = declare("history-trigger", Blocks,
		"A trigger writes the table whenever a row of another one changes. Hive has no triggers, and a nightly copy cannot show changes within the day.",
		"Land the other table, or its change log, in Hive. Write the trigger's UPDATE and INSERT as statements over that data, and translate those.")
	TriggerEffect = declare("trigger-effect", NeedsReview,
		"A statement of the load fires a trigger. Hive has no triggers, so what this one does will no longer happen.",
		"Move what the trigger does into the job's own statements, or accept the finding if it is not needed.")
	ErrorHandling = declare("error-handling", NeedsReview,
		"The job deals with an error or undoes work in a way that the HQL does not: a Hive load either completes or changes nothing.",
		"Check whether the job relies on this on an ordinary night. If it does, write the condition into its statements.")
	FallingSequence = declare("falling-sequence", NeedsReview,
		"A sequence counts down. The HQL counts up from the highest value in the table, so it may reach numbers that another table or job uses.",
		"Check that the keys may rise, and that 0 and the numbers near it are free.")
	SessionSetting = declare("session-setting", NeedsReview,
		"The job changes a setting of its session that decides how values are compared or converted. The HQL assumes Oracle's defaults.",
		"Write the effect into the statements, as with UPPER on both sides of a comparison, or accept the finding if the load does not depend on it.")
	PartitionIgnored = declare("partition-ignored", NeedsReview,
		"The job names one partition of a table that it reads. Which rows that holds is not in the statement, so the HQL reads them all.",
		"Give the table a filter in scd2hive.yaml that picks the same rows, or land only that partition in Hive.")
	ForeignSyntax = declare("foreign-syntax", NeedsReview,
		"The statement uses another database's syntax, which Oracle rejects. It was read as that database means it.",
		"Check that this is the script that runs in production, and on which database: its functions are given Oracle's meaning.")
	CalledPerRow = declare("called-per-row", NeedsReview,
		"A procedure versions one row, whose values are its parameters, and no job in the input feeds it rows. The HQL reads them from a table with one column for each parameter.",
		"Land one night's calls in that table, one row for each key, or map it to your own in scd2hive.yaml.")
	AssumedCode = declare("assumed-code", NeedsReview,
		"Part of the SQL or PL/SQL can be read in more than one way, or depends on something outside the input. The message says what was assumed.",
		"Check the assumption. Adding the package or script that the message names to the input may settle it.")
	ParamCollision = declare("param-collision", Blocks,
		"Two different parameters would become the same hivevar.",
		"Rename one of them in the job.")
)
