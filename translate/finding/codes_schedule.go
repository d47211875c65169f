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
)
