package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Strays warns of files in the decisions folder that seem meant for a load which has none, but that no load reads:
// their letter case, extension or schema is another. used holds the path of every load's file.
func Strays(used []string) []string {
	if len(used) == 0 {
		return nil
	}
	folder := filepath.Dir(used[0])
	// A folder that cannot be listed is reported by each load that reads from it.
	entries, _ := os.ReadDir(folder)
	isUsed, byTable := map[string]bool{}, map[string][]string{}
	for _, path := range used {
		name := filepath.Base(path)
		isUsed[name], byTable[tableOf(name)] = true, append(byTable[tableOf(name)], path)
	}
	var warnings []string
	for _, entry := range entries {
		if isUsed[entry.Name()] {
			continue
		}
		candidates := byTable[tableOf(entry.Name())]
		if i := slices.IndexFunc(candidates, isMissing); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("%s is not read, since no load has that name; if it is meant, rename it to %s",
				filepath.Join(folder, entry.Name()), candidates[i]))
		}
	}
	return warnings
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// tableOf returns the table that a decisions file is named for.
func tableOf(file string) string {
	name := stemOf(file)
	return name[strings.LastIndexByte(name, '.')+1:]
}

// stemOf returns a YAML file's name in lower case, without its extension. Notepad adds .txt to a name unasked.
func stemOf(file string) string {
	name := strings.ToLower(file)
	for _, extension := range []string{".txt", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
