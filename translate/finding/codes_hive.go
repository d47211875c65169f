package finding

// Codes about the tables as a Hive has defined them.
var (
	HiveDiffers = declare("hive-differs", NeedsReview,
		"A table in Hive is not as the script takes it to be: one that it writes has other columns, types or partitions, or one that it reads has partitions and no filter.",
		"Rebuild the table from ddl.hql, or set types, the layout or a filter under sources in scd2hive.yaml. Then read the definitions again with --hive.")
	HiveLacksColumn = declare("hive-lacks-column", Warns,
		"A source table in Hive lacks a column that the job names. Hive refuses the script if it reads that column.",
		"Land the column, or name another table under sources in scd2hive.yaml. scd2hive verify shows whether the script compiles.")
)
