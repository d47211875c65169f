package translate

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"scd2hive/translate/finding"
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
	options.Config.Parameters, options.NoHQL = values, true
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

// hasGivenSchema reports whether a table's schema is the value of a parameter, so that the table once went by its bare name.
func (s *shared) hasGivenSchema(table program.TableName) bool {
	return len(s.parametersNaming(table)) > 0
}

func (s *shared) parametersNaming(table program.TableName) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Config.Parameters)), func(name string) bool {
		return table.Schema == "" || table.SchemaIsParam || !strings.EqualFold(s.Config.Parameters[name], table.Schema)
	})
}

// readDecisions reads a load's file. Without one, it takes that of the name which the load had before its schema was given.
// The file stays where it is, so it also holds if the schema is taken back. namesakes counts the loads with its bare name.
func (o *origin) readDecisions(namesakes int) {
	target, names := o.usual.Target, []string{o.id}
	for _, parameter := range o.shared.parametersNaming(target) {
		names = append(names, "$"+parameter+"."+target.Name)
	}
	if len(names) > 1 && namesakes == 1 {
		names = append(names, target.Name)
	}
	for i, name := range names {
		file, mistake := settings.ReadDecisions(o.shared.Decisions, name)
		isThere := mistake != nil || !file.Equal(settings.Decisions{})
		if i == 0 || isThere {
			o.read, o.mistake = file, mistake
		}
		if isThere {
			return
		}
	}
}

// chosenSource is the name in Hive that the decisions give a table, also from before its schema was given.
func (l *Load) chosenSource(table program.TableName) settings.HiveTable {
	if chosen := l.file.Sources[table.String()]; chosen != "" || !l.readsUnderSchema(table.Name) || !l.origin.shared.hasGivenSchema(table) {
		return chosen
	}
	return l.file.Sources[table.Name]
}

// readsUnderSchema reports whether a bare name in the decisions is that of one table, whose schema has been given since.
func (l *Load) readsUnderSchema(name string) bool {
	namesakes := slices.DeleteFunc(slices.Clone(l.Reads), func(table program.TableName) bool {
		return table.Name != name || table.String() != name && !l.origin.shared.hasGivenSchema(table)
	})
	return len(namesakes) == 1 && namesakes[0].String() != name
}

// acceptedBeforeSchemas returns the acceptance that covered a finding while its tables had their former names, if any did.
func (e *evaluation) acceptedBeforeSchemas(f finding.Finding) settings.Acceptance {
	if !slices.ContainsFunc(e.decided.Accepted, func(a settings.Acceptance) bool { return a.Code == f.Code }) {
		return settings.Acceptance{}
	}
	s := e.origin.shared
	for _, reading := range s.beforeSchemas[len(e.former):] {
		e.former = append(e.former, sync.OnceValue(func() *Load {
			origins := reading()
			if i := slices.IndexFunc(origins, func(earlier *origin) bool { return earlier.isFormer(e.origin) }); i >= 0 {
				return origins[i].evaluate(e.file)
			}
			return &Load{}
		}))
	}
	var qualifiers []string
	for _, value := range slices.Sorted(maps.Values(s.Config.Parameters)) {
		qualifiers = append(qualifiers, strings.ToLower(value)+".", "")
	}
	bare := strings.NewReplacer(qualifiers...).Replace
	for _, former := range e.former {
		for _, was := range former().Findings {
			if was.Accepted && was.Code == f.Code && was.Place == f.Place && bare(was.Message) == bare(f.Message) {
				return was.Acceptance
			}
		}
	}
	return settings.Acceptance{}
}
