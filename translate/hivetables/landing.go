package hivetables

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/settings"
)

// Namesakes returns the tables in whose names a source's stands as whole words, the likeliest first: ods_crm_customer_df
// before customer_address for crm.customer.
func Namesakes(source hql.Table, tables []hql.Table) []hql.Table {
	like := slices.DeleteFunc(slices.Clone(tables), func(t hql.Table) bool { return !hasWords(t.Name, source.Name) })
	distance := func(t hql.Table) int {
		if source.Database != "" && hasWords(t.Database+"_"+t.Name, source.Database) {
			return len(t.Name) - len(source.Name)
		}
		return len(t.Name) + maxName
	}
	slices.SortFunc(like, func(a, b hql.Table) int { return cmp.Or(distance(a)-distance(b), strings.Compare(Key(a), Key(b))) })
	return like
}

// maxName is longer than any name.
const maxName = 1000

func hasWords(name, words string) bool { return strings.Contains("_"+name+"_", "_"+words+"_") }

// TemplateOf generalises a landing table's name: for crm.customer, ods.ods_crm_customer_df gives ods.ods_{schema}_{table}_df.
func TemplateOf(source, landing hql.Table) settings.Template {
	name := "_" + landing.Name + "_"
	if at := strings.LastIndex(name, "_"+source.Name+"_"); at >= 0 {
		name = name[:at] + "_{table}_" + name[at+len(source.Name)+len("__"):]
	}
	if source.Database != "" {
		name = strings.Replace(name, "_"+source.Database+"_", "_{schema}_", 1)
	}
	return settings.Template(landing.Database + "." + name[1:len(name)-1])
}
