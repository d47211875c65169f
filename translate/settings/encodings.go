package settings

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// EncodingRule names the encoding of the files that match a pattern.
type EncodingRule struct {
	Match PathPattern  `yaml:"match"`
	Name  EncodingName `yaml:"name"`
}

// Validate checks that the rule is whole.
func (r EncodingRule) Validate() error {
	if r.Match == "" || r.Name == "" {
		return errors.New("a rule needs both match and name")
	}
	return nil
}

// EncodingOf returns the encoding that the first matching rule gives a file, or nil.
func (c Config) EncodingOf(file string) encoding.Encoding {
	for _, rule := range c.Encodings {
		if rule.Match.matches(file) {
			return rule.Name.Encoding()
		}
	}
	return nil
}

// EncodingName is a name such as gbk.
type EncodingName string

// Encoding returns the encoding, or nil if the name is not known.
func (n EncodingName) Encoding() encoding.Encoding {
	known, _ := htmlindex.Get(string(n))
	return known
}

// Validate checks that the name is known.
func (n EncodingName) Validate() error {
	if n.Encoding() == nil {
		return fmt.Errorf("%s is not known; use a name such as utf-8, gbk, gb18030, big5, shift_jis, windows-1252 or utf-16le", string(n))
	}
	return nil
}

// PathPattern matches the end of a file's path, in any letter case. * and ? stay within a name, and ** stands for any
// number of names.
type PathPattern string

// Validate checks the wildcards.
func (p PathPattern) Validate() error {
	if _, err := path.Match(string(p), ""); err != nil {
		return fmt.Errorf("%q is not a pattern such as legacy/*.sql or legacy/**", string(p))
	}
	return nil
}

// matches looks at the absolute path too, so that it plays no part from which folder the file was named.
func (p PathPattern) matches(file string) bool {
	names := func(text string) []string {
		return strings.Split(path.Clean(strings.ToLower(filepath.ToSlash(text))), "/")
	}
	pattern := append([]string{"**"}, names(string(p))...)
	absolute, _ := filepath.Abs(file)
	return matchNames(pattern, names(file)) || matchNames(pattern, names(absolute))
}

func matchNames(pattern, names []string) bool {
	// reached[n] says that the pattern so far matches the first n names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		for n := range next {
			if part == "**" {
				next[n] = reached[n] || n > 0 && next[n-1]
			} else {
				next[n] = n > 0 && reached[n-1] && glob(part, names[n-1])
			}
		}
		reached = next
	}
	return reached[len(names)]
}
