module scd2hive

go 1.26
