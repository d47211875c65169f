package settings

import (
	"fmt"
	"path"

	"scd2hive/translate/oracle"
)

// RoutineEffect is an oracle.Effect as a word of the file.
type RoutineEffect string

// Words lists the values.
func (RoutineEffect) Words() []string {
	return []string{string(oracle.Truncates), string(oracle.DrawsNumber), string(oracle.Harmless)}
}

func checkRoutinePattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("%q is not a routine's name, or a pattern such as \"log_pkg.*\"", pattern)
	}
	return nil
}

// UnseenCode returns what the configuration says about code that is not in the input.
func (c Config) UnseenCode() oracle.Options {
	options := oracle.Options{Routines: oracle.Routines{}, Functions: c.Functions}
	for pattern, effect := range c.Routines {
		options.Routines[pattern] = oracle.Effect(effect)
	}
	return options
}
