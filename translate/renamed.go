package translate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
)

// changesSince says how the job differs from the one that decisions were made for. Giving a schema parameter its
// value renames tables, and may join some, but changes no job.
func (o *origin) changesSince(file settings.File, now settings.Fingerprint) []string {
	changes := now.ChangesSince(file.Fingerprint)
	if len(changes) == 0 {
		return nil
	}
	for _, reading := range o.shared.beforeSchemas {
		for _, earlier := range reading() {
			if earlier.isFormer(o) && len(earlier.fingerprint(earlier.recognisedWith(file.Jobs)).ChangesSince(file.Fingerprint)) == 0 {
				return nil
			}
		}
	}
	return changes
}

func (o *origin) isFormer(later *origin) bool {
	if o.job != nil || later.job != nil {
		return o.id == later.id
	}
	was, is := o.usual.Target, later.usual.Target
	return was == is || was.Name == is.Name && was.SchemaIsParam && strings.EqualFold(later.shared.Config.Parameters[was.Schema], is.Schema)
}

// maxSchemasApart is the most schema parameters of which each may have got its value at another time.
const maxSchemasApart = 3

// withoutSchemas returns the values of parameters as they may have been before some schemas were given.
func withoutSchemas(values map[string]string, tables []*program.Table) (earlier []map[string]string) {
	schemas := map[string]bool{}
	for _, table := range tables {
		schemas[table.Name.Schema] = table.Name.Schema != ""
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return !schemas[strings.ToLower(values[name])] })
	choices := 1
	if len(names) <= maxSchemasApart {
		choices = 1<<len(names) - 1
	}
	// Each bit of kept is a parameter that had its value already.
	for kept := range choices {
		fewer := maps.Clone(values)
		for i, name := range names {
			if kept>>i&1 == 0 {
				delete(fewer, name)
			}
		}
		earlier = append(earlier, fewer)
	}
	return earlier
}

// originsWith reads the project again under other values, as far as its loads and jobs. A project that cannot be read has none.
func (s *shared) originsWith(values map[string]string) []*origin {
	options := s.Options
	options.Config.Parameters = values
	legacy, err := read(context.Background(), options, func(Progress) {})
	if err != nil {
		return nil
	}
	other := newShared(options, legacy)
	var recognised []*scd2.Load
	for _, target := range other.recogniser.Targets() {
		recognised = append(recognised, other.recognise(target, nil))
	}
	origins := other.origins(recognised)
	return slices.Concat(origins, other.divide(origins, func(i int) settings.File { return origins[i].read }).jobs)
}
