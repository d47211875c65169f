// Package lower turns the meaning that Oracle and DataStage give to a mapping into Hive text.
package lower

import (
	"scd2hive/internal/finding"
	"scd2hive/internal/hql"
	"scd2hive/internal/mapping"
)

// Load lowers a mapping. If a finding blocks, the load is fit only for hql.Draft.
func Load(m *mapping.Mapping, options Options) (*hql.Load, []finding.Finding) {
	return &hql.Load{Target: options.HiveTable(m.Target)},
		[]finding.Finding{finding.Unsupported.At(finding.Place{}, "slots are not lowered yet")}
}
