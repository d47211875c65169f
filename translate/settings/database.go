package settings

import "scd2hive/translate/lower"

// Database holds the settings of the legacy database that its jobs do not show.
type Database struct {
	Charset         Charset    `yaml:"charset"`
	DateFormat      DateFormat `yaml:"date_format"`
	TimestampFormat DateFormat `yaml:"timestamp_format"`
}

// Lowering returns the settings as lower takes them.
func (d Database) Lowering() lower.Database {
	return lower.Database{Charset: string(d.Charset), DateFormat: string(d.DateFormat), TimestampFormat: string(d.TimestampFormat)}
}

// Charset is Oracle's name of a character set, in any letter case.
type Charset string

// Validate checks that Hive has the character set.
func (c Charset) Validate() error { return lower.CheckCharset(string(c)) }

// DateFormat is a format as TO_DATE takes it.
type DateFormat string

// Validate checks that a date can be read by the format.
func (f DateFormat) Validate() error { return lower.CheckDateFormat(string(f)) }
