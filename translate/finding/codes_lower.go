package finding

// Codes about expressions and queries whose meaning Hive cannot be given exactly.
var (
	UnknownFunction = declare("unknown-function", Blocks,
		"The load calls a function or routine that scd2hive has no translation for. A Hive function of the same name "+
			"may well mean something else, so the call is never passed through.",
		"Map it to a Hive expression or UDF under functions in scd2hive.yaml, or add its source to the input.")
	MappedFunction = declare("mapped-function", Informs,
		"A function is translated as scd2hive.yaml says, and scd2hive cannot check that the meaning is the same.",
		"Make sure that any UDF is installed, and that it treats NULL as the original does.")
	AlwaysFails = declare("always-fails", Blocks,
		"A constant cannot be converted or calculated, so the legacy job would stop with an error here too.",
		"Correct the constant or its format in the job, or the parameter's value in scd2hive.yaml.")
	HiveName = declare("hive-name", Blocks,
		"Hive does not accept the name of a table, column or parameter. Table names may hold only ASCII letters, "+
			"digits and underscores, and column names no spaces or punctuation.",
		"Give the table another name under targets or sources in scd2hive.yaml, or on the History screen, or rename the column in the job.")
	GuessedType = declare("guessed-type", NeedsReview,
		"An expression means one thing for dates and another for numbers or text, and the input does not say "+
			"which a column holds. The message says what was assumed. A wrong guess mostly stops the load.",
		"Pass the table's DDL with --schema, or accept the finding if the guess is right.")
	AssumedText = declare("assumed-text", Warns,
		"A column of unknown type is stored or used as text. Hive spells dates and decimals differently from Oracle, so one that goes into other text stops the script.",
		"Pass the table's DDL with --schema.")
	SessionFormat = declare("session-format", NeedsReview,
		"The result depends on a setting of the legacy session, such as NLS_DATE_FORMAT or the time zone, which the "+
			"input does not state. The message says what was assumed.",
		"Give date_format or timestamp_format under oracle in scd2hive.yaml, or check the assumption and accept it.")
	AssumedUTF8 = declare("assumed-utf8", NeedsReview,
		"A hash, a length or the padding of a CHAR depends on the bytes of the database's character set, which the input does not "+
			"state. The result is Oracle's for ASCII text, and for other text only if that is AL32UTF8.",
		"Give charset under oracle in scd2hive.yaml: it is NLS_CHARACTERSET in NLS_DATABASE_PARAMETERS.")
	BytePositions = declare("byte-positions", NeedsReview,
		"Text is cut or searched by bytes of the database's character set, which the input does not state. The result is "+
			"Oracle's for ASCII text, and for other text only if that is AL32UTF8: a Chinese character has two bytes in GBK, not three.",
		"Give charset under oracle in scd2hive.yaml: it is NLS_CHARACTERSET in NLS_DATABASE_PARAMETERS.")
	HashStandIn = declare("hash-stand-in", NeedsReview,
		"Hive cannot compute this hash or checksum, so another one is written in its place. The values in new rows "+
			"will not match those that the legacy job stored for the same data.",
		"Accept the finding if nothing else reads the column, or map the function to a UDF in scd2hive.yaml.")
	StandIn = declare("stand-in", Warns,
		"A random number, a generated id or a fact about the session comes from Hive's nearest counterpart, "+
			"so its value will differ from the legacy job's.",
		"Leave the column out when you compare the old result with the new.")
	LostDigits = declare("lost-digits", NeedsReview,
		"Hive keeps fewer decimal places of a quotient or product than the legacy job does, and here they would show.",
		"Round the value in the job, or accept the finding if the last digits do not matter.")
	UnverifiedFunction = declare("unverified-function", NeedsReview,
		"The vendor's documentation leaves the function's exact result open. The message says what was assumed.",
		"Compare a few values with those that the legacy job wrote.")
)
