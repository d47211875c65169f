package output

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADigestDoesNotDependOnHowTheTextArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		d, whole := newDigester(), ""
		for range random.IntN(5) {
			piece := make([]byte, random.IntN(4))
			for i := range piece {
				piece[i] = "\r\na"[random.IntN(3)]
			}
			_, _ = d.Write(piece)
			whole += string(piece)
		}
		if want := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(whole, "\r\n", "\n")))); d.digest() != want {
			t.Fatalf("%q has another digest in pieces", whole)
		}
	}
}

func TestAStreamIsTreatedAsAFileIs(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, ReportCSV)
	writes := func(text string, failure error, want State, wantOnDisk string) {
		t.Helper()
		folder, err := Lock(t.Context(), dir, func() {})
		if err != nil {
			t.Fatal(err)
		}
		state, err := folder.WriteStream(Stream{ReportCSV, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		}})
		onDisk, _ := os.ReadFile(path)
		scratch, _ := filepath.Glob(filepath.Join(dir, scratchPrefix+"*"+scratchSuffix))
		if !errors.Is(err, failure) || folder.Close() != nil || state != want || string(onDisk) != wantOnDisk || len(scratch) > 0 {
			t.Fatalf("writing %q found state %d and left %q and %v: %v", text, state, onDisk, scratch, err)
		}
	}
	writes("a\n", nil, Absent, "a\n")
	writes("a\n", nil, Current, "a\n")
	writes("a\r\n", nil, Outdated, "a\r\n")
	writes("half", io.ErrShortWrite, Absent, "a\r\n")
	writes("b\n", nil, Outdated, "b\n")
	if err := WriteFile(path, []byte("mine")); err != nil {
		t.Fatal(err)
	}
	writes("c\n", nil, Edited, "mine")
}
