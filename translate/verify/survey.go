package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// Keys says whether a key is unique and never NULL among some rows.
type Keys struct {
	// Among is "source" or "current".
	Among    string `json:"among"`
	Rows     int64  `json:"rows"`
	Repeated int64  `json:"repeated_keys"`
	Null     int64  `json:"null_rows"`
	// Examples are the worst keys, each with the number of its rows.
	Examples []Count `json:"-"`
}

// Sound reports whether it is.
func (k Keys) Sound() bool { return k.Repeated+k.Null == 0 }

// Summary quotes no row.
func (k Keys) Summary() string {
	among := map[string]string{"source": "tonight's source", "current": "the current rows"}[k.Among]
	if k.Sound() {
		return fmt.Sprintf("%s (%d): the key is unique and never NULL", among, k.Rows)
	}
	return fmt.Sprintf("%s (%d): keys that repeat: %d; rows with NULL in the key: %d", among, k.Rows, k.Repeated, k.Null)
}

// Keys is for a night that has a History. The steps form has no one source, and a table that is not there has no current rows.
func (c Client) Keys(ctx context.Context, night hql.Night, progress Progress) ([]Keys, error) {
	var found []Keys
	err := c.visit(ctx, progress, func(v *visit) error {
		site, err := v.site(night, nil)
		if err != nil {
			return err
		}
		check, err := night.KeyCheck(site)
		if err != nil {
			return err
		}
		if _, err := v.run(check.Trial); err != nil {
			return err
		}
		for _, side := range [][2]string{{"source", check.Source}, {"current", check.Current}} {
			if side[1] == "" {
				continue
			}
			result, err := v.query(side[1])
			if err != nil {
				return named(check.Trial, err)
			}
			keys := Keys{Among: side[0], Rows: result.number(0, "row_count"), Repeated: result.number(0, "repeated_keys"), Null: result.number(0, "null_rows")}
			for i := range result.rows {
				if copies := result.number(i, "copies"); copies > 1 || result.text(i, "is_null") == "true" {
					keys.Examples = append(keys.Examples, Count{result.text(i, "key_text"), copies})
				}
			}
			found = append(found, keys)
		}
		return nil
	})
	return found, err
}

// Changes says which comparisons hold together in tonight's rows, so that the total of any choice of columns follows
// without another query.
type Changes struct {
	// Matched counts the source rows that meet a current row.
	Matched int64

	comparisons []mapping.Comparison
	places      map[string]int
	// patterns have a 1 for each comparison that holds.
	patterns []Count
	holds    []int64
}

// Changes is for a load in the template form that is not manual.
func (c Client) Changes(ctx context.Context, load *translate.Load, progress Progress) (*Changes, error) {
	night, comparisons := load.EveryComparison()
	changes := &Changes{comparisons: comparisons, places: map[string]int{}, holds: make([]int64, len(comparisons))}
	for i, comparison := range comparisons {
		changes.places[program.Format(comparison.Test)] = i
	}
	return changes, c.visit(ctx, progress, func(v *visit) error {
		site, err := v.site(night, nil)
		if err != nil {
			return err
		}
		if !site.Has(night.Load.Target) {
			return &server.Error{Cause: server.NoSuchTable, Message: "Hive has no table " + hivetables.Key(night.Load.Target) + " yet, so every row would be new"}
		}
		trial, query, err := night.ChangeSurvey()
		if err != nil {
			return err
		}
		if _, err := v.run(trial); err != nil {
			return err
		}
		result, err := v.query(query)
		for i := range result.rows {
			changes.add(Count{result.text(i, "pattern"), result.number(i, "row_count")})
		}
		return named(trial, err)
	})
}

func (c *Changes) add(pattern Count) {
	c.patterns, c.Matched = append(c.patterns, pattern), c.Matched+pattern.Count
	for i := range c.holds {
		if pattern.has(i) {
			c.holds[i] += pattern.Count
		}
	}
}

func (c Count) has(place int) bool {
	return place < len(c.Name) && strings.HasPrefix(c.Name[place:], "1")
}

// Of returns the rows in which a column differs, by the test that a mapping has for it alone, or else by the one that
// ticking it would give.
func (c *Changes) Of(m *mapping.Mapping, column string) (rows int64, known bool) {
	isAlone := func(comparison mapping.Comparison) bool { return slices.Equal(comparison.Columns, []string{column}) }
	if i := slices.IndexFunc(m.Comparisons, isAlone); i >= 0 {
		if place, ok := c.places[program.Format(m.Comparisons[i].Test)]; ok {
			return c.holds[place], true
		}
	}
	for i, comparison := range slices.Backward(c.comparisons) {
		if isAlone(comparison) {
			return c.holds[i], true
		}
	}
	return 0, false
}

// Total returns the rows that would open a version under a mapping. It is not known if that has a test which was not counted.
func (c *Changes) Total(m *mapping.Mapping) (rows int64, known bool) {
	if m.EveryRow {
		return c.Matched, true
	}
	var places []int
	for _, comparison := range m.Comparisons {
		place, ok := c.places[program.Format(comparison.Test)]
		if !ok {
			return 0, false
		}
		places = append(places, place)
	}
	for _, pattern := range c.patterns {
		if slices.ContainsFunc(places, pattern.has) {
			rows += pattern.Count
		}
	}
	return rows, true
}
