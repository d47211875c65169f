package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// listen serves each connection on loopback, and returns the URL.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	if serve == nil {
		listener.Close()
	}
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			serve(socket)
			socket.Close()
		}
	}()
	return urlScheme + listener.Addr().String()
}

func TestAServerThatGivesNoSessionSaysWhy(t *testing.T) {
	refusing := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	plain, secure := httptest.NewServer(refusing), httptest.NewTLSServer(refusing)
	defer plain.Close()
	defer secure.Close()
	for _, c := range []struct {
		name, url string
		limit     time.Duration
		cause     Cause
		want      string
	}{
		{"down", listen(t, nil), time.Minute, Unreachable, "refused"},
		{"down, over HTTP", listen(t, nil) + "/;transportMode=http", time.Minute, Unreachable, "refused"},
		{"silent", listen(t, func(c net.Conn) { _, _ = io.Copy(io.Discard, c) }), 100 * time.Millisecond, TimedOut, "time limit"},
		{"hangs up", listen(t, func(net.Conn) {}), time.Minute, Unreachable, "cannot connect"},
		{"wrong password", urlScheme + plain.Listener.Addr().String() + "/;transportMode=http", time.Minute, LoginRefused, "refused the user"},
		{"unknown certificate", urlScheme + secure.Listener.Addr().String() + "/;ssl=true", time.Minute, Unreachable, "not trusted"},
		{"unknown certificate, over HTTP", urlScheme + secure.Listener.Addr().String() + "/;ssl=true;transportMode=http", time.Minute, Unreachable, "not trusted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			address, err := ParseURL(c.url)
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), c.limit)
			defer cancel()
			_, err = Connect(ctx, address, "Made/Up")
			if err == nil || CauseOf(err) != c.cause || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "Made") {
				t.Errorf("got cause %d, %v", CauseOf(err), err)
			}
		})
	}
}
