package finding

// Defects of the legacy job.
var (
	NeverReopens = declare("closes-never-reopens", NeedsReview,
		"The job closes a row and inserts no new version for it, so the key drops out of the current rows. The HQL does what the job meant, and opens a version.",
		"Expect the HQL to differ from the legacy table for such keys, and check whether the history you import already lacks current rows.")
	NoOpenRowGuard = declare("no-open-row-guard", NeedsReview,
		"The job compares with, or closes, a key's earlier versions as well as its current row. That rewrites closed history, or makes versions for rows that did not change. The HQL looks only at the current row.",
		"Run check.hql on the history you import: its end dates may have been overwritten.")
	CloseInsertDisagree = declare("close-insert-disagree", NeedsReview,
		"The statements that close and insert do not pick the same rows, so the job can leave a key with two current rows or none. The HQL closes and inserts together.",
		"Check that the tracked columns and the source filter are the ones that were meant.")
	AndForOr = declare("and-for-or", NeedsReview,
		"The job opens a version only when several columns change at once, which is almost always AND written for OR. The HQL opens one when any of them changes.",
		"Confirm the tracked columns. The first run opens a version for every change that the job has missed.")
	NullBlindCompare = declare("null-blind-compare", Warns,
		"The comparison is not true when one side is NULL, so a change to or from NULL opens no version. The HQL keeps this, so that old and new agree in a parallel run.",
		"Make the comparison NULL-safe in the decisions once the load is signed off.")
	VersionGap = declare("version-gap", Warns,
		"A closed version does not end where the next one starts, so a query for a moment in between finds no row, or two. The HQL keeps the job's dates.",
		"Choose another convention in the decisions if nothing relies on these dates.")
	StaysDeleted = declare("stays-deleted", Warns,
		"A deleted key that comes back does not always get a living version again. The HQL keeps this.",
		"Track the deleted mark in the decisions to revive such keys.")
	ClosedRowChanged = declare("closed-row-changed", NeedsReview,
		"The job writes the new value of a tracked column into the row that it closes, which erases the old value from history. The HQL leaves the closed row's value alone.",
		"Expect closed rows to differ from the legacy table in these columns.")
	ReadsEmptyTable = declare("reads-empty-table", NeedsReview,
		"A statement fills a work table and reads that same table, which has just been emptied. Usually the target was meant; where that makes a sound load, the HQL reads the target.",
		"Check that this script is the one that runs in production: as it stands, it may keep no history.")
	EmptiedTooEarly = declare("emptied-too-early", NeedsReview,
		"The job finds the changes, and empties their table before it applies them, so it changes nothing. The HQL applies them.",
		"Check that this script is the one that runs in production.")
	RowWithoutKey = declare("row-without-key", NeedsReview,
		"The job inserts rows whose key is NULL, usually because the query that finds the rows to close has an outer join where an inner one was meant. The HQL does not insert them.",
		"Remove such rows from the history that you import.")
	NoNewKeys = declare("no-new-keys", NeedsReview,
		"The job versions changed rows, and nothing in the input inserts a key that is new. The HQL inserts it as the job does a new version.",
		"If another job inserts new keys, add it to the input: it may give them other values.")
	KnownKeysOnly = declare("known-keys-only", NeedsReview,
		"The job only changes keys that the table has, as by copying the current row with some new values, and nothing in the input inserts a key that is new. Nor does the HQL.",
		"If another job inserts new keys, add it to the input, or migrate it and schedule it before this load.")
	NewKeySkipped = declare("new-key-skipped", NeedsReview,
		"The job finds new keys by comparing their values with NULL, so a new key whose tracked values are all NULL is never loaded. The HQL loads it.",
		"Accept this if such keys should be loaded, or cannot occur.")
)

