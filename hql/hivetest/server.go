package hivetest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Site is what one installation of Hive differs in from the next.
type Site struct {
	// StrictManagedTables refuses managed tables that are not transactional, as HDP 3 does.
	StrictManagedTables bool
	// TimeZone is the server's, such as Asia/Shanghai. The default is UTC.
	TimeZone string
	// Settings are more properties of hive-site.xml, which win over the harness's. URL must still reach the server:
	// URLOptions are added to it, as in ";ssl=true".
	Settings   map[string]string
	URLOptions string
}

// Server is a real HiveServer2 of Hive 4 on the loopback address, with SQL-standard authorization and an empty warehouse.
// Under OpenServer, Exec and Query share one JDBC session with it.
type Server struct {
	lease
	// URL is the JDBC address. It names the user who owns what is created through it.
	URL string
	// Beeline is the path of a shell script that runs the real Beeline. Without -u, it connects to this server.
	Beeline string
}

// OpenServer starts a server that ends with the test. That takes some ten seconds, and each Beeline a few more.
func OpenServer(tb testing.TB, site Site) *Server {
	tb.Helper()
	if testing.Short() {
		tb.Skip("-short leaves out HiveServer2")
	}
	server, err := StartServer(site)
	mustHaveStarted(tb, "HiveServer2", err)
	tb.Cleanup(server.Close)
	server.tb = tb
	return server
}

// StartServer is OpenServer for a program that is not a test.
func StartServer(site Site) (*Server, error) {
	e := hiveEngine("HiveServer2", "hive4", jdk17)
	e.mainClass, e.files = "LoopbackServer", append(e.files, "server/*")
	e.options = append(e.options, "-Duser.timezone="+cmp.Or(site.TimeZone, "UTC"),
		"-Dhive.strict.managed.tables="+strconv.FormatBool(site.StrictManagedTables))
	e.options = append(e.options, "-Dhivetest.url.options="+site.URLOptions)
	for name, value := range site.Settings {
		e.options = append(e.options, "-D"+name+"="+value)
	}
	process, err := e.start()
	if err != nil {
		return nil, err
	}
	server := &Server{lease: lease{Timeout: defaultTimeout, process: process}}
	if err := server.writeLauncher(e); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// The launcher leaves the encoding to the locale, as the real one does.
const launcher = `#!/bin/sh
case " $* " in *" -u "*) ;; *) set -- -u %s "$@" ;; esac
exec %s -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djline.terminal=none %s org.apache.hive.beeline.BeeLine "$@"
`

func (s *Server) writeLauncher(e *engine) error {
	address, err := s.process.call(s.Timeout, "url")
	if err != nil {
		return err
	}
	java, classPath, err := e.prepare()
	if err != nil {
		return err
	}
	s.URL = address.Rows[0][0]
	options := slices.Concat(e.jdk.options, []string{"-Duser.home=" + s.process.dir, "-Dhivetest.dir=" + s.process.dir, "-cp", classPath})
	for i, option := range options {
		options[i] = shellWord(option)
	}
	// The folder of the warehouse may be on a file system that runs no programs.
	dir, err := os.MkdirTemp("", "beeline")
	if err != nil {
		return err
	}
	s.Beeline = filepath.Join(dir, "beeline")
	return os.WriteFile(s.Beeline, fmt.Appendf(nil, launcher, shellWord(s.URL), shellWord(java), strings.Join(options, " ")), 0o755)
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Close stops the server and removes its files.
func (s *Server) Close() {
	s.process.stop()
	if s.Beeline != "" {
		_ = os.RemoveAll(filepath.Dir(s.Beeline))
	}
}

// RunBeeline runs a script with "beeline -f" in an environment that holds nothing but env, as cron does. It returns the
// rows that Beeline printed. Its error holds what Beeline wrote to stderr.
func (s *Server) RunBeeline(script string, vars Vars, env ...string) (string, error) {
	s.tb.Helper()
	file := filepath.Join(s.tb.TempDir(), "script.hql")
	if err := os.WriteFile(file, []byte(script), 0o644); err != nil {
		s.tb.Fatal(err)
	}
	command := exec.Command(s.Beeline, "-f", file)
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		command.Args = append(command.Args, "--hivevar", name+"="+vars[name])
	}
	var stderr strings.Builder
	command.Env, command.Stderr = append([]string{}, env...), &stderr
	printed, err := command.Output()
	if err != nil {
		err = fmt.Errorf("beeline: %w\n%s", err, stderr.String()[max(0, stderr.Len()-maxStderrShown):])
	}
	return string(printed), err
}
