package finding

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxListed is how many choices are worth spelling out.
const maxListed = 12

// Suggest returns the end of an error message: the nearest choice, and all of them if they are few.
func Suggest(typed string, choices []string) string {
	if len(choices) == 0 {
		return "there is nothing to choose from"
	}
	typed = strings.ToLower(typed)
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(typed, a) - distance(typed, b) })
	question := fmt.Sprintf("did you mean %q?", nearest)
	if len(choices) == 1 || len(choices) > maxListed {
		return question
	}
	return fmt.Sprintf("%s (one of: %s)", question, strings.Join(choices, ", "))
}

// distance counts slips of the hand. Leaving off the end of a choice is a single one, however much is missing.
func distance(typed, choice string) int {
	letters := []rune(choice)
	start := string(letters[:min(len(letters), utf8.RuneCountInString(typed))])
	return min(levenshtein.ComputeDistance(typed, choice), 1+levenshtein.ComputeDistance(typed, start))
}
