//go:build unix

package tui

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// terminal is the built program in a pseudo-terminal.
type terminal struct {
	*testing.T
	cmd     *exec.Cmd
	ours    *os.File
	before  *term.State
	chunks  chan string
	pending string
}

func runInTerminal(t *testing.T, binary string) *terminal {
	ours, theirs, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	t.Cleanup(func() { ours.Close() })
	s := &terminal{T: t, cmd: exec.CommandContext(t.Context(), binary, "jobs"), ours: ours, chunks: make(chan string, 1024)}
	// No colours keep the text in one piece, and a terminal of this name is not asked for its background.
	s.cmd.Env = append(os.Environ(), "TERM=screen", "NO_COLOR=1")
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = theirs, theirs, theirs
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.before = s.state()
	if err := errors.Join(pty.Setsize(ours, &pty.Winsize{Rows: 24, Cols: 80}), s.cmd.Start()); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(s.chunks)
		buffer := make([]byte, 1<<16)
		for n, err := ours.Read(buffer); err == nil; n, err = ours.Read(buffer) {
			s.chunks <- string(buffer[:n])
		}
	}()
	return s
}

func (s *terminal) state() *term.State {
	state, err := term.GetState(int(s.ours.Fd()))
	if err != nil {
		s.Fatal(err)
	}
	return state
}

func (s *terminal) awaits(text string) *terminal {
	s.Helper()
	for timeout := time.After(time.Minute); !strings.Contains(s.pending, text); {
		select {
		case chunk, open := <-s.chunks:
			if s.pending += chunk; !open {
				s.Fatalf("the program ended without %q:\n%q", text, s.pending)
			}
		case <-timeout:
			s.Fatalf("%q did not come:\n%q", text, s.pending)
		}
	}
	_, s.pending, _ = strings.Cut(s.pending, text)
	return s
}

func (s *terminal) types(keys string) *terminal {
	if _, err := s.ours.WriteString(keys); err != nil {
		s.Fatal(err)
	}
	return s
}

func TestTheBinaryInATerminal(t *testing.T) {
	const leaveAltScreen = "\x1b[?1049l"
	binary := filepath.Join(t.TempDir(), "scd2hive")
	if out, err := exec.Command("go", "build", "-o", binary, "scd2hive/cmd/scd2hive").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// Under nohup the program would inherit an ignored SIGHUP.
	_, stop := signal.NotifyContext(t.Context(), syscall.SIGHUP)
	defer stop()
	for name, ending := range map[string]struct {
		leave func(*terminal)
		code  int
	}{
		"q":       {func(s *terminal) { s.types("q") }, 0},
		"ctrl+c":  {func(s *terminal) { s.types("/\x03") }, 0},
		"SIGTERM": {func(s *terminal) { _ = s.cmd.Process.Signal(syscall.SIGTERM) }, 130},
		"SIGHUP":  {func(s *terminal) { _ = s.cmd.Process.Signal(syscall.SIGHUP) }, 130},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, jobs(t, "customer"))
			s := runInTerminal(t, binary).awaits("1 load in 1 job").types("\r\r\rj \r\r\r\r").awaits("Wrote 5 files")
			ending.leave(s)
			s.awaits(leaveAltScreen).awaits(customerHQL).awaits(customerDecisions)
			if _ = s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != ending.code {
				t.Errorf("ended with %v, want exit status %d", s.cmd.ProcessState, ending.code)
			}
			if after := s.state(); *after != *s.before {
				t.Errorf("the terminal's modes were %v, and are %v", s.before, after)
			}
			u.findsIn(customerDecisions, "tier: carried", "confirmed: true").findsNotIn(customerHQL, "new_tier <> ")
		})
	}
}
