package hivetest

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const (
	startTimeout   = 5 * time.Minute
	maxStderrShown = 8000
)

// process is a running JVM. jvm/Server.java describes the protocol; the JVM exits, and removes its
// files, when the test binary's end closes its stdin.
type process struct {
	command  *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	stderr   bytes.Buffer
	dir      string
	stopped  bool
}

func startProcess(command *exec.Cmd) (*process, error) {
	p := &process{command: command}
	command.Stderr = &p.stderr
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.requests, p.replies = stdin, bufio.NewReader(stdout)
	if err := command.Start(); err != nil {
		return nil, err
	}
	result, err := p.call(startTimeout, "dir")
	if err != nil {
		return nil, err
	}
	p.dir = result.Rows[0][0]
	return p, nil
}

// call sends one request. Any error but an *Error leaves the process stopped.
func (p *process) call(timeout time.Duration, request string, fields ...string) (Result, error) {
	if p.stopped {
		return Result{}, errors.New("the JVM was stopped by an earlier failure")
	}
	started := time.Now()
	watchdog := time.AfterFunc(timeout, p.kill)
	result, err := p.exchange(request, fields)
	result.Elapsed = time.Since(started)
	if !watchdog.Stop() {
		err = fmt.Errorf("no answer within %v", timeout)
	}
	if _, refused := errors.AsType[*Error](err); err != nil && !refused {
		return result, fmt.Errorf("%w\n%s", err, p.stop())
	}
	return result, err
}

func (p *process) exchange(request string, fields []string) (Result, error) {
	words := []string{request}
	for _, field := range fields {
		words = append(words, base64.StdEncoding.EncodeToString([]byte(field)))
	}
	if _, err := fmt.Fprintln(p.requests, strings.Join(words, " ")); err != nil {
		return Result{}, fmt.Errorf("writing to the JVM: %w", err)
	}
	return p.readResult()
}

func (p *process) readResult() (Result, error) {
	var result Result
	for {
		word, fields, err := p.readMessage()
		if err != nil {
			return result, fmt.Errorf("reading from the JVM: %w", err)
		}
		switch word {
		case "ok":
			return result, nil
		case "error":
			return result, &Error{Message: fields[0], Trace: fields[1]}
		case "columns":
			result.Columns = fields
		case "row":
			result.Rows = append(result.Rows, fields)
		case "cpu":
			if result.CPU, err = time.ParseDuration(fields[0]); err != nil {
				return result, err
			}
		case "counter":
			value, err := strconv.ParseInt(fields[2], 10, 64)
			if err != nil {
				return result, err
			}
			result.Counters.add(fields[0], fields[1], value)
		default:
			return result, fmt.Errorf("the JVM sent the unknown message %q", word)
		}
	}
}

func (p *process) readMessage() (word string, fields []string, err error) {
	line, err := p.replies.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	words := strings.Split(strings.TrimSuffix(line, "\n"), " ")
	for _, encoded := range words[1:] {
		field, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return "", nil, fmt.Errorf("%w in %q", err, line)
		}
		fields = append(fields, string(field))
	}
	return words[0], fields, nil
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // Fails only when it has exited already.
}

// stop ends the JVM and returns the end of what it wrote to stderr.
func (p *process) stop() string {
	p.stopped = true
	p.kill()
	_ = p.command.Wait() // Reports the kill.
	_ = os.RemoveAll(p.dir)
	return p.stderr.String()[max(0, p.stderr.Len()-maxStderrShown):]
}
