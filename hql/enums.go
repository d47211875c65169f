package hql

// Role is what a column does in the load.
type Role uint8

const (
	// Carried is copied when a version opens, and opens none.
	Carried Role = iota
	// BusinessKey identifies the thing whose history is kept.
	BusinessKey
	// Tracked opens a version when it changes.
	Tracked
	// Overwritten is changed in place: type 1.
	Overwritten
	// Generated is a surrogate or durable key.
	Generated
	ValidFrom
	ValidTo
	CurrentFlag
	// Counter numbers the versions of a key.
	Counter
	// DeletedMark tells a tombstone from a living version.
	DeletedMark
	// Audit records when or by which run a row was written.
	Audit
	// Hash stores a digest of other columns, which the job compares in their place.
	Hash
)

func (r Role) String() string {
	return [...]string{
		"carried", "key", "tracked", "overwritten", "generated key", "valid from", "valid to", "current flag",
		"version counter", "deleted mark", "audit", "hash",
	}[r]
}

// Scope says which rows of a key an overwrite tests and changes.
type Scope uint8

const (
	// CurrentRow tests and changes the current row.
	CurrentRow Scope = iota
	// AllVersions tests the current row, and changes it and every closed one.
	AllVersions
	// EachVersion tests and changes every row of the key on its own.
	EachVersion
)

// DeletePolicy is the treatment of a key that is gone.
type DeletePolicy uint8

// The delete policies.
const (
	Ignore DeletePolicy = iota
	CloseRow
	Tombstone
)

func (p DeletePolicy) String() string { return [...]string{"ignore", "close", "tombstone"}[p] }

// Absence says what it means that a key has no source row.
type Absence uint8

const (
	// Stays means nothing: the source is incremental.
	Stays Absence = iota
	// Gone means that the key was deleted: the source is a full snapshot.
	Gone
	// GoneIfUnlisted means deleted if KeyList, the keys that still exist, lacks it too.
	GoneIfUnlisted
	// GoneIfListed means deleted if KeyList, the keys that were deleted, has it.
	GoneIfListed
)

// Ending relates the end of a closed version to the start of the next.
type Ending uint8

const (
	// UnrelatedEnd has no fixed relation to the next start.
	UnrelatedEnd Ending = iota
	// Exclusive ends at the next start.
	Exclusive
	DayBefore
	SecondBefore
)

func (e Ending) String() string {
	return [...]string{"unrelated", "exclusive", "day before", "second before"}[e]
}

// Stage is a part of the legacy job, and of the template.
type Stage uint8

// The stages, in the order in which rows pass them.
const (
	RewindStage Stage = iota
	SourceStage
	LookupStage
	CompareStage
	UpdateStage
	InsertKeyStage
	InsertVersionStage
	OverwriteStage
	DeleteStage
)
