package finding

// Codes about DataStage jobs.
var (
	UnverifiedEncoding = declare("unverified-encoding", NeedsReview,
		"The reading of a stage rests on an encoding or a rule that IBM does not publish and that we have not seen in a real export.",
		"Open the stage in the Designer and compare it with what the message says was read.")
	StageApproximated = declare("stage-approximated", NeedsReview,
		"A stage does something that a set-based load does not. The message says what the HQL does instead.",
		"Check that the case cannot arise in your data, or that the difference is acceptable.")
	StageMended = declare("stage-mended", NeedsReview,
		"A stage is set up so that it cannot do what the job plainly means, such as a null test on a column that is never null. "+
			"The HQL does what was meant.",
		"Check the stage in the Designer. If the job has been running like this, check the table's history too.")
	UnknownStage = declare("unknown-stage", Blocks,
		"The rows of the load pass through a stage, or a setting of one, whose meaning scd2hive does not know.",
		"Land the stage's output in a table and let the job read that, or finish load.hql.draft by hand.")
	StatefulVariable = declare("stateful-variable", Blocks,
		"A stage variable is read before it is assigned, so it carries a value from one row to the next and depends on their order.",
		"Express it with an analytic function in the source query, or finish load.hql.draft by hand.")
	ArbitraryRow = declare("arbitrary-row", Warns,
		"A stage, ROWNUM or FETCH FIRST keeps some of several rows, but no sort says which, so Hive may keep others. "+
			"For a stage, the HQL keeps the first in the order of the other columns.",
		"If the rows of a key can differ, sort them in the job so that the choice is stated.")
	TextNotCut = declare("text-not-cut", Warns,
		"A link puts text into a column that may be too short for it, so DataStage cuts longer values. The HQL stops on such a value.",
		"If values are meant to be cut, say so in the job with Left(), and export it again.")
	NullNotDropped = declare("null-not-dropped", Warns,
		"A Transformer sends a row to its reject link if a column that takes no null gets one. The HQL stops on such a row.",
		"If the source can hold such nulls, filter those rows out of it.")
	RejectsNotKept = declare("rejects-not-kept", Warns,
		"A reject link collects the rows on which a stage fails, in a file that no job reads. The HQL stops on a bad value, so the file's table stays empty.",
		"Look for bad rows in the message with which the script stops.")
	RowsRefused = declare("rows-refused", NeedsReview,
		"A database stage has a reject link, or is set not to fail on a row, so the job skips rows that break a constraint. "+
			"The HQL skips none: it stops on the constraints that it knows, and otherwise writes the row.",
		"Check whether the job does skip rows. If so, filter them out of the source.")
	PadCharacter = declare("pad-character", NeedsReview,
		"A link pads text to the length of a Char column. DataStage pads with $APT_STRING_PADCHAR, which is NUL unless the project sets it. The HQL pads with blanks.",
		"If the project pads with blanks, put apt_string_padchar: 0x20 under parameters in the configuration. If not, replace the NULs when you import the history.")
	FileFormat = declare("file-format", NeedsReview,
		"A job reads a text file whose format a Hive table of delimited lines cannot state, such as fixed widths, its own date format or character set.",
		"Convert the file when you land it, so that its table holds the link's columns as DataStage reads them.")
	LinksRace = declare("links-race", NeedsReview,
		"Two links of a job work on one table at the same time, and the result depends on which is first. The HQL does them in the order that seems meant.",
		"Check that order. If nothing has been enforcing it, check the table's history too.")
	VersionsNotApplied = declare("versions-not-applied", Warns,
		"A job seems to work out the versions of a history, but only writes them to a file. No table's history is kept, so there is no load.",
		"Export the job that applies the file too. If the file replaces the one that the job looks up, give both the same path.")
	DigitsAsNumbers = declare("digits-as-numbers", Warns,
		"A server job compares two strings as numbers if both look like numbers, so that 007 equals 7. The HQL stops on such a pair.",
		"Nothing, unless values may differ only in their zeros. Then spell them in one way in the source.")
	CharacterSetDoubt = declare("character-set-doubt", NeedsReview,
		"The text of a DSX file may be garbled: it looks like UTF-8 but was read in another character set, or --encoding overruled its header.",
		"Check the literals in load.hql. If they are garbled, correct CharacterSet in the header, or translate the file without --encoding.")
	ReadAsOracle = declare("read-as-oracle", Warns,
		"A stage connects to DB2, to an ODBC source or to another database, but is read by Oracle's rules, apart from "+
			"the other's spellings, its empty string and its concatenation.",
		"Check whether the history table holds empty strings, which count as NULL, and whether the database ignores letter case or "+
			"trailing blanks when it compares.")
	AssumedTruncate = declare("assumed-truncate", NeedsReview,
		"Before it writes a work table, the job calls a routine that is not in the input and passes it the table's name. "+
			"The call was taken to empty the table.",
		"Read the routine. If it does anything else to the table, add its source to the input.")
	AssumedSameTable = declare("assumed-same-table", NeedsReview,
		"Two stages name a table or file through different parameters or connections, and were taken to mean the same one.",
		"If they differ, give the parameters their values in the configuration.")
	ForeignTable = declare("foreign-table", NeedsReview,
		"A job reads a table over one connection and uses a table of the same name over another. They were taken to be "+
			"two tables, and the source was given a name in the ODS schema.",
		"Check that they differ, and map the suggested name to your own in the configuration.")
	ParameterDefault = declare("parameter-default", NeedsReview,
		"The translation needs the value of a job parameter, for example as the name of a table, and took its default.",
		"If the job runs with another value, give that value in the configuration.")
	ComputedParameter = declare("computed-parameter", Informs,
		"A sequence works out a job's parameter with a routine or a command. The load takes it as a hivevar.",
		"Work the value out in your scheduler and pass it with --hivevar.")
	ParameterCollision = declare("parameter-collision", Blocks,
		"Two parameters of a job would become the same hivevar, whose name has no letter case, $ or dot.",
		"Rename one of them in the job.")
	ConditionalJob = declare("conditional-job", NeedsReview,
		"A sequence runs the job only under a condition, or in a loop. The HQL does its work once on every run.",
		"Put the condition or the loop in your scheduler.")
	SequenceNotKept = declare("sequence-not-kept", NeedsReview,
		"The plan is a night on which every job succeeds, and runs each script once. It has no loops, conditions or failure branches, "+
			"and passes one value for each hivevar.",
		"Add what you need of this to your scheduler.")
	JobsRace = declare("jobs-race", NeedsReview,
		"Branches of a sequence run two jobs at the same time, and the result depends on which is first. The HQL does them in the order that seems meant.",
		"Check that order. If nothing else has been enforcing it, check the table's history too.")
	OutsideExport = declare("outside-export", NeedsReview,
		"A job or sequence runs a job, routine or command that is not in the input, so what it does to the tables is not known.",
		"Export the missing job with the others. If a routine or command changes no table, "+
			"say so under routines in the configuration: a command goes by SEQUENCE.ACTIVITY.")
	DefinitionNotUsed = declare("definition-not-used", Warns,
		"A link writes a column that the exported table definition lacks. The definition was taken to be out of date, and the column is written.",
		"If the table really lacks the column, the connector drops it: remove it from the link. Otherwise import the definition again.")
	DuplicateJob = declare("duplicate-job", Warns,
		"The input holds different jobs of the same name. Both were read; a sequence runs the one in its own file, or else the first.",
		"Remove the export that is out of date.")
)
