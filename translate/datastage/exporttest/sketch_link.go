package exporttest

import (
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

var triggerKinds = map[string]graph.TriggerKind{
	"ok": graph.OnOK, "failed": graph.OnFailed, "warning": graph.OnWarning, "otherwise": graph.OnOtherwise,
}

func (s *sketch) startLink(words []string) {
	link := Connect(s.stageNamed(words[1]), s.stageNamed(words[2]), &graph.Link{Name: words[0]})
	s.link, s.columns = link, &link.Columns
	if s.job.Kind == graph.Sequence {
		link.Trigger = &graph.Trigger{Kind: triggerKinds[words[len(words)-1]]}
		return
	}
	for _, flag := range words[3:] {
		switch flag {
		case "reference":
			link.Kind = graph.Reference
		case "rejects":
			link.Kind = graph.Reject
		case "otherwise":
			link.Otherwise = true
		case "all":
			link.AllMatches = true
		case "propagates":
			link.Propagates = true
		case "partitioned":
			s.reading().Partitioned = true
		case "skips-rows":
			s.writing().SkipsRows = true
		case "sparse":
			link.Kind, s.reading().Sparse = graph.Reference, true
		default:
			link.Kind, link.OnMiss = graph.Reference, graph.Failure(flag)
		}
	}
}

func newAccess(stage *graph.Stage) *graph.Access {
	databases := map[graph.StageType]graph.Database{"DB2ConnectorPX": graph.DB2, "CODBCStage": graph.ODBC}
	return &graph.Access{Database: graph.Database(or(string(databases[stage.Type]), string(graph.Oracle)))}
}

func (s *sketch) reading() *graph.Access {
	if s.link.Read == nil {
		s.link.Read = newAccess(s.link.From)
	}
	return s.link.Read
}

func (s *sketch) writing() *graph.Access {
	if s.link.Write == nil {
		s.link.Write = newAccess(s.link.To)
	}
	return s.link.Write
}

// access is the link's target if it has one so far, and else its source.
func (s *sketch) access() *graph.Access {
	if s.link.Write != nil {
		return s.link.Write
	}
	return s.reading()
}

var writeModes = map[string]graph.WriteMode{
	"insert": graph.Insert, "refill": graph.Insert, "update": graph.Update, "delete": graph.Delete, "upsert": graph.UpdateThenInsert,
	"insert-else-update": graph.InsertThenUpdate, "replace": graph.DeleteThenInsert, "insert-new": graph.InsertNewOnly,
}

func (s *sketch) describeLink(word, rest string) bool {
	switch link := s.link; word {
	case "link":
		s.startLink(strings.Fields(rest))
	case "where":
		link.Constraint = rest
	case "when":
		if link.Trigger != nil {
			link.Trigger = &graph.Trigger{Kind: graph.OnCustom, Expression: rest}
		} else {
			link.Condition, link.OnConditionMiss = rest, graph.Continue
		}
	case "sort":
		column, direction, _ := strings.Cut(rest, " ")
		link.Sort = append(link.Sort, graph.SortKey{Column: column, Descending: direction == "desc"})
	case "partition":
		words := strings.Fields(rest)
		link.Partitioning = graph.Partitioning{Method: graph.PartitionMethod(words[0]), Keys: words[1:]}
	case "read":
		link.ReadFile = &graph.File{Paths: strings.Fields(rest)}
	case "format":
		describeFormat(&link.ReadFile.Format, strings.Fields(rest))
	case "records":
		link.SourceProperties = graph.Properties{{Name: word, Value: rest}}
	case "filtered":
		link.WriteFile.Filtered = true
	case "selection":
		link.ReadFile.Selection = strings.Fields(rest)
	case "abort-after":
		link.RowLimit, _ = strconv.Atoi(rest)
	case "nulls":
		link.ReadFile.NullTexts = map[string]string{"": rest}
	case "write", "append":
		link.WriteFile = &graph.File{Paths: []string{rest}, Append: word == "append"}
	default:
		return s.describeAccess(word, rest)
	}
	return true
}

func describeFormat(format *graph.TextFormat, words []string) {
	format.Delimiter = words[0]
	for _, word := range words[1:] {
		switch word {
		case "quoted":
			format.Quote = `"`
		case "header":
			format.Header = true
		default:
			format.Unusual = append(format.Unusual, word)
		}
	}
}

func (s *sketch) describeAccess(word, rest string) bool {
	switch word {
	case "from":
		s.reading().Generated, s.reading().Table = true, rest
	case "select":
		s.reading().Select = "SELECT " + rest
	case "from-server":
		s.reading().Connection = rest
	case "sets":
		s.writing().UpdateColumns = strings.Fields(rest)
	case "before":
		s.access().BeforeSQL = append(s.access().BeforeSQL, rest)
	case "after":
		s.access().AfterSQL = append(s.access().AfterSQL, rest)
	case "sql-update":
		s.writing().Mode, s.writing().Update = graph.Update, rest
	case "sql-insert":
		a := s.writing()
		a.Mode, a.Insert = map[bool]graph.WriteMode{false: graph.Insert, true: graph.UpdateThenInsert}[a.Update != ""], rest
	case "sql-block":
		s.writing().Mode, s.writing().Block = graph.RunBlock, rest
	default:
		if writeModes[word] == graph.NoWrite {
			return false
		}
		a := s.writing()
		if a.Generated, a.Table, a.Mode = true, rest, writeModes[word]; word == "refill" {
			a.TableAction = graph.Truncate
		}
	}
	return true
}

func (s *sketch) addColumns(line string) {
	for text := range strings.SplitSeq(line, " | ") {
		text, expire, _ := strings.Cut(text, " expires ")
		words, value := assignment(text)
		column := s.known[words[0]]
		column.Name, column.Expire = words[0], expire
		for _, word := range words[1:] {
			switch number, isPurpose := strings.CutPrefix(word, "purpose"); {
			case word == "key":
				column.Key = true
			case word == "caseless":
				column.Caseless = true
			case isPurpose:
				column.SCDPurpose, _ = strconv.Atoi(number)
			case word != "":
				column.Type, column.Nullable = dataType(strings.TrimSuffix(word, "?")), strings.HasSuffix(word, "?")
				s.known[column.Name] = graph.Column{Type: column.Type, Nullable: column.Nullable}
			}
		}
		if key, isKey := strings.CutPrefix(value, "="); isKey {
			column.Key, column.KeyExpression = true, strings.TrimSpace(key)
		} else {
			column.Derivation = value
		}
		*s.columns = append(*s.columns, column)
	}
}

var sqlTypes = map[string]graph.SQLType{
	"char": graph.Char, "varchar": graph.VarChar, "decimal": graph.Decimal, "tinyint": graph.TinyInt, "int": graph.Integer,
	"bigint": graph.BigInt, "double": graph.Double, "date": graph.Date, "timestamp": graph.Timestamp,
}

// dataType reads a type such as decimal(9,2).
func dataType(text string) graph.DataType {
	parts := append(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("(,)", r) }), "", "", "")
	t := graph.DataType{SQL: sqlTypes[parts[0]]}
	t.Precision, _ = strconv.Atoi(parts[1])
	t.Scale, _ = strconv.Atoi(parts[2])
	return t
}
