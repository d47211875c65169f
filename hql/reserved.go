package hql

import "strings"

// reserved holds each keyword that the parser of Hive 2.3, 3.1 or 4 refuses as the name of a column, a table or an
// alias, and those that the language manual reserves.
var reserved = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		all alter and anti any application array as authorization between bigint binary boolean both by cache case cast char
		cluster column commit compactionid conf constraint convert create cross cube current current_catalog current_date
		current_schema current_timestamp current_user cursor database date dayofweek ddl dec decimal delete describe distinct
		distribute div double drop else end except exchange exists extended external extract false fetch float floor following
		for force foreign from full function grant group grouping having if import in inner insert int integer intersect
		interval into is join lateral leading left less like limit local macro map merge minus more none not null numeric of
		offset older on only or order out outer over partialscan partition percent pkfk_join preceding precision prepare
		preserve primary procedure qualify range reads real reduce references regexp revoke right rlike rollback rollup row
		rows select semi set smallint some sort start sync table tablesample than then time timestamp timestamplocaltz to
		trailing transform trigger true truncate unbounded union unique uniquejoin update user using values varchar views when
		where window with`) {
		words[word] = true
	}
	return words
}()
