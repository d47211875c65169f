package program

import "strconv"

// The aliases by which a mapping's slots name the source's row and the target's. No relation of a bound program has them.
const (
	NewRow = "new"
	OldRow = "old"
)

// MadeUpPrefix starts the name that binding gives an item which has none.
const MadeUpPrefix = "column_"

// MadeUpName is the name that an item gets if it has none.
func MadeUpName(position int) string { return MadeUpPrefix + strconv.Itoa(position+1) }
