// Package verify puts questions about loads to a HiveServer2. It sends only the statements of an hql.Trial, queries and
// DESCRIBE, so it never changes a permanent table.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate/hivetables"
)

// DefaultLimit is the time that one check may take.
const DefaultLimit = 10 * time.Minute

// loginLimit is short, since a server that is up answers at once.
const loginLimit = 30 * time.Second

// Client says whom to ask. Each check has a session of its own, so one that fails leaves nothing to the next.
type Client struct {
	Address  server.Address
	Password string
	Limit    time.Duration
}

// With returns the client with a hivevar set.
func (c Client) With(name, value string) Client {
	hivevars := map[string]string{}
	maps.Copy(hivevars, c.Address.Hivevars)
	hivevars[name], c.Address.Hivevars = value, hivevars
	return c
}

// CheckHivevar refuses a value that would not stay a value, as Hive pastes it into a statement.
func CheckHivevar(name, value string) error {
	if strings.ContainsAny(value, "'\"`\\") || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("the hivevar %s holds a quote, a backslash or a line break, which Hive would alter", name)
	}
	return hql.CheckTableName(name)
}

// Unset returns the hivevars of the nights that have no value. run_ts needs none: it is then the time of the check.
func (c Client) Unset(nights ...hql.Night) (unset []hql.Param) {
	for _, night := range nights {
		params := night.Params()[1:]
		for _, table := range night.Sources {
			params = append(params, hql.Param{Name: table.DatabaseVar, Kind: hql.NameParam})
		}
		for _, p := range params {
			if _, isSet := c.Address.Hivevars[p.Name]; !isSet && p.Name != "" && !slices.ContainsFunc(unset, func(q hql.Param) bool { return q.Name == p.Name }) {
				unset = append(unset, p)
			}
		}
	}
	return unset
}

// visit is one session, within the time limit.
type visit struct {
	ctx      context.Context
	session  *server.Session
	hivevars map[string]string
	// Progress is told of each statement of a trial.
	progress Progress
}

// Progress may be nil. It is called on the goroutine of the check.
type Progress func(done, total int)

func (p Progress) tell(done, total int) {
	if p != nil {
		p(done, total)
	}
}

func (c Client) visit(ctx context.Context, progress Progress, ask func(*visit) error) error {
	if _, isSet := c.Address.Hivevars["run_ts"]; !isSet {
		c = c.With("run_ts", time.Now().Format(time.DateTime))
	}
	for name, value := range c.Address.Hivevars {
		if err := CheckHivevar(name, value); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Limit, DefaultLimit))
	defer cancel()
	login, cancelLogin := context.WithTimeout(ctx, loginLimit)
	defer cancelLogin()
	session, err := server.Connect(login, c.Address, c.Password)
	if server.CauseOf(err) == server.TimedOut {
		return &server.Error{Cause: server.Unreachable, Message: err.Error()}
	} else if err != nil {
		return err
	}
	defer session.Close()
	return ask(&visit{ctx, session, c.Address.Hivevars, progress})
}

// Ping logs in and out.
func (c Client) Ping(ctx context.Context) error {
	return c.visit(ctx, nil, func(*visit) error { return nil })
}

// Null is how a missing value is shown.
const Null = "NULL"

// table is a result as text, with the names of its columns.
type table struct {
	columns []string
	rows    [][]string
}

func (v *visit) query(statement string) (table, error) {
	result, err := v.session.Query(v.ctx, statement)
	var t table
	for _, name := range result.Columns {
		t.columns = append(t.columns, name[strings.LastIndex(name, ".")+1:])
	}
	for _, values := range result.Values {
		row := make([]string, len(values))
		for i, value := range values {
			if row[i] = value.Text; value.Null {
				row[i] = Null
			}
		}
		t.rows = append(t.rows, row)
	}
	return t, err
}

func (t table) text(row int, column string) string {
	if i := slices.Index(t.columns, column); i >= 0 && row < len(t.rows) {
		return t.rows[row][i]
	}
	return ""
}

// number is 0 where there is no row.
func (t table) number(row int, column string) int64 {
	n, _ := strconv.ParseInt(t.text(row, column), 10, 64)
	return n
}

// describe reports a table as absent if its database is a hivevar with no value.
func (v *visit) describe(name hql.Table) (hivetables.Table, bool, error) {
	if _, isSet := v.hivevars[name.DatabaseVar]; name.DatabaseVar != "" && !isSet {
		return hivetables.Table{}, false, nil
	}
	result, err := v.query(hivetables.Describe(name))
	if server.CauseOf(err) == server.NoSuchTable {
		return hivetables.Table{}, false, nil
	}
	return hivetables.Parse(result.rows), err == nil, err
}

// site looks up which of a night's tables the server has. A source that it lacks is an error, unless it is declared.
func (v *visit) site(night hql.Night, declared map[hql.Table][]hql.Column) (hql.Site, error) {
	own := night.Companions()
	for _, written := range night.Writes() {
		own = append(own, written.Table)
	}
	has := map[hql.Table]bool{}
	for _, name := range slices.Concat(night.Sources, own) {
		var err error
		if _, has[name], err = v.describe(name); err != nil {
			return hql.Site{}, err
		}
		if !has[name] && !slices.Contains(own, name) && declared[name] == nil {
			return hql.Site{}, &server.Error{Cause: server.NoSuchTable, Message: "Hive has no table " + hivetables.Key(name)}
		}
	}
	return hql.Site{Has: func(name hql.Table) bool { return has[name] }, Declared: declared}, nil
}

// EndsAll reports whether an error leaves no hope for the next check.
func EndsAll(err error) bool { return server.CauseOf(err) >= server.Cancelled }
