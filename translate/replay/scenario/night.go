package scenario

import (
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

// entity is the rows of one business key.
type entity struct {
	id       int
	settings []setting
	absent   []bool
}

func (e entity) with(t *attribute, s setting) entity {
	e.settings = slices.Clone(e.settings)
	e.settings[t.index] = s
	return e
}

func (e entity) toggled(s *source) entity {
	e.absent = slices.Clone(e.absent)
	e.absent[s.index] = !e.absent[s.index]
	return e
}

// Scene is the contents of the sources, whatever the date.
type Scene struct {
	// world fills the parameters, and the tables that have one row for all entities.
	world    entity
	entities []entity
	// otherKeys is the number of entities at the end that are there only to be left alone.
	otherKeys int
}

func sceneOf(e entity) *Scene { return &Scene{world: e, entities: []entity{e}} }

// Alone returns the scene without the other keys.
func (s *Scene) Alone() *Scene {
	return &Scene{world: s.world, entities: s.entities[:len(s.entities)-s.otherKeys]}
}

// Night is the input of one run.
type Night struct {
	Clock  time.Time
	Params []Param
	Tables []Table
}

// Param is a parameter's value.
type Param struct {
	Name  string
	Value value.Value
}

// Table is the rows of a source. Columns that the job does not read are NULL.
type Table struct {
	Definition *program.Table
	Rows       []interp.Row
	// Read are the positions of the columns that it does read, in order.
	Read []int
}

// Night returns a scene as it is on a night, counted from 0.
func (p *Plan) Night(scene *Scene, number int) *Night {
	night := &Night{Clock: clockOf(number), Tables: make([]Table, len(p.sources))}
	for _, c := range p.params {
		night.Params = append(night.Params, Param{c.Name, p.valueIn(c, scene.world, number)})
	}
	for i, s := range p.sources {
		entities := scene.entities
		if !s.perEntity {
			entities = []entity{scene.world}
		}
		night.Tables[i] = Table{Definition: s.definition, Read: s.read}
		for _, e := range entities {
			if !e.absent[i] {
				night.Tables[i].Rows = p.appendRows(night.Tables[i].Rows, s, e, number)
			}
		}
	}
	return night
}

// appendRows adds an entity's rows to a table, unless it has them already, as a lookup that two entities share does.
func (p *Plan) appendRows(rows []interp.Row, s *source, e entity, night int) []interp.Row {
	for _, c := range s.cells {
		if t := c.attribute; e.settings[t.index].kind == spread {
			for _, v := range t.equals[:min(len(t.equals), maxConstants)] {
				rows = p.appendRows(rows, s, e.with(t, constantly(v)), night)
			}
			return rows
		}
	}
	width := len(s.definition.Columns)
	row := make(interp.Row, width+1)
	for _, c := range s.cells {
		row[c.position] = p.valueIn(c, e, night)
	}
	if slices.ContainsFunc(rows, func(other interp.Row) bool { return slices.Equal(other[:width], row[:width]) }) {
		return rows
	}
	p.rowID--
	row[width] = value.Int(p.rowID)
	return append(rows, row)
}

func (p *Plan) valueIn(c *cell, e entity, night int) value.Value {
	own := func(c *cell) value.Value {
		return p.render(c, rendering{setting: e.settings[c.attribute.index], entity: e.id, night: night})
	}
	if len(c.attribute.digestOf) == 0 {
		return own(c)
	}
	inputs := make([]value.Value, len(c.attribute.digestOf))
	for i, t := range c.attribute.digestOf {
		inputs[i] = own(t.cells[0])
	}
	digest, _ := c.spell(value.Opaque("digest", inputs...)) // An opaque value converts to anything.
	return digest
}
