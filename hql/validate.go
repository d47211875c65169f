package hql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func (w *writer) validate() error {
	return cmp.Or(w.validateTables(), w.validateColumns(), w.validateQueries(), w.validateSlots(), w.validateOptions())
}

// cteNames would hide a table of the same name.
var cteNames = []string{
	"tmp_new", "tmp_base", "tmp_undo", "tmp_overwrite", markersCTE, "tmp_self1", "tmp_main", "tmp_change", "tmp_exists_no", "tmp_exists_no_ins",
	"tmp_change_update", "tmp_change_ins", "tmp_his_update", "tmp_his", "tmp_rows", "tmp_numbered",
}

func (w *writer) validateTables() error {
	tables := append(w.ownTables(), w.seal, w.undo, w.runs, w.Legacy)
	for i, table := range tables {
		if err := cmp.Or(CheckTableName(table.Name), CheckTableName(cmp.Or(table.DatabaseVar, table.Database, "default"))); err != nil {
			return err
		}
		name := strings.ToLower(table.plain())
		for _, other := range tables[:i] {
			switch {
			case strings.EqualFold(other.plain(), name):
				return fmt.Errorf("the table %s is named for two purposes, and one would overwrite the other", name)
			case strings.EqualFold(other.Name, table.Name) && (other.Database == "" || table.Database == "") && table != w.Legacy:
				return fmt.Errorf("%s and %s may be the same table, and one would overwrite the other", other.plain(), table.plain())
			}
		}
		if slices.Contains(cteNames, name) {
			return fmt.Errorf("the table %s has the name of one of the template's CTEs: give it a database", name)
		}
	}
	for _, p := range w.Params {
		if err := CheckTableName(p.Name); err != nil {
			return err
		}
	}
	return nil
}

