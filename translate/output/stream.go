package output

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
)

// Stream is a file that is too large to hold in memory. Path is as a File's.
type Stream struct {
	Path  string
	Write func(io.Writer) error
}

// errStays ends the replacing of a file that is to stay as it is.
var errStays = errors.New("the file stays")

// WriteStream is Write for a Stream.
func (f *Folder) WriteStream(stream Stream) (State, error) {
	var state State
	made := newDigester()
	err := replace(f.Path(stream.Path), func(scratch *os.File) (err error) {
		buffered := bufio.NewWriterSize(io.MultiWriter(scratch, made), 1<<16)
		if err := errors.Join(stream.Write(buffered), buffered.Flush()); err != nil {
			return err
		}
		if state, err = f.compareDigests(stream.Path, made); err != nil {
			return err
		}
		if state == Current || state == Edited {
			return errStays
		}
		return f.announce(stream.Path, made.digest())
	})
	if err != nil && !errors.Is(err, errStays) {
		return state, err
	}
	if state != Edited {
		f.record(stream.Path, made.digest())
	}
	return state, nil
}

func (f *Folder) compareDigests(path string, made *digester) (State, error) {
	file, err := os.Open(f.Path(path))
	if errors.Is(err, os.ErrNotExist) {
		return Absent, nil
	} else if err != nil {
		return Absent, err
	}
	defer file.Close()
	onDisk := newDigester()
	if _, err := io.Copy(onDisk, file); err != nil {
		return Absent, err
	}
	if onDisk.size == made.size && onDisk.digest() == made.digest() {
		return Current, nil
	}
	return f.stateOfOther(path, onDisk.digest()), nil
}

// digester ignores line ends, which a checkout on Windows changes without anyone editing the file.
type digester struct {
	hash hash.Hash
	size int
	// afterReturn says that a carriage return is held back, until the next byte shows whether it ends a line.
	afterReturn bool
}

var carriageReturn = []byte("\r")

func newDigester() *digester { return &digester{hash: sha256.New()} }

func (d *digester) Write(content []byte) (int, error) {
	for rest := content; len(rest) > 0; {
		if d.afterReturn && rest[0] != '\n' {
			d.hash.Write(carriageReturn)
		}
		var piece []byte
		piece, rest, d.afterReturn = bytes.Cut(rest, carriageReturn)
		d.hash.Write(piece)
	}
	d.size += len(content)
	return len(content), nil
}

// digest is called after the last Write.
func (d *digester) digest() string {
	if d.afterReturn {
		d.hash.Write(carriageReturn)
		d.afterReturn = false
	}
	return hex.EncodeToString(d.hash.Sum(nil))
}

func digestOf(content []byte) string {
	d := newDigester()
	_, _ = d.Write(content) // a hash cannot fail
	return d.digest()
}
