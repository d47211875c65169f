package bind

import "scd2hive/translate/program"

// These have moved to package program.
var (
	TypeOf      = program.TypeOf
	ColumnTypes = program.ColumnTypes
	Converts    = program.Converts
	MadeUpName  = program.MadeUpName
)
