package finding

// RaiseLeftOut is for an error that a job cannot be meant to raise every night.
var RaiseLeftOut = declare("raise-left-out", NeedsReview,
	"The job raises an error on no condition, just after calling code that is not in the input. That code is taken to skip it on a good night, by raising an exception that the job handles. The HQL does not stop here.",
	"Check what the job tests this way, and make that check before the load.")
