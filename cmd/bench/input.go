//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/oracle"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
)

// stencil is a text that is cut after each name of a table or job, so that every copy can have names of its own.
type stencil struct {
	pieces []string
	loads  int
}

var word = regexp.MustCompile(`\w+`)

func newStencil(paths ...string) (stencil, error) {
	project, err := translate.Open(context.Background(), translate.Options{Paths: paths, NoReplay: true}, nil)
	if err != nil {
		return stencil{}, err
	}
	var text string
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return stencil{}, err
		}
		text += string(content) + "\n"
	}
	names, s, start := namesIn(project, text), stencil{loads: len(project.Loads)}, 0
	for _, match := range word.FindAllStringIndex(text, -1) {
		if names[strings.ToLower(text[match[0]:match[1]])] {
			s.pieces, start = append(s.pieces, text[start:match[1]]), match[1]
		}
	}
	s.pieces = append(s.pieces, text[start:])
	return s, nil
}

func namesIn(project *translate.Project, text string) map[string]bool {
	names := map[string]bool{}
	add := func(name string) { names[strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])] = true }
	for _, job := range project.Jobs {
		add(job.Name)
	}
	for _, omission := range project.Omissions {
		add(omission.Table)
	}
	visitor := program.Visitor{OnScan: func(scan *program.Scan) { add(scan.Table.Name) }}
	for _, load := range project.Loads {
		program.EachStep(load.Steps(), func(step program.Step) {
			table, _ := program.Written(step)
			add(table.Name)
			visitor.Step(step)
		})
	}
	if !strings.Contains(text, endOfHeader) {
		for _, view := range oracle.Read("", text).Views {
			add(view.Name.Name)
		}
	}
	return names
}

func (s stencil) copy(number int) string { return strings.Join(s.pieces, fmt.Sprint("_", number)) }

var procedural = regexp.MustCompile(`(?im)^\s*(begin|declare)\b`)

// writeScripts copies the Oracle samples in turn, a file each, until they hold so many loads. It returns their size.
func writeScripts(dir string, loads int, withPLSQL bool) (int, error) {
	folders, _ := filepath.Glob("samples/*") // the patterns are well formed
	var stencils []stencil
	for _, folder := range folders {
		scripts, _ := filepath.Glob(folder + "/*.sql")
		packages, _ := filepath.Glob(folder + "/*.p*")
		s, err := newStencil(append(scripts, packages...)...)
		if err != nil {
			return 0, err
		}
		if s.loads > 0 && (withPLSQL || !procedural.MatchString(s.copy(0))) {
			stencils = append(stencils, s)
		}
	}
	if len(stencils) == 0 {
		return 0, errors.New("samples/ holds no load; run this from the root of the repository")
	}
	size := 0
	for i := 0; loads > 0; i++ {
		s := stencils[i%len(stencils)]
		text := s.copy(i)
		if err := output.WriteFile(filepath.Join(dir, fmt.Sprint(i/100), fmt.Sprintf("job_%d.sql", i)), []byte(text)); err != nil {
			return 0, err
		}
		size, loads = size+len(text), loads-s.loads
	}
	return size, nil
}

// writeDump writes a table's rows as SQL Developer exports them on Windows.
func writeDump(path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for i := 0; size > 0; i++ {
		written, _ := fmt.Fprintf(w, "Insert into REF.ZIP (ID,NAME,CITY,STATE) values (%d,'name %[1]d','city of %[1]d','xx');\r\n", i)
		size -= max(written, 1) // Flush reports the error
	}
	return errors.Join(w.Flush(), file.Close())
}

const (
	endOfHeader = "END HEADER"
	// bytesPerJob is what a job takes in an export that includes executables. The samples have none, so a made-up
	// compiled section brings each of their jobs up to it.
	bytesPerJob = 90_000
)

// writeExport repeats the jobs of the DSX samples, or of the user's export, under new names.
func writeExport(path string, size int) error {
	seeds := []string{*seed}
	if *seed == "" {
		seeds, _ = filepath.Glob("samples/*/*.dsx") // the pattern is well formed
	}
	var stencils []stencil
	for _, seed := range seeds {
		s, err := newStencil(seed)
		if err != nil {
			return err
		}
		// One export has one character set, and ASCII is in all of them.
		if len(seeds) == 1 || !slices.ContainsFunc([]byte(s.copy(0)), func(b byte) bool { return b > '~' }) {
			stencils = append(stencils, s)
		}
	}
	if len(stencils) == 0 {
		return errors.New("samples/ holds no export; run this from the root of the repository")
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for i := 0; size > 0; i++ {
		header, jobs, _ := strings.Cut(stencils[i%len(stencils)].copy(i), endOfHeader)
		if *seed == "" {
			jobs += compiledSection(i, strings.Count(jobs, "BEGIN DSJOB")*bytesPerJob-len(jobs))
		}
		if i == 0 {
			jobs = header + endOfHeader + jobs
		}
		written, _ := w.WriteString(jobs) // Flush reports the error
		size -= max(written, 1)
	}
	return errors.Join(w.Flush(), file.Close())
}

// compiledSection is lines of hexadecimal from a small stock, so that it compresses about as object code does.
func compiledSection(number, size int) string {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	stock := make([]string, 256)
	for i := range stock {
		stock[i] = fmt.Sprintf("%016X", random.Uint64())
	}
	var text strings.Builder
	fmt.Fprintf(&text, "BEGIN DSEXECJOB\n   Identifier \"compiled_%d\"\n   BEGIN DSBPBINARY\n", number)
	for text.Len() < size {
		text.WriteString("      B ")
		for range 4 {
			text.WriteString(stock[random.IntN(len(stock))])
		}
		text.WriteString("\n")
	}
	return text.String() + "   END DSBPBINARY\nEND DSEXECJOB\n"
}