func validateNames(names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if err := CheckColumnName(name); err != nil {
			return err
		}
		if seen[strings.ToLower(name)] {
			return fmt.Errorf("two columns are named %s", name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}

func (w *writer) validateColumns() error {
	for _, c := range w.Columns {
		if c.Type == "" {
			return fmt.Errorf("the column %s has no type", c.Name)
		}
	}
	named := []string{w.SurrogateKey, w.Validity.From, w.Validity.To}
	if w.Flag != nil {
		named = append(named, w.Flag.Column)
	}
	for _, name := range named {
		if name != "" && w.column(name).Name == "" {
			return fmt.Errorf("the table has no column %s", name)
		}
	}
	return validateNames(w.columnNames())
}

func (w *writer) validateQueries() error {
	taken := []string{sourceWork, allRowsWork, keyListWork, sourceGuardWork, undoWork, changesWork, deltaWork, partitionsWork, beforeWork, afterWork}
	for _, query := range w.Staging {
		if slices.Contains(taken, query.Name) {
			return fmt.Errorf("the name of the staging step %s is taken", query.Name)
		}
		taken = append(taken, query.Name)
	}
	for _, query := range w.queries() {
		if query.Body == nil {
			return fmt.Errorf("the query %s is empty", query.Name)
		}
		if err := cmp.Or(CheckTableName(query.Name), validateNames(query.Columns)); err != nil {
			return err
		}
		for _, check := range query.Checks {
			if err := validateReads("a check", check.Fails, query.Columns, nil); err != nil {
				return err
			}
		}
	}
	if w.usesKeyList() && (w.Deletes.KeyList == nil || len(w.Deletes.KeyList.Columns) != len(w.Keys)) {
		return errors.New("the key list must have one column for each key")
	}
	return nil
}

func validateReads(slot string, e Expr, newColumns, oldColumns []string) error {
	for c := range e.leaves(anyRow) {
		if c.row == newRow && !slices.Contains(newColumns, c.text) || c.row == oldRow && !slices.Contains(oldColumns, c.text) {
			return fmt.Errorf("%s reads %s, which is not there", slot, c)
		}
	}
	return nil
}

func (w *writer) validateSlots() error {
	if len(w.Keys) == 0 || slices.ContainsFunc(w.Keys, func(k Key) bool { return k.Source.IsZero() || k.Target.IsZero() }) {
		return errors.New("the load has no business key")
	}
	if w.Current.IsZero() {
		return errors.New("the load has no test for a current row")
	}
	source, target := w.Source.Columns, w.columnNames()
	errs := []error{
		validateReads("a check of a hivevar", together(mapped(w.ParamChecks, func(c Check) Expr { return c.Fails })...), nil, nil),
		validateReads("a key", together(w.sourceKeys()...), source, nil),
		validateReads("a key", together(w.targetKeys()...), nil, target),
		validateReads("the test for a current row", w.Current, nil, target),
		validateReads("a comparison", together(together(w.Comparisons...), w.ChangeOnlyIf), source, target),
		validateReads("the test for a deletion", together(w.Deletes.Marked, w.Deletes.OnlyIf), source, target),
		w.validateList("a new key", w.NewKey, source, nil),
		w.validateList("a new version", w.NewVersion, source, target),
		w.validateList("a closed row", w.Close, source, target),
		w.validateList("a deleted row", w.Deletes.Close, source, target),
		w.validateList("a tombstone", w.Deletes.Tombstone, source, target),
	}
	for _, o := range w.Overwrites {
		errs = append(errs, validateReads("an overwrite", o.Test, source, target), w.validateList("an overwrite", o.Set, source, target))
	}
	if w.Rewind != nil {
		errs = append(errs, validateReads("the undo step", together(w.Rewind.Drop, w.Rewind.Reopen), nil, target),
			w.validateList("the undo step", w.Rewind.Set, nil, target))
	}
	return cmp.Or(append(errs, w.validateInsertions())...)
}

func (w *writer) validateList(slot string, list []Assignment, newColumns, oldColumns []string) error {
	for _, a := range list {
		if w.column(a.Column).Name == "" {
			return fmt.Errorf("%s assigns %s, which the table does not have", slot, a.Column)
		}
		if a.Value.IsZero() && a.Sequence == "" {
			return fmt.Errorf("%s has no value for %s", slot, a.Column)
		}
		if err := validateReads(slot, a.Value, newColumns, oldColumns); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) validateInsertions() error {
	for _, list := range w.insertions() {
		for _, c := range w.Columns {
			if _, ok := assignmentTo(list, c.Name); !ok {
				return fmt.Errorf("an inserted row has no value for %s", c.Name)
			}
		}
	}
	inPlace := [][]Assignment{w.Close, w.Deletes.Close}
	for _, o := range w.Overwrites {
		inPlace = append(inPlace, o.Set)
	}
	if generates(inPlace...) || w.Rewind != nil && generates(w.Rewind.Set) {
		return errors.New("only an inserted row can get a generated key")
	}
	return nil
}

func (w *writer) validateOptions() error {
	switch {
	case w.Layout != CTELayout && w.Layout != SinglePassLayout && w.Layout != PartitionedLayout:
		return fmt.Errorf("the layout %q is not %s, %s or %s", w.Layout, CTELayout, SinglePassLayout, PartitionedLayout)
	case w.PartitionColumns > 0 && w.PartitionColumns >= len(w.Columns):
		return errors.New("every column of the table is a partition column")
	case w.Format != Parquet && w.Format != ORC:
		return fmt.Errorf("the storage format %q is neither %s nor %s", w.Format, Parquet, ORC)
	case !(w.MaxCloseShare > 0 && w.MaxCloseShare <= 1):
		return fmt.Errorf("the share of rows that may close must be above 0 and at most 1, not %v", w.MaxCloseShare)
	case w.KeepLatestBy != "" && !slices.Contains(w.Source.Columns, w.KeepLatestBy):
		return fmt.Errorf("the source has no column %s by which to keep the latest row: it has %s", w.KeepLatestBy, strings.Join(w.Source.Columns, ", "))
	}
	for _, guard := range w.GuardsOff {
		if !slices.Contains(DataGuards(), guard) {
			return fmt.Errorf("%q is not a guard that can be turned off", guard)
		}
	}
	for _, s := range w.Settings {
		if err := s.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Check says why a setting cannot be written as one SET statement.
func (s Setting) Check() error {
	if s.Name == "" || strings.ContainsFunc(s.Name, func(r rune) bool { return !isWordCharacter(r) && r != '.' && r != '-' }) {
		return fmt.Errorf("%q is not the name of a Hive setting", s.Name)
	}
	if strings.ContainsAny(s.Value, ";'\"`\\\r\n") || strings.Contains(s.Value, "--") {
		return fmt.Errorf("the value of the setting %s holds a quote, a semicolon, a backslash, a line break or a comment", s.Name)
	}
	return nil
}
