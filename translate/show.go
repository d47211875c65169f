package translate

import (
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// Defaults returns what the configuration chooses where the load's decisions do not.
func (l *Load) Defaults() settings.Policy { return l.origin.shared.Config.Defaults }

// RoleOf names a column's role. In the steps form only some roles are known, and the others have no name.
func (l *Load) RoleOf(column mapping.Column) string {
	if l.Form == settings.StepsForm && column.Role == mapping.Carried {
		return ""
	}
	return column.Role.String()
}

// Spell writes a slot of a mapping for people, calling the source row src as the evidence does.
func Spell(slot program.Expr) string { return program.Format(asEvidence(slot)) }

func asEvidence(e program.Expr) program.Expr {
	if column, ok := e.(*program.Column); ok && column.Table == mapping.New {
		return &program.Column{Table: "src", Name: column.Name, Type: column.Type}
	}
	return program.MapOperands(e, asEvidence)
}

var stageRoles = map[mapping.Stage][]mapping.Role{
	mapping.LookupStage: {mapping.BusinessKey}, mapping.CompareStage: {mapping.Tracked, mapping.Hash},
	mapping.UpdateStage: {mapping.ValidTo, mapping.CurrentFlag}, mapping.OverwriteStage: {mapping.Overwritten},
	mapping.InsertKeyStage: {mapping.ValidFrom}, mapping.InsertVersionStage: {mapping.ValidFrom}, mapping.DeleteStage: {mapping.DeletedMark},
}

// SubjectsOf returns the tables or columns that a stage of the template is about, to be pointed out in the legacy text.
func (l *Load) SubjectsOf(stage Stage) (names []string) {
	if l.Mapping == nil || stage.IsStatement() {
		return nil
	}
	for _, role := range stageRoles[stage.Stage] {
		names = append(names, l.Mapping.Named(role)...)
	}
	if stage.Stage == mapping.SourceStage {
		for _, table := range l.Reads {
			names = append(names, table.Name)
		}
	}
	return names
}
