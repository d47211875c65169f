package main

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// Hive's own HTTP connector listens on every interface. So the tests reach its binary port through bridges on loopback.

// httpsBridge carries each request as one frame of a SASL connection. It returns its address, its certificate's file and
// its TLS settings.
func httpsBridge(t *testing.T, hive string) (address, certificate string, config *tls.Config) {
	var mutex sync.Mutex
	sockets := map[[2]string]net.Conn{}
	bridge := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		user, password, _ := r.BasicAuth()
		login := [2]string{user, password}
		if sockets[login] == nil {
			sockets[login] = plainLogin(t, hive, user, password)
		}
		if sockets[login] == nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		request, _ := io.ReadAll(r.Body)
		_, _ = sockets[login].Write(framed(request))
		_, _ = w.Write(readFrame(sockets[login]))
	}))
	bridge.StartTLS()
	t.Cleanup(bridge.Close)
	certificate = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bridge.Certificate().Raw}), 0o644); err != nil {
		t.Fatal(err)
	}
	return bridge.Listener.Addr().String(), certificate, bridge.TLS
}

// plainLogin returns nil if Hive refuses.
func plainLogin(t *testing.T, hive, user, password string) net.Conn {
	const start, ok, complete = 1, 2, 5
	socket, err := net.Dial("tcp", hive)
	if err != nil {
		return nil
	}
	t.Cleanup(func() { socket.Close() })
	_, _ = socket.Write(bytes.Join([][]byte{{start}, framed([]byte("PLAIN")), {ok}, framed([]byte("\x00" + user + "\x00" + password))}, nil))
	status := make([]byte, 1)
	if _, _ = socket.Read(status); status[0] != complete {
		return nil
	}
	readFrame(socket)
	return socket
}

func framed(content []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)
}

func readFrame(r io.Reader) []byte {
	var size uint32
	_ = binary.Read(r, binary.BigEndian, &size)
	content, _ := io.ReadAll(io.LimitReader(r, int64(size)))
	return content
}

// relay passes connections on to Hive, with TLS in front unless config is nil. It hangs up on a request that holds
// cutAt, unless that is empty.
func relay(t *testing.T, hive string, config *tls.Config, cutAt string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go pass(client, hive, cutAt)
		}
	}()
	return listener.Addr().String()
}

func pass(client net.Conn, hive, cutAt string) {
	defer client.Close()
	server, err := net.Dial("tcp", hive)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	request := make([]byte, 1<<16)
	for n, err := client.Read(request); err == nil; n, err = client.Read(request) {
		if cutAt != "" && bytes.Contains(request[:n], []byte(cutAt)) {
			return
		}
		_, _ = server.Write(request[:n])
	}
}
