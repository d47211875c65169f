package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// odsSchema is suggested for the Hive tables that stand for files and for the tables of other databases.
const odsSchema = "ods"

// site is the database, and for a bare name the user, in which a stage finds a table.
type site struct {
	database          graph.Database
	connection, login string
}

func siteOf(access *graph.Access, table program.TableName) site {
	s := site{database: access.Database, connection: access.Connection}
	if table.Schema == "" {
		s.login = access.Login
	}
	return s
}

// contact is one link's use of a table.
type contact struct {
	site
	link *graph.Link
	// writes is false where the link reads the table.
	writes bool
}

func (t *translation) contacts() map[program.TableName][]contact {
	if t.touched != nil {
		return t.touched
	}
	t.touched = map[program.TableName][]contact{}
	for _, b := range t.bodies {
		for _, link := range b.graph.Links {
			for _, table := range b.tablesRead(link) {
				t.touched[table] = append(t.touched[table], contact{siteOf(link.Read, table), link, false})
			}
			if link.Write == nil || link.To == nil || !link.Write.Generated {
				continue
			}
			if table, _, ok := (node{b, link.To}).tableName(link.Write, link); ok {
				t.touched[table] = append(t.touched[table], contact{siteOf(link.Write, table), link, true})
			}
		}
	}
	return t.touched
}

func (b *body) tablesRead(link *graph.Link) []program.TableName {
	if link.Read == nil || link.From == nil {
		return nil
	}
	switch s := (node{b, link.From}).statement(link); {
	case s.table != nil:
		return []program.TableName{*s.table}
	case s.query != nil:
		return scansOf(func(v *program.Visitor) { v.Query(s.query) })
	}
	return nil
}

// locate tells a source table from a table of the same name in the warehouse. Hive has one space of names for
// both, so the source moves to the ODS schema. The warehouse is where the job writes the table, or looks it up.
func (n node) locate(table program.TableName, link *graph.Link) (program.TableName, []finding.Finding) {
	if written, ok := n.respelled(table, link); ok {
		return written, []finding.Finding{n.finding(finding.AssumedSameTable, link, "it looks up %s, which was taken for %s", spelled(table), spelled(written))}
	}
	contacts, here := n.contacts()[table], siteOf(link.Read, table)
	home := slices.IndexFunc(contacts, func(c contact) bool { return c.writes })
	if home < 0 {
		home = slices.IndexFunc(contacts, func(c contact) bool { return isLookedUp(c.link) })
	}
	if home < 0 || contacts[home].site == here {
		return table, nil
	}
	readAtHome := slices.ContainsFunc(contacts, func(c contact) bool { return !c.writes && c.site == contacts[home].site })
	if isLookedUp(link) && !readAtHome {
		return table, []finding.Finding{n.finding(finding.AssumedSameTable, link,
			"it reads %s over another connection than the job writes it", table)}
	}
	moved := program.TableName{Schema: odsSchema, Name: table.Name}
	if moved == table {
		moved.Name += "_source"
	}
	return moved, []finding.Finding{n.finding(finding.ForeignTable, link,
		"it reads %s over another connection than the job's other stages, so the table is expected in Hive as %s", table, moved)}
}

// respelled finds the table that the job updates, where it looks that up with no schema, or a parameter for one, or
// the other way round.
func (n node) respelled(table program.TableName, link *graph.Link) (program.TableName, bool) {
	writes := func(c contact) bool { return c.writes }
	if !isLookedUp(link) || slices.ContainsFunc(n.contacts()[table], writes) {
		return table, false
	}
	var found []program.TableName
	for other, contacts := range n.contacts() {
		if other.Name != table.Name || !n.mayShareSchema(table, other) {
			continue
		}
		// A table that is only filled may be a work table of the same name.
		i := slices.IndexFunc(contacts, func(c contact) bool { return c.writes && updatesRows(c.link) })
		if i >= 0 && contacts[i].database == link.Read.Database && contacts[i].connection == link.Read.Connection &&
			!slices.ContainsFunc(contacts, func(c contact) bool { return !c.writes && !n.totalsOnly(c.link) }) {
			found = append(found, other)
		}
	}
	if len(found) != 1 {
		return table, false
	}
	return found[0], true
}

// totalsOnly tells a read of the highest key from one of the table's rows.
func (n node) totalsOnly(link *graph.Link) bool {
	block, ok := n.queries[link].query.(*program.Select)
	return ok && block.Aggregates() && len(block.GroupBy) == 0
}

// mayShareSchema is false for two parameters, which one job means to differ, and for a default that says otherwise.
func (n node) mayShareSchema(a, b program.TableName) bool {
	if b.SchemaIsParam {
		a, b = b, a
	}
	usual := n.defaults[a.Schema]
	return a.Schema == "" || b.Schema == "" || a.SchemaIsParam && !b.SchemaIsParam && (usual == b.Schema || strings.HasPrefix(usual, "#"))
}

func spelled(table program.TableName) string {
	if table.SchemaIsParam {
		return "#" + table.Schema + "#." + table.Name
	}
	return table.String()
}

// isLookedUp reports whether a link's rows are the ones that others are compared with.
func isLookedUp(link *graph.Link) bool {
	for range MaxStages {
		stage := link.To
		switch {
		case link.Kind == graph.Reference:
			return true
		case stage == nil || len(stage.Outputs) == 0:
			return false
		case stage.Type == graph.ChangeCapture || stage.Type == graph.Difference:
			return link == stage.Inputs[0]
		case stage.Type == graph.Join || stage.Type == graph.Merge:
			return link != stage.Inputs[0]
		}
		link = stage.Outputs[0]
	}
	return false
}
