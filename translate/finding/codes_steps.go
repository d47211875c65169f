package finding

// Codes of the steps form.
var (
	DependentRows = declare("dependent-rows", Blocks,
		"A pass of a loop uses what an earlier pass left, in a variable or in a table, so the passes cannot run as one set.",
		"Rewrite the loop so that each row touches only rows of its own key, or say it with an analytic function.")
	IndependentRows = declare("independent-rows", Informs,
		"A loop became statements over all its rows at once. That is the same only while no two of its rows work on one row of a table, "+
			"so the script checks this each night, and stops if they do.",
		"Nothing, unless the loop's query can give a key twice. Then sort it by key and time, or remove the duplicates.")
	RepeatedKeys = declare("repeated-keys", NeedsReview,
		"A loop seems to be meant for several rows of one key in a night. The script follows it for a limited number of them, and stops if there are more.",
		"Accept the finding if the number is enough. Otherwise say the loop with LEAD or GROUP BY, or run the load more often.")
	UnseededSequence = declare("unseeded-sequence", NeedsReview,
		"A sequence's numbers are stored only inside other values, so the script cannot tell from imported rows which ones are taken.",
		"Before the first night, put the legacy sequence's last number into the table that the message names. Then accept the finding.")
)
