package input

import (
	"bufio"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxNameBytes is beyond the longest name that Oracle takes.
const maxNameBytes = 400

// Names returns those of the lower-case names that a file may hold, whatever its encoding and size. Characters beyond
// ASCII cannot be told apart without the encoding, so a name that has any is taken to be in every file that has any.
func (f File) Names(wanted map[string]bool) []string {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	found, beyondASCII := map[string]bool{}, false
	var word []byte
	for in := bufio.NewReader(file); err == nil; {
		var b byte
		switch b, err = in.ReadByte(); {
		case b == 0 && err == nil: // the other half of a character in UTF-16
		case b >= 'A' && b <= 'Z':
			word = append(word, b-'A'+'a')
		case b >= 'a' && b <= 'z', b >= '0' && b <= '9', b == '_', b == '$', b == '#':
			word = append(word, b)
		default:
			if wanted[string(word)] {
				found[string(word)] = true
			}
			word, beyondASCII = word[:0], beyondASCII || b >= utf8.RuneSelf
		}
		word = word[:min(len(word), maxNameBytes)]
	}
	for name := range wanted {
		if beyondASCII && strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
			found[name] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}
