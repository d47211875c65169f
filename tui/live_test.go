package tui

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"scd2hive/hql/server"
	"scd2hive/translate/verify"
)

func (u *user) connectsTo(url string, limit time.Duration) *user {
	u.Helper()
	address, err := server.ParseURL(url)
	if err != nil {
		u.Fatal(err)
	}
	u.model.config.Hive = &Hive{Client: verify.Client{Address: address, Limit: limit}, Tables: "hive-tables.yaml", Config: "scd2hive.yaml"}
	return u
}

// silentServer takes connections, and never answers.
func silentServer(t *testing.T) (url string, listener net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_, _ = io.Copy(io.Discard, socket)
		}
	}()
	return "jdbc:hive2://" + listener.Addr().String(), listener
}

func TestWithoutAServerTheKeySaysHowToNameOne(t *testing.T) {
	start(t, jobs(t, "customer")).goesTo(keysPage).seesNo("check in Hive").presses(keyCheckKeys).sees("--hive URL")
}

func TestAServerThatIsSlowOrDownCostsNoDecision(t *testing.T) {
	url, listener := silentServer(t)
	u := start(t, jobs(t, "customer")).connectsTo(url, time.Hour).goesTo(columnsPage)
	_, waiting := u.model.Update(keyOf(keyCountRows))
	u.sees("Hive is counting", "H stop asking").presses(keyTick).sees("is now").presses(keyStopAsking).await(waiting)
	u.sees("Cancelled").connectsTo(url, 50*time.Millisecond).presses(keyCountRows).sees("did not answer within the time limit")
	listener.Close()
	u.goesTo(previewPage).presses(keyDryRun).sees("cannot connect").findsIn(u.model.load.DecisionsPath(), "roles:")
}

func TestARefusedLoginAsksForAPasswordThatIsNotShown(t *testing.T) {
	passwords := make(chan string, 10)
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		passwords <- password
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer refusing.Close()
	u := start(t, jobs(t, "customer")).connectsTo("jdbc:hive2://"+refusing.Listener.Addr().String()+"/;transportMode=http", time.Minute)
	u.presses(keyReadHive).sees("refused the user or the password", "Password:").types("MadeUp").sees("******").seesNo("MadeUp")
	u.presses(keyChoose).sees("Password:").presses(keyCancel).seesNo("Password:")
	if _, second := <-passwords, <-passwords; second != "MadeUp" {
		t.Errorf("the second login had the password %q", second)
	}
}
