package translate

import (
	"bytes"
	"compress/flate"
	"io"
	"slices"
	"strings"
	"sync"
)

var packers = sync.Pool{New: func() any {
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return packer
}}

// shelved returns the load without the text of its files, once they are written. It is kept packed, for the report.
func (l *Load) shelved() *Load {
	small := l.withOwnLists()
	var packed bytes.Buffer
	packer := packers.Get().(*flate.Writer)
	defer packers.Put(packer)
	packer.Reset(&packed)
	small.eachText(func(text string) string {
		_, _ = io.WriteString(packer, text+"\x00") // a Buffer cannot fail, and no script holds a zero byte
		return ""
	})
	_ = packer.Close()
	small.packed = bytes.Clone(packed.Bytes())
	return small
}

// Unshelved returns the load with the text of its files and stages, which it lacks after Options.Deliver.
func (l *Load) Unshelved() *Load {
	if l.packed == nil {
		return l
	}
	var all strings.Builder
	_, _ = io.Copy(&all, flate.NewReader(bytes.NewReader(l.packed))) // it is what shelved wrote
	whole, rest := l.withOwnLists(), all.String()
	whole.packed = nil
	whole.eachText(func(string) (text string) {
		text, rest, _ = strings.Cut(rest, "\x00")
		return text
	})
	return whole
}

func (l *Load) withOwnLists() *Load {
	own := *l
	own.Files, own.Scripts, own.stages = slices.Clone(l.Files), slices.Clone(l.Scripts), slices.Clone(l.stages)
	return &own
}

func (l *Load) eachText(replace func(string) string) {
	for i, file := range l.Files {
		l.Files[i].Text = replace(file.Text)
	}
	for i, stage := range l.stages {
		l.stages[i].HQL = replace(stage.HQL)
	}
}
