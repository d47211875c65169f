package finding

// Codes that every reader and pass may raise.
var (
	Unreadable = declare("unreadable", Blocks,
		"The file or job could not be read at all, so nothing is known about the tables it writes.",
		"The message names the cause. Export the job again, or pass --encoding if the text is not UTF-8.")
	LimitExceeded = declare("limit-exceeded", Blocks,
		"The input is past one of the stated limits on size, nesting or growth from inlining, and was refused.",
		"Split the file, or simplify the statement that the message names.")
	Unsupported = declare("unsupported", Blocks,
		"The load depends on a construct that scd2hive cannot translate with the same meaning.",
		"Rewrite the construct in the job, or finish load.hql.draft by hand.")
)