// What the recogniser assumed or left out.
var (
	KeyAssumedGenerated = declare("key-assumed-generated", NeedsReview,
		"A surrogate key is filled by something that is not in the input, such as a trigger or a function. The HQL continues from the table's highest value.",
		"Check that the missing code only hands out the next number.")
	KeyAssumed = declare("key-assumed", NeedsReview,
		"The job closes the rows that the source lacks and inserts those that the table lacks, comparing all their columns, and no primary key says which of them identify a row. The HQL stops if the assumed key comes twice.",
		"Check the key and choose another on screen, or pass the source's DDL with --schema.")
	DefaultAssumed = declare("default-assumed", NeedsReview,
		"The job tests a column for a value that its inserts never give it, so the value is taken to be the column's default.",
		"Pass the table's DDL with --schema.")
	ColumnsAssumed = declare("columns-assumed", NeedsReview,
		"The input has no definition of the target, so its columns, their order and their types come from the statements. A column that the job never names is missing from ddl.hql.",
		"Pass the table's DDL with --schema, or compare ddl.hql with the real table.")
	HashNotReproduced = declare("hash-not-reproduced", NeedsReview,
		"The job compares a stored hash that Hive may not compute to the same value. If it does not, the first run would close every row. Where the hashed columns are known and stored, the HQL compares them instead.",
		"Check the tracked columns. If the hash comes from a view, add the view to the input, or land its output in Hive unchanged.")
	RowsAssumed = declare("rows-assumed", NeedsReview,
		"A MERGE doubles its changed rows by joining a small table whose rows are not in the input. The table is taken to hold the numbers 1 and 2, and the HQL does not need it.",
		"Check the table's rows.")
	BecomesHivevar = declare("becomes-hivevar", NeedsReview,
		"The job works out one value for the whole run in a way that the template cannot repeat, so the HQL takes it as a hivevar.",
		"Have the scheduler pass the value.")
	ConditionAssumed = declare("condition-assumed", NeedsReview,
		"The load stands under a condition on whole tables, such as a count of staged rows. The HQL takes the branch that keeps history, every night.",
		"Put the condition into the scheduler if it matters.")
	JobStops = declare("job-stops", NeedsReview,
		"The job ends with an error for some rows or tables. The HQL does not make this check; a lookup that finds nothing gives NULL.",
		"Add the check before the load if it is still wanted.")
	ParameterCheck = declare("parameter-check", Warns,
		"The job checks its parameters and stops if they are wrong. The HQL makes only its own checks of hivevars.",
		"Add the check to the scheduler if it is still wanted.")
	NoEffect = declare("no-effect", NeedsReview,
		"A write on the target changes no row of a sound history table, and is left out.",
		"Check that it is a clean-up which the HQL does not need.")
	RerunStep = declare("rerun-step", NeedsReview,
		"A write on the target only acts when the job runs twice for one date. The template leaves it out: it takes the last run back if run_ts is the same, and otherwise adds a version.",
		"Rerun a night with its first run_ts, or choose the steps form.")
	StartFromSource = declare("start-from-source", NeedsReview,
		"A version's start is taken from the source, while the old version's end is not. A change that does not move that date gives two versions with one start, and one that moves it back stops the load.",
		"Check that the source's date moves with every change, or choose another valid-from column.")
	ListedAndLoaded = declare("listed-and-loaded", NeedsReview,
		"Deleted keys come from a list of their own. If a key is in that list and in the source on the same night, the job deletes it, while the HQL keeps it.",
		"Check that the two cannot overlap.")
	OrderAssumed = declare("order-assumed", NeedsReview,
		"The load spans procedures or jobs that nothing in the input runs in order. They are taken in the order of their data flow.",
		"Add the calling script or sequence to the input, or check the order against your scheduler.")
	OtherWriters = declare("other-writers", NeedsReview,
		"Other jobs write the same table, and are not part of this load: another version of it, a different load, or a repair.",
		"Check which of them run in production. The decisions can choose another set of jobs.")
	UnsequencedJobs = declare("unsequenced-jobs", Warns,
		"The load is the one that a sequence runs. Other jobs write the same table, but no sequence in the input runs them.",
		"If a scheduler runs those jobs instead, choose them in the decisions.")
	SetUpLeftOut = declare("set-up-left-out", Informs,
		"Statements that create the table, or repeat the load, are not part of the nightly HQL.",
		"Nothing to do.")
	OneOffLeftOut = declare("one-off-left-out", NeedsReview,
		"A write looks like an initial load, seed rows, test data or a reset after a test, and is left out of the nightly HQL.",
		"Check that it does not run every night.")
	OutsideSource = declare("outside-source", NeedsReview,
		"The input empties a table and never refills it, or fills it only with literals. It is taken to be filled from outside.",
		"Land the table in Hive before each run.")
	WorkTableAssumed = declare("work-table-assumed", NeedsReview,
		"A table collects changes for the load, but nothing in the input empties it. It is taken to start each night empty.",
		"Check that something empties it.")
	RunsBefore = declare("runs-before", Warns,
		"The same job writes a table that the load then reads. That step has a script of its own.",
		"Run the scripts in the order of the plan.")
	FedByOtherJob = declare("fed-by-other-job", Informs,
		"Another job of the input writes a table that the load reads.",
		"Schedule this load after that table is loaded in Hive.")
	RunsAfter = declare("runs-after", Warns,
		"The same job writes a table after the load has read it, as with a watermark that several loads share. That step has a script of its own.",
		"Run the scripts in the order of the plan.")
	Interleaved = declare("interleaved", NeedsReview,
		"A statement that is not part of the load changes a table after the load has read it, and before the load is done. The load's script runs as a whole, so all of it sees that table either before or after the change.",
		"Check the order of the two scripts in the plan, and that the load does not need both states of the table.")
	PartOfALoad = declare("part-of-a-load", NeedsReview,
		"The input holds only a part of the load, such as the job that applies a delta without the job that finds it. The HQL does that part.",
		"Add the missing job or procedure to the input, or migrate it and schedule it beside this load.")
	HistoryEmptied = declare("history-emptied", NeedsReview,
		"The job empties the history table and then closes and inserts versions, so no history survives a run. The HQL does the same.",
		"If that statement is only run for a full reload, take it out of the input.")
	DefectKept = declare("defect-kept", Warns,
		"The job has a defect, and the HQL runs the job's statements as they are.",
		"Explain the defect's code for what it does to the table. Where the load can take the template, that form mends it.")
	TimeZoneDropped = declare("time-zone-dropped", NeedsReview,
		"A column is a timestamp with a time zone. Oracle compares such values as instants; a Hive timestamp has no zone.",
		"Convert these columns to one zone when you land the sources and import the history, and pass run_ts in that zone.")
	OneChangePerNight = declare("one-change-per-night", Warns,
		"A loop takes the source's rows in order, so it can make several versions of one key in a run. The HQL takes one row for each key, and stops if there are more.",
		"If a key can come twice, run the load once for each batch in turn, or keep only the key's last row in the source.")
	DateSpelledOut = declare("date-spelled-out", NeedsReview,
		"The job ends and starts versions at a date that is written into it, so someone edits it before each run. The HQL takes that date as a hivevar.",
		"Have the scheduler pass the date.")
	NearOpenEnd = declare("near-open-end", NeedsReview,
		"The end of an open row is not a date far in the future. Once it has passed, queries by date find no current row. The HQL keeps it.",
		"Choose a later open end in the decisions, and change it in the history that you import.")
	EndTakenForStamp = declare("end-taken-for-stamp", NeedsReview,
		"The job finds its current rows by a flag, and their end date is a parameter or another value that is not constant. The HQL writes that column as the job does, but the guards, check.hql and reconcile.hql pass it over as an audit stamp.",
		"Give the parameter its value in scd2hive.yaml, or spell the date out in the job.")
	FoldsRows = declare("folds-rows", NeedsReview,
		"The job groups or ranks source rows in a query that also reads the target. The HQL takes one source row for each key, and stops if there are more.",
		"If a key can have several rows, group or rank them in a subquery that does not read the target, and translate the job again.")
	DuplicatesDropped = declare("duplicates-dropped", NeedsReview,
		"The job removes duplicates by ROWID, which keeps whichever row is stored first or last. Hive has no ROWID, so the HQL keeps the row whose other columns sort first.",
		"If duplicates can differ, say in the job which one counts, as with ROW_NUMBER ordered by a timestamp.")
	StampNotRenewed = declare("stamp-not-renewed", NeedsReview,
		"The job rebuilds the table and stamps every row with the run's date or number. The HQL stamps only the rows that it closes or inserts.",
		"Check that nothing reads the stamp to tell whether the load has run.")
	EmptyVersionsKept = declare("empty-versions-kept", NeedsReview,
		"The job rebuilds the table without the versions that end as soon as they start, or before. The HQL keeps every closed version.",
		"Check that readers of the table can bear such versions, which come of two changes in one day.")
	MarksAssumed = declare("marks-assumed", NeedsReview,
		"The job marks or removes rows of its staging table to note what has changed. The HQL works that out without writing the table, and takes the marks to arrive unset.",
		"Check that the staging table is loaded afresh each night, and that nothing else reads the marks.")
	DefinedTooLate = declare("defined-too-late", NeedsReview,
		"A table's columns change after the load has begun to use it. The whole load was read with the later definition, so its types, defaults or column order may be wrong.",
		"Leave the change out of the input, or move it ahead of the load.")
	MayBeTouched = declare("may-be-touched", NeedsReview,
		"A statement that could not be read names a table that the load uses.",
		"Check what the statement does.")
)

