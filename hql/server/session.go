package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/beltran/gohive"
)

// PasswordVariable is the environment variable that holds the password.
const PasswordVariable = "SCD2HIVE_HIVE_PASSWORD"

const (
	// cancelGrace is how long a server gets to confirm that it has cancelled a statement, or closed a session.
	cancelGrace = 2 * time.Second
	pollMillis  = 20
)

// Session is one connection, with its temporary tables. It runs one statement at a time.
type Session struct {
	address    Address
	password   string
	connection *gohive.Connection
	// open ends with the session, and its end closes the sockets. The library heeds no context while it waits.
	open   context.Context
	hangUp context.CancelFunc
}

// Connect logs in. The session outlives ctx.
func Connect(ctx context.Context, address Address, password string) (*Session, error) {
	s := &Session{address: address, password: password}
	s.open, s.hangUp = context.WithCancel(context.Background())
	configuration, err := s.configuration()
	if err != nil {
		s.hangUp()
		return nil, &Error{Unreachable, err.Error()}
	}
	auth := "NONE" // which is a user and a password, whatever checks them
	if address.NoSASL && address.HTTPPath == "" {
		auth = "NOSASL"
	}
	err = s.await(ctx, 0, func() (err error) {
		s.connection, err = gohive.Connect(address.Host, address.Port, auth, configuration)
		return err
	})
	if err != nil {
		s.hangUp()
		return nil, s.explain(ctx, err, Unreachable)
	}
	return s, nil
}

func (s *Session) configuration() (*gohive.ConnectConfiguration, error) {
	c := gohive.NewConnectConfiguration()
	c.Username, c.Password, c.PollIntervalInMillis = cmp.Or(s.address.User, "anonymous"), s.password, pollMillis
	// Naming the database here also makes Connect fail if the server refused the session, which the library overlooks.
	c.Database = "`" + strings.ReplaceAll(cmp.Or(s.address.Database, "default"), "`", "``") + "`"
	c.HiveConfiguration, c.DialContext = map[string]string{}, s.dial
	for name, value := range s.address.Settings {
		c.HiveConfiguration["set:hiveconf:"+name] = value
	}
	for name, value := range s.address.Hivevars {
		c.HiveConfiguration["set:hivevar:"+name] = value
	}
	if s.address.HTTPPath != "" {
		if strings.Contains(c.Username+c.Password, " ") {
			return nil, errors.New("a user or a password with a blank cannot be sent over HTTP; use the binary transport")
		}
		c.TransportMode, c.HTTPPath = "http", s.address.HTTPPath
	}
	if !s.address.TLS {
		return c, nil
	}
	trust, err := s.address.trust()
	if c.TLSConfig = trust; s.address.HTTPPath == "" {
		// Given a dialer, the library would send the binary protocol in the clear.
		c.TLSConfig, c.DialContext = nil, func(ctx context.Context, network, address string) (net.Conn, error) {
			plain, err := s.dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			secure := tls.Client(plain, trust)
			return secure, secure.Handshake()
		}
	}
	return c, err
}

func (a Address) trust() (*tls.Config, error) {
	config := &tls.Config{ServerName: a.Host}
	if a.TrustStore == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(a.TrustStore)
	if err != nil {
		return nil, err
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("sslTrustStore must be a PEM file; make one with: keytool -list -rfc -keystore %s", a.TrustStore)
	}
	return config, nil
}

func (s *Session) dial(_ context.Context, network, _ string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(s.open, network, s.address.String())
	if err == nil {
		context.AfterFunc(s.open, func() { socket.Close() })
	}
	return socket, err
}

// await runs a call of the library, and hangs up on a server that has not answered so long after ctx has ended.
func (s *Session) await(ctx context.Context, grace time.Duration, call func() error) (err error) {
	returned := make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-returned:
		case <-time.After(grace):
			s.hangUp()
		}
	})()
	defer func() {
		if recover() != nil {
			err = errNotHive
		}
	}()
	return call()
}

// Value is a cell as text. Null is no text at all.
type Value struct {
	Text string
	Null bool
}

// Rows is the result of a statement.
type Rows struct {
	Columns []string
	Values  [][]Value
}

// MaxRows bounds what one statement may return, since results are held in memory.
const MaxRows = 100_000

// Exec runs a statement for its effect, and cancels it on the server when ctx ends.
func (s *Session) Exec(ctx context.Context, statement string) error {
	return s.run(ctx, statement, func(*gohive.Cursor) error { return nil })
}

// Query is Exec for a statement that has a result. Its columns must have different names, and a column with no type makes it empty.
func (s *Session) Query(ctx context.Context, statement string) (rows Rows, err error) {
	err = s.run(ctx, statement, func(cursor *gohive.Cursor) (err error) {
		rows, err = fetch(ctx, cursor)
		return err
	})
	return rows, err
}

func (s *Session) run(ctx context.Context, statement string, then func(*gohive.Cursor) error) error {
	cursor := s.connection.Cursor()
	err := s.await(ctx, cancelGrace, func() error {
		defer cursor.Close()
		if cursor.Exec(ctx, statement); cursor.Err == nil {
			return then(cursor)
		}
		err := cursor.Err
		// Of a statement that fails while it runs, the library passes on the list of its tasks in place of the cause.
		if strings.HasPrefix(err.Error(), "[") {
			if status := cursor.Poll(false); status != nil && status.IsSetErrorMessage() {
				return errors.New(status.GetErrorMessage())
			}
		}
		return err
	})
	if err != nil {
		return s.explain(ctx, err, Failed)
	}
	return nil
}

func fetch(ctx context.Context, cursor *gohive.Cursor) (rows Rows, err error) {
	description := cursor.Description()
	if cursor.Err != nil {
		return Rows{}, cursor.Err
	}
	for _, column := range description {
		if column[1] == "NULL_TYPE" { // as of assert_true; the library cannot read it, and would complain on stderr
			return Rows{}, nil
		}
		rows.Columns = append(rows.Columns, column[0])
	}
	for len(rows.Columns) > 0 && cursor.HasMore(ctx) && cursor.Err == nil {
		cells := cursor.RowMap(ctx)
		if cursor.Err != nil {
			break
		}
		if len(rows.Values) == MaxRows {
			return Rows{}, fmt.Errorf("the statement returns more than %d rows", MaxRows)
		}
		row := make([]Value, len(rows.Columns))
		for i, name := range rows.Columns {
			if row[i].Null = cells[name] == nil; !row[i].Null {
				row[i].Text = fmt.Sprint(cells[name])
			}
		}
		rows.Values = append(rows.Values, row)
	}
	return rows, cursor.Err
}

// Close ends the session, which drops its temporary tables.
func (s *Session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelGrace)
	defer cancel()
	_ = s.await(ctx, 0, s.connection.Close) // a server that does not hear this ends the session itself
	s.hangUp()
}
