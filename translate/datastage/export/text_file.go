package export

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

var formatSetting = regexp.MustCompile(`(\w+)(?:\s*=\s*('[^']*'|"[^"]*"|\{[^}]*\}|[^,\s]*))?`)

// formatSettings reads a list such as: final_delim=end, delim=',', quote=double.
func formatSettings(list string) (settings []field) {
	for _, match := range formatSetting.FindAllStringSubmatch(list, -1) {
		settings = append(settings, field{strings.Clone(match[1]), strings.Clone(match[2])})
	}
	return settings
}

// idleSettings do not change how a line that can be read at all is read.
var idleSettings = nameSet("padchar fill print_field text max_width native_endian cycle")

// linkSettings may also be options of the link, as in a Cloud Pak flow.
var linkSettings = strings.Fields("delim delim_string quote final_delim record_delim record_delim_string record_length null_field date_format timestamp_format")

// readTextFormat reads the Format tab of a parallel Sequential File, and the formats of its columns.
func (s site) readTextFormat(out end) {
	file := out.link.ReadFile
	file.Format = graph.TextFormat{Delimiter: ",", Header: isOn(out.options.Value("firstLineColumnNames"))}
	var settings []field
	for _, name := range linkSettings {
		if value := out.options.Value(name); value != "" {
			settings = append(settings, field{name, value})
		}
	}
	for _, setting := range append(settings, formatSettings(out.pin.meta("SchemaFormat"))...) {
		if !setFormat(&file.Format, setting) {
			noteSetting(file, "", setting)
		}
	}
	for _, column := range out.pin.list("Columns") {
		for _, setting := range formatSettings(column.get("APTFieldProp")) {
			if own := file.Format; !setFormat(&own, setting) || own.Delimiter != file.Format.Delimiter || own.Quote != "" && own.Quote != file.Format.Quote {
				noteSetting(file, column.get("Name"), setting)
			}
		}
	}
	if out.options.Value("schemafile") != "" {
		file.Format.Unusual = append(file.Format.Unusual, "a schema file")
	}
}

func noteSetting(file *graph.File, column string, setting field) {
	switch {
	case setting.name == "null_field":
		if file.NullTexts == nil {
			file.NullTexts = map[string]string{}
		}
		file.NullTexts[column] = strings.Trim(setting.value, `'"`)
	case idleSettings[setting.name] == "":
		if spelled := strings.TrimSuffix(setting.name+"="+setting.value, "="); !slices.Contains(file.Format.Unusual, spelled) {
			file.Format.Unusual = append(file.Format.Unusual, spelled)
		}
	}
}

var namedCharacters = map[string]string{"comma": ",", "tab": "\t", `\t`: "\t", "double": `"`, "single": "'", "null": "\x00"}

// setFormat reports whether a setting is one that a file of delimited lines has.
func setFormat(format *graph.TextFormat, setting field) bool {
	value := setting.value
	if len(value) >= 2 && strings.ContainsRune(`'"`, rune(value[0])) {
		value = value[1 : len(value)-1]
	}
	character := firstOf(namedCharacters[value], value)
	switch setting.name {
	case "delim", "delim_string":
		format.Delimiter = character
		return len(character) == 1
	case "quote":
		if format.Quote = character; value == "none" {
			format.Quote = ""
		}
		return len(format.Quote) <= 1
	case "final_delim":
		return value == "end" || value == "none"
	case "record_delim", "record_delim_string":
		return slices.Contains([]string{`\n`, `\r\n`, "\n", "\r\n", "newline"}, value)
	}
	return false
}

// readServerFormat reads the Format tab of a server job's Sequential File, which gives a character or its code.
func readServerFormat(out end) {
	file := out.link.ReadFile
	character := func(name string) string {
		text := out.pin.raw(name)
		digits, base := text, 10
		if hex, ok := strings.CutPrefix(strings.ToLower(text), "&h"); ok {
			digits, base = hex, 16
		}
		if code, err := strconv.ParseUint(digits, base, 8); err == nil && len(text) > 1 {
			return strings.Trim(string(rune(code)), "\x00")
		}
		return text
	}
	file.Format = graph.TextFormat{Delimiter: character("ColDelim"), Quote: character("QuoteChar"), Header: out.pin.flag("ColHeaders")}
	if out.pin.raw("ColDelim") == "" {
		file.Format.Delimiter = ","
	}
	if out.pin.flag("FixedWidth") || len(file.Format.Delimiter) != 1 {
		file.Format.Unusual = append(file.Format.Unusual, "columns of fixed width")
	}
	if text := out.pin.get("NullString"); text != "" {
		file.NullTexts = map[string]string{"": text}
	}
}

// noteCharacterSet goes by the stage's own map, or else the job's.
func (s site) noteCharacterSet(format *graph.TextFormat, root *record) {
	name := firstOf(s.options.Value("charset"), s.record.get("NLSMapName"), root.get("NLSMapName"))
	if plain := strings.ToUpper(strings.ReplaceAll(name, "-", "")); plain != "" && plain != "NONE" && plain != "UTF8" && !strings.Contains(plain, "ASCII") {
		format.Unusual = append(format.Unusual, "the character set "+name)
	}
}

// hashedFileReader is the type of the pin from which a hashed file is read. All its fields are kept.
const hashedFileReader = "CHashedOutput"

// plainReading are the fields of such a pin that choose no rows.
var plainReading = nameSet(`Identifier OLEType Name Readonly Partner FileName InMemory LeftTextPos TopTextPos RecordLevelRead
	Columns MetaBag Properties Description LinkMinimised MappedLink LinkType`)

// selectionFields names the other fields that are set. IBM does not publish those of the Selection tab.
func selectionFields(pin *record) (names []string) {
	for _, f := range pin.fields {
		if value := strings.TrimSpace(f.value); plainReading[f.name] == "" && isOn(value) && value != "Un-Normalized" {
			names = append(names, f.name)
		}
	}
	return names
}
