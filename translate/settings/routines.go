package settings

import (
	"fmt"
	"path"
	"strings"

	"scd2hive/translate/oracle"
)

// RoutineEffect is an oracle.Effect as a word of the file.
type RoutineEffect string

// Words lists the values.
func (RoutineEffect) Words() []string {
	return []string{string(oracle.Truncates), string(oracle.DrawsNumber), string(oracle.RepeatsNumber), string(oracle.Harmless)}
}

func checkRoutine(pattern string, effect RoutineEffect) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("%q is not a routine's name, or a pattern such as \"log_pkg.*\"", pattern)
	}
	switch isCall := strings.HasSuffix(pattern, ")"); {
	case !isCall && oracle.Effect(effect) == oracle.RepeatsNumber:
		return fmt.Errorf("%s is said of a call with its argument, as in \"next_id('C')\"", effect)
	case isCall && oracle.Effect(effect) != oracle.RepeatsNumber && oracle.Effect(effect) != oracle.DrawsNumber:
		return fmt.Errorf("%s is said of a routine as a whole; leave the argument out", effect)
	}
	return nil
}

// UnseenCode returns what the configuration says about code that is not in the input.
func (c Config) UnseenCode() oracle.Options {
	options := oracle.Options{Routines: oracle.Routines{}, Functions: c.Functions, DateFormat: string(c.Oracle.DateFormat)}
	for pattern, effect := range c.Routines {
		options.Routines[pattern] = oracle.Effect(effect)
	}
	return options
}
