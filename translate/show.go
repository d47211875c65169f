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
