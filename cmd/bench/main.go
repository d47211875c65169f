//go:build unix

// Command bench measures scd2hive's speed beside its peers. Run it from the root of the repository:
//
//	go run ./cmd/bench [flags] oracle|dsx|loads|dump
//	go run ./cmd/bench [flags] project FOLDER...
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"scd2hive/translate/report"
)

const megabyte = 1e6

var (
	python = flag.String("python", "python3", "a Python that has sqlglot[c]")
	scale  = flag.Float64("scale", 1, "multiplies the size of the input")
	seed   = flag.String("dsx", "", "an export of your own to repeat, in place of the samples")
	keep   = flag.String("keep", "", "a folder in which to leave the input, for profiling")
	binary = flag.String("binary", "", "a build of scd2hive to measure, in place of a new one")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	benchmark := map[string]func(workspace) error{
		"oracle": oracleThroughput, "dsx": largeExport, "loads": manyLoads, "dump": largeDump, "project": ownProjects,
	}[flag.Arg(0)]
	if benchmark == nil || (flag.Arg(0) == "project") != (flag.NArg() > 1) {
		log.Fatal("usage: go run ./cmd/bench [flags] oracle | dsx | loads | dump | project FOLDER...")
	}
	if err := inWorkspace(benchmark); err != nil {
		log.Fatal(err)
	}
}

// workspace is a folder that holds the built binary and the input.
type workspace string

func inWorkspace(benchmark func(workspace) error) error {
	dir := *keep
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "scd2hive-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	w := workspace(dir)
	if *binary == "" {
		*binary = w.path("scd2hive")
		if _, err := measure(io.Discard, "go", "build", "-o", *binary, "./cmd/scd2hive"); err != nil {
			return err
		}
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	return benchmark(w)
}

func (w workspace) path(name string) string { return filepath.Join(string(w), name) }

type cost struct {
	wall, cpu time.Duration
	peakBytes float64
}

func (c cost) String() string {
	return fmt.Sprintf("%6.2f s wall, %6.2f s CPU, %4.0f MB peak", c.wall.Seconds(), c.cpu.Seconds(), c.peakBytes/megabyte)
}

func measure(stdout io.Writer, name string, args ...string) (cost, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	state := cmd.ProcessState
	if state == nil {
		return cost{}, err
	}
	c := cost{time.Since(start), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss)}
	if runtime.GOOS != "darwin" {
		c.peakBytes *= 1024
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", name, err, &stderr)
	}
	return c, err
}

// run measures inspect or translate, and says what it found, so that a quick failure cannot pass for speed.
func (w workspace) run(command, input string, flags ...string) (cost, string, error) {
	out := w.path(filepath.Base(input) + "-out")
	results := filepath.Join(out, "report.json")
	if err := errors.Join(os.RemoveAll(out), os.MkdirAll(out, 0o777)); err != nil {
		return cost{}, "", err
	}
	args, stdout := append([]string{command, input, "--decisions", w.path("decisions")}, flags...), io.Discard
	if command == "translate" {
		args = append(args, "-o", out)
	} else {
		file, err := os.Create(results)
		if err != nil {
			return cost{}, "", err
		}
		defer file.Close()
		args, stdout = append(args, "--json"), file
	}
	c, err := measure(stdout, *binary, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return c, "", err
	}
	found, err := describe(results)
	return c, found, err
}

func describe(results string) (string, error) {
	text, err := os.ReadFile(results)
	if err != nil {
		return "", err
	}
	var found report.Report
	err = json.Unmarshal(text, &found)
	counts := map[string]int{}
	for _, load := range found.Loads {
		counts[load.Status]++
		counts[load.Replay]++
	}
	return fmt.Sprintf("%d jobs, %d loads: %d ready, %d replays agree; %s not translated",
		len(found.Jobs), len(found.Loads), counts["ready"], counts["agrees"], report.Count(len(found.NotTranslated), "line")), err
}
