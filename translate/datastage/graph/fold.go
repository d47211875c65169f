package graph

import (
	"bytes"
	"encoding/binary"
	"sync"
)

// folded is the columns of a job's links in a fraction of their usual size. They are most of a design, and an export may
// have ten thousand jobs that wait their turn.
type folded struct {
	columns []byte
	mutex   sync.Mutex
	users   int
}

// Fold packs the columns of the job's links away, so that they are there only during Unfolded. A shared container
// stays as it is, since any job may look into it.
func (j *Job) Fold() {
	if j.IsContainer || j.folded != nil {
		return
	}
	var packed []byte
	for _, link := range j.Links {
		packed = appendColumns(packed, link.Columns)
	}
	j.folded = &folded{columns: bytes.Clone(packed)}
	j.dropColumns()
}

// Unfolded calls use while the job's links have their columns. It is safe for concurrent use.
func (j *Job) Unfolded(use func()) {
	if j.folded != nil {
		j.addUsers(1)
		defer j.addUsers(-1)
	}
	use()
}

// Forget lets go of the stages and links of a job that has been translated.
func (j *Job) Forget() { j.Stages, j.Links, j.folded = nil, nil, nil }

func (j *Job) addUsers(more int) {
	j.folded.mutex.Lock()
	defer j.folded.mutex.Unlock()
	if j.folded.users == 0 {
		packed := j.folded.columns
		for _, link := range j.Links {
			link.Columns, packed = cutColumns(packed)
		}
	}
	if j.folded.users += more; j.folded.users == 0 {
		j.dropColumns()
	}
}

func (j *Job) dropColumns() {
	for _, link := range j.Links {
		link.Columns = nil
	}
}

// Fold packs the definition's columns away, so that only AllColumns has them.
func (t *Table) Fold() {
	t.folded, t.Columns = bytes.Clone(appendColumns(nil, t.AllColumns())), nil
}

// AllColumns returns the columns, whether or not they are folded.
func (t *Table) AllColumns() []Column {
	if t.folded == nil {
		return t.Columns
	}
	columns, _ := cutColumns(t.folded)
	return columns
}

func appendColumns(packed []byte, columns []Column) []byte {
	packed = binary.AppendVarint(packed, int64(len(columns)))
	for i := range columns {
		columns[i].eachField(func(text *string) {
			packed = append(binary.AppendVarint(packed, int64(len(*text))), *text...)
		}, func(number *int) { packed = binary.AppendVarint(packed, int64(*number)) })
	}
	return packed
}

func cutColumns(packed []byte) (columns []Column, rest []byte) {
	next := func() int {
		number, size := binary.Varint(packed)
		packed = packed[size:]
		return int(number)
	}
	if count := next(); count > 0 {
		columns = make([]Column, count)
	}
	for i := range columns {
		columns[i].eachField(func(text *string) {
			size := next()
			*text, packed = string(packed[:size]), packed[size:]
		}, func(number *int) { *number = next() })
	}
	return columns, packed
}

// eachField lets its functions read or set all that a column holds.
func (c *Column) eachField(text func(*string), number func(*int)) {
	for _, field := range [...]*string{&c.Name, &c.Derivation, &c.KeyExpression, &c.Expire} {
		text(field)
	}
	for _, field := range [...]*int{(*int)(&c.Type.SQL), &c.Type.Precision, &c.Type.Scale, &c.SCDPurpose} {
		number(field)
	}
	flags, bits := [...]*bool{&c.Nullable, &c.Key, &c.Caseless, &c.Type.Extended}, 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	number(&bits)
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}
