package mapping

import "scd2hive/hql"

// The template defines what its slots can say.
type (
	Role         = hql.Role
	Scope        = hql.Scope
	DeletePolicy = hql.DeletePolicy
	Absence      = hql.Absence
	Ending       = hql.Ending
	Stage        = hql.Stage
)

// The values of those types.
const (
	Carried     = hql.Carried
	BusinessKey = hql.BusinessKey
	Tracked     = hql.Tracked
	Overwritten = hql.Overwritten
	Generated   = hql.Generated
	ValidFrom   = hql.ValidFrom
	ValidTo     = hql.ValidTo
	CurrentFlag = hql.CurrentFlag
	Counter     = hql.Counter
	DeletedMark = hql.DeletedMark
	Audit       = hql.Audit
	Hash        = hql.Hash

	CurrentRow  = hql.CurrentRow
	AllVersions = hql.AllVersions
	EachVersion = hql.EachVersion

	Ignore    = hql.Ignore
	CloseRow  = hql.CloseRow
	Tombstone = hql.Tombstone

	Stays          = hql.Stays
	Gone           = hql.Gone
	GoneIfUnlisted = hql.GoneIfUnlisted
	GoneIfListed   = hql.GoneIfListed

	UnrelatedEnd = hql.UnrelatedEnd
	Exclusive    = hql.Exclusive
	DayBefore    = hql.DayBefore
	SecondBefore = hql.SecondBefore

	RewindStage        = hql.RewindStage
	SourceStage        = hql.SourceStage
	LookupStage        = hql.LookupStage
	CompareStage       = hql.CompareStage
	UpdateStage        = hql.UpdateStage
	InsertKeyStage     = hql.InsertKeyStage
	InsertVersionStage = hql.InsertVersionStage
	OverwriteStage     = hql.OverwriteStage
	DeleteStage        = hql.DeleteStage
)
