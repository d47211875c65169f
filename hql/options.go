package hql

// Options are the choices that come from the configuration and the decisions. The zero value holds the defaults.
type Options struct {
	Layout Layout
	// Tmp, Previous and Legacy default to the target's name with _tmp, _prev and _legacy. Legacy is the copy of the
	// legacy job's result that reconcile.hql reads.
	Tmp, Previous, Legacy Table
	Format                StorageFormat
	// External makes the tables external ones that own their files, for a site that refuses managed tables which are
	// not transactional.
	External bool
	// Settings are set after the script's own, so they win.
	Settings []Setting
	// GuardsOff lists data guards that are left out.
	GuardsOff []Guard
	// MaxCloseShare is the share of the current rows that one run may close, above 0 and up to 1. Zero means
	// DefaultMaxCloseShare.
	MaxCloseShare float64
	// KeepLatestBy names a column of the source. Of rows with one key, the one with its highest value is loaded.
	KeepLatestBy string
	// KeepPrevious copies the table before each publish, for rollback.hql.
	KeepPrevious bool
	Header       Header
}

// DefaultMaxCloseShare is the limit of the CloseShare guard.
const DefaultMaxCloseShare = 0.5

// Layout is the form of the nightly statements and of the table. All layouts give the same rows.
type Layout string

// The layouts. The default is CTELayout.
const (
	CTELayout        Layout = "cte"
	SinglePassLayout Layout = "single-pass"
	// PartitionedLayout adds a partition column to the table, so that a night need not read old versions.
	PartitionedLayout Layout = "partitioned"
)

// StorageFormat is the file format of the tables.
type StorageFormat string

// The storage formats. The default is Parquet.
const (
	Parquet StorageFormat = "parquet"
	ORC     StorageFormat = "orc"
)

// Setting is a Hive property.
type Setting struct {
	Name, Value string
}

// Header is what the top of each script says about its origin.
type Header struct {
	// Jobs names the legacy jobs, one line each.
	Jobs []string
	// Review says that the load's status is review and not ready.
	Review bool
	// Findings are listed under the status, one line each.
	Findings []string
}

// Guard is the stable name of a reason to stop a load.
type Guard string

// The data guards, which can be turned off.
const (
	DuplicateKeys         Guard = "duplicate-keys"
	NullKey               Guard = "null-key"
	BackdatedRun          Guard = "backdated-run"
	EmptySource           Guard = "empty-source"
	EmptyPartition        Guard = "empty-partition"
	CloseShare            Guard = "close-share"
	NoCurrentRows         Guard = "no-current-rows"
	SourceValues          Guard = "source-values"
	TwoCurrentRows        Guard = "two-current-rows"
	DuplicateSurrogateKey Guard = "duplicate-surrogate-key"
	HistoryShrinks        Guard = "history-shrinks"
	EndsBeforeStart       Guard = "ends-before-start"
)

// The guards that are always on.
const (
	BadHivevar        Guard = "bad-hivevar"
	BadEncoding       Guard = "bad-encoding"
	ForeignTable      Guard = "foreign-table"
	StartNotLater     Guard = "start-not-later"
	InexactTime       Guard = "inexact-time"
	RepeatedRun       Guard = "repeated-run"
	EmptiedPartition  Guard = "emptied-partition"
	EmptyTable        Guard = "empty-table"
	NullStart         Guard = "null-start"
	UnfinishedPublish Guard = "unfinished-publish"
	ColumnOrder       Guard = "column-order"
	UncheckedTmp      Guard = "unchecked-tmp"
	NoPreviousTable   Guard = "no-previous-table"
)

// DataGuards returns the guards that can be turned off.
func DataGuards() []Guard {
	return []Guard{
		DuplicateKeys, BackdatedRun, EmptySource, EmptyPartition, CloseShare, NoCurrentRows, SourceValues, NullKey,
		TwoCurrentRows, DuplicateSurrogateKey, HistoryShrinks, EndsBeforeStart,
	}
}
