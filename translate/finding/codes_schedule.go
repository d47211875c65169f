package finding

// Codes about the order of a night.
var (
	CircularOrder = declare("circular-order", NeedsReview,
		"Some scripts each have to run before another of them, so no order suits all. One of them reads what the night "+
			"before has left, as a job that reads a watermark does.",
		"Add the sequence or the driver procedure that runs them to the input. Accept the finding if the order that it names is right.")
	WritersUnordered = declare("writers-unordered", NeedsReview,
		"Several scripts write one table, and neither a sequence, a driver nor the flow of data says which goes first. "+
			"They never run side by side, but another order may give other rows.",
		"Add the sequence or the driver procedure that runs them to the input, and take out jobs that no longer run. "+
			"Accept the finding if the order that it names is right.")
	ChangesSource = declare("changes-source", NeedsReview,
		"A job removes or changes rows of a table that is landed from outside, and other scripts read that table. The plan runs the job first, "+
			"but it may be a clean-up that runs last, or a repair that is run by hand.",
		"Add the sequence or the driver procedure to the input, or put scheduled: false in the job's decisions. Accept the finding if the job does run first each night.")
)