// Why a load is manual.
var (
	UnfitPredicate = declare("unfit-predicate", Blocks,
		"A condition decides which rows are closed or inserted, and is neither the key, the test for a current row, a comparison of a column, nor a filter on the source.",
		"Assign the roles by hand on screen, or finish load.hql.draft.")
	UnfitWrite = declare("unfit-write", Blocks,
		"The job changes or deletes rows of the target in a way that the template has no slot for.",
		"Move that write out of the job, assign the roles by hand on screen, or finish load.hql.draft.")
	NoKey = declare("no-key", Blocks,
		"No set of columns was found by which every statement matches source rows with the target's rows.",
		"Choose the key on screen.")
	HalfLoad = declare("half-a-load", Blocks,
		"The input holds only a part of the load, such as the job that applies a delta without the job that finds it.",
		"Add the missing job or procedure to the input.")
	SeveralSources = declare("several-sources", Blocks,
		"The statements of the load read different sources, so one source query cannot stand for them all.",
		"Have the job read one staging table or view, or assign the roles by hand.")
	DependentIterations = declare("dependent-iterations", Blocks,
		"One pass of a loop uses what the pass before it left in a variable, so the result depends on the order of the rows.",
		"Express the dependency with an analytic function in the cursor's query.")
	VariableOpenEnd = declare("variable-open-end", Blocks,
		"The end date of an open row is a parameter, or an expression whose value is not certain, such as a year of two digits. The guards and checks need to know it.",
		"Give the parameter its value in scd2hive.yaml, or spell the date out in the job.")
	UnreadHistory = declare("unread-history", Blocks,
		"The job seems to keep versions, but in a way that fits no reading of its end date and its flag.",
		"Spell out the values that mark the current row, or assign the roles by hand.")
	DerivedHistory = declare("derived-history", Blocks,
		"The job works out whole histories in a query, with LEAD or by rebuilding the table, instead of closing and inserting versions. It needs no template.",
		"Port the query itself to an INSERT OVERWRITE.")
)
