package finding

// Codes about decisions, configuration and the project as a whole.
var (
	DecisionsMistake = declare("decisions-mistake", Blocks,
		"The load's decisions file has a mistake, so it is not known what was decided. The file is left as it is.",
		"Mend the line that the finding names, or delete the file to go back to the suggestion.")
	ImpossibleChoice = declare("impossible-choice", Blocks,
		"A decision cannot be carried out for this load, such as leaving it without a key or tracking a column that "+
			"does not come from the source.",
		"Change the choice on the screens, or at the line of the decisions file that the finding names.")
	JobChanged = declare("job-changed", NeedsReview,
		"The job does something else than when its decisions were made. Comments and layout do not count. The "+
			"decisions that still apply are kept, and the confirmation no longer holds.",
		"Look at what the message lists, then accept this finding on the screens. That records the job as it is now.")
	ReplayDiffers = declare("replay-differs", NeedsReview,
		"The job and its translation were both run on a few made-up rows, and left different history. Either the "+
			"translation is wrong, or it does not repeat a defect of the job.",
		"Read the example in the replay. Accept the finding if our rows are the ones you want.")
	DepartsFromJob = declare("departs-from-job", Warns,
		"In the replay, the decisions make the load give other rows than the suggested mapping does. "+
			"That is expected after a deliberate change, such as a NULL-safe comparison or a column no longer tracked.",
		"Expect reconcile.hql to show these differences during the parallel run.")
	MappedByHand = declare("mapped-by-hand", Informs,
		"Recognition gave up on this load, and it is built from the roles in its decisions. What blocked it is left "+
			"out of the HQL, and the load stays at review until each such finding has been accepted.",
		"Read each omission, and accept it only if the load is right without it.")
	CannotWrite = declare("cannot-write", Blocks,
		"The load was understood, but a name or an option cannot be written as HQL.",
		"Give the table a name that Hive accepts in scd2hive.yaml or the decisions, or change the option that the "+
			"message names.")
	SameHiveTable = declare("same-hive-table", Blocks,
		"One Hive table would serve two purposes, such as the target of two loads, or a source and a tmp table. Each night would destroy its rows.",
		"Give each a name of its own, under targets and tmp_table in scd2hive.yaml or in its decisions.")
	NamedInUnreadFile = declare("named-in-unread-file", NeedsReview,
		"A file that could not be read holds the name of a table that this load reads or writes. It may define the table, "+
			"or hold a part of the load, such as its deletes.",
		"Make the file readable: the report says why it is not. Accept the finding only if the file has no bearing on the load.")
	EditedByHand = declare("edited-by-hand", Warns,
		"A script in the output folder was changed by hand, so it was not replaced, and is not what the reports describe. --strict fails.",
		"Delete the file to get the generated one. Keep lasting changes in the decisions or in scd2hive.yaml.")
	TemplateUnproven = declare("template-unproven", NeedsReview,
		"The load takes the template, although replay has not found it equal to the job: replay is turned off, or the job's own statements cannot be translated.",
		"Run without --no-replay, or choose form: steps to see what is in the way. Accept the finding if the template does what you want.")
	DefaultNotApplied = declare("default-not-applied", Warns,
		"A default in scd2hive.yaml changes what the template does, and this load is written as its job's own statements.",
		"If the load fits the template, choose form: template in its decisions.")
	TiedToLoad = declare("tied-to-load", Blocks,
		"A statement outside a history load needs a value or rows from the middle of that load, or of a script on its other side. Each script runs as a whole, so none can give them.",
		"Move the statement in the job to before or after the load, with the queries that it needs.")
	WritesLandedTable = declare("writes-landed-table", Blocks,
		"The script would write a table that a rule under sources reads through a filter or partitions. Overwriting it would lose the other rows.",
		"Narrow the rule if the job is to fill the table. If you land the table yourself, put scheduled: false in the job's decisions.")
	NotScheduled = declare("not-scheduled", Warns,
		"The job is translated, but is not in the plan: it seems to be an alternative to another, or to be run by hand.",
		"If it runs each night, put scheduled: true in its decisions.")
	FeederManual = declare("feeder-manual", Warns,
		"A table that this reads is written by a job or load that has no HQL yet. The plan stops there.",
		"Mend that one, or fill the table by other means before this runs.")
	DuplicateFile = declare("duplicate-file", Informs,
		"Another file has the same content, so the two are one job.",
		"Nothing needs to be done.")
	InternalError = declare("internal-error", Blocks,
		"scd2hive met a fault of its own on this file or load. The others are not affected.",
		"Report the message as a bug, with the job if you can share it.")
)
