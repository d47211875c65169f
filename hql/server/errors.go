package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive"
)

// Cause says why a server gave no result.
type Cause uint8

// The causes.
const (
	// Failed is a statement that Hive would not compile or could not run. The session goes on.
	Failed Cause = iota
	NotPermitted
	NoSuchTable
	TimedOut
	Cancelled
	// After these there is no session.
	Unreachable
	LoginRefused
	Dropped
)

// Error is short, on one line, and holds no password. It may quote the server.
type Error struct {
	Cause   Cause
	Message string
}

func (e *Error) Error() string { return e.Message }

// CauseOf returns the cause of an error of this package.
func CauseOf(err error) Cause {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Cause
	}
	return Failed
}

var errNotHive = errors.New("its answer is not that of a HiveServer2; check the port, transportMode and ssl")

// These are ErrorMsg.INVALID_TABLE and DATABASE_NOT_EXISTS in Hive.
const tableNotFound, databaseNotFound = 10001, 10072

// explain gives an error of the library its cause. The library passes on most of them only as text.
func (s *Session) explain(ctx context.Context, err error, otherwise Cause) *Error {
	server, said := s.address.String(), err.Error()
	hive, isHive := errors.AsType[gohive.HiveError](err)
	if isHive {
		said = hive.Message
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		said = request.Err.Error()
	}
	has := func(text string) bool { return strings.Contains(said, text) }
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &Error{TimedOut, server + " did not answer within the time limit"}
	case ctx.Err() != nil:
		return &Error{Cancelled, "cancelled"}
	case badCertificate:
		return &Error{Unreachable, "the certificate of " + server + " is not trusted: " + s.shortened(said)}
	case has("Error validating the login") || has("HTTP Response code: 401"):
		return &Error{LoginRefused, server + " refused the user or the password"}
	case has("Unsupported mechanism type"):
		return &Error{LoginRefused, server + " takes no password, and probably wants Kerberos"}
	case otherwise == Unreachable && has("Bad SASL negotiation"):
		return &Error{Unreachable, "cannot connect to " + server + ": " + errNotHive.Error()}
	case otherwise == Unreachable:
		return &Error{Unreachable, "cannot connect to " + server + ": " + s.shortened(said)}
	case has("HiveAccessControlException"):
		return &Error{NotPermitted, s.shortened(said)}
	case isHive && (hive.ErrorCode == tableNotFound || hive.ErrorCode == databaseNotFound):
		return &Error{NoSuchTable, s.shortened(said)}
	case !isHive && isTransport(err) || has("Invalid SessionHandle"):
		return &Error{Dropped, "the connection to " + server + " was lost"}
	}
	return &Error{Failed, s.shortened(said)}
}

func isTransport(err error) bool {
	_, ofThrift := errors.AsType[thrift.TTransportException](err)
	_, ofNetwork := errors.AsType[net.Error](err)
	return ofThrift || ofNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

const maxMessage = 300

// shortened keeps the first line of a message, or the last cause in its stack trace.
func (s *Session) shortened(message string) string {
	if s.password != "" {
		message = strings.NewReplacer(s.password, "***", url.QueryEscape(s.password), "***").Replace(message)
	}
	if cause := strings.LastIndex(message, "\nCaused by: "); cause >= 0 {
		message = message[cause+len("\nCaused by: "):]
	}
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	message = strings.TrimPrefix(strings.TrimPrefix(message, "Error while compiling statement: "), "FAILED: ")
	if letters := []rune(message); len(letters) > maxMessage {
		return string(letters[:maxMessage]) + "…"
	}
	return message
}
