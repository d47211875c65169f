package lower

import (
	"scd2hive/hql"
	"scd2hive/translate/program"
)

// Options are the user's choices. The zero value holds the defaults.
type Options struct {
	// Table gives a table's name in Hive. Nil means DefaultTable.
	Table func(program.TableName) hql.Table
	// Filter gives a Hive condition, over bare column names, that limits every read of a source table; or nothing.
	// It may refer to hivevars.
	Filter func(program.TableName) string
	// MayBeEmpty reports whether it is normal for a table's Filter to match no row. Otherwise that stops the script.
	MayBeEmpty func(program.TableName) bool
	// Holding says how a table is held. Nil means that each has been landed, and has no definition.
	Holding func(program.TableName) Holding
	Oracle  Database
	// Params holds known values, by hivevar name. Each is written in place of its hivevar.
	Params map[string]string
	// Types replaces the Hive type of a legacy type. A key is a spelling such as "date", "number" or "varchar2(10)";
	// one with a size wins over one without. CheckType validates an entry.
	Types map[string]string
	// Functions maps a function's name, in lower case, to a Hive function or to an expression in which {1}, {2} and so
	// on stand for the arguments. It wins over the built-in translation.
	Functions map[string]string
	// SourceColumns are columns of the source to keep although no slot reads them.
	SourceColumns []string
}

// Database holds the settings of the legacy database that its jobs do not show. Each may be empty.
type Database struct {
	// Charset is NLS_CHARACTERSET, which CheckCharset validates.
	Charset string
	// DateFormat and TimestampFormat are NLS_DATE_FORMAT and NLS_TIMESTAMP_FORMAT, which CheckDateFormat validates.
	DateFormat, TimestampFormat string
}

// DefaultTable keeps a table's schema and name.
func DefaultTable(name program.TableName) hql.Table {
	if name.SchemaIsParam {
		return hql.Table{DatabaseVar: name.Schema, Name: name.Name}
	}
	return hql.Table{Database: name.Schema, Name: name.Name}
}

// HiveTable returns a table's name in Hive, with the value of a known parameter in place of its hivevar.
func (o Options) HiveTable(name program.TableName) hql.Table {
	rename := o.Table
	if rename == nil {
		rename = DefaultTable
	}
	table := rename(name)
	if database, known := o.Params[table.DatabaseVar]; known {
		table.Database, table.DatabaseVar = database, ""
	}
	return table
}
