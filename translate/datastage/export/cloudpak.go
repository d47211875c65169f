package export

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// flowDocument is a Cloud Pak flow, subflow or parameter set.
type flowDocument struct {
	Name            string
	DocType         string `json:"doc_type"`
	PrimaryPipeline string `json:"primary_pipeline"`
	Pipelines       []pipeline
	Schemas         []struct {
		ID     string
		Fields []schemaField
	}
	Parameters struct {
		Local []flowParameter `json:"local_parameters"`
	}
	Sets    []struct{ Name string } `json:"external_paramsets"`
	AppData struct {
		DataStage struct {
			Date      string `json:"date_format"`
			Time      string `json:"time_format"`
			Timestamp string `json:"timestamp_format"`
		}
	} `json:"app_data"`

	Set *struct {
		Name       string
		Parameters []flowParameter
	} `json:"parameter_set"`
	// Attachments holds the flow in an answer of the service's API.
	Attachments json.RawMessage
}

type flowParameter struct {
	Name, Type string
	Value      setting
}

func (p flowParameter) record() *record {
	return newRecord(0, "Name", p.Name, "ParamType", parameterType(p.Type), "Default", p.Value.text)
}

// flowNames are the names that a project keeps apart from its flows.
type flowNames struct {
	assets   map[string]string // by asset identifier
	subflows map[string]string // by the identifier of their pipeline
}

func isCloudPakAsset(member *zip.File) bool {
	folder, name := path.Split(memberName(member))
	if name == "" || strings.HasSuffix(name, "px_executables") || strings.HasPrefix(name, "._") {
		return false
	}
	kind := path.Base(folder)
	return kind == "data_intg_flow" || kind == "data_intg_subflow" || kind == "parameter_set"
}

func readCloudPakFile(pos graph.Position, text []byte, add func(graph.Object)) error {
	document, problem := parseFlow(text)
	if problem == nil && document.Pipelines == nil && document.Set == nil {
		return ErrNotExport
	}
	add(flowNames{}.build(pos, text))
	return nil
}

func readCloudPakArchive(pos graph.Position, members []*zip.File, add func(graph.Object)) {
	names := readFlowNames(members)
	for _, member := range members {
		if isCloudPakAsset(member) {
			add(readMember(pos, member, names.build))
		}
	}
}

// readFlowNames passes over what it cannot read: a flow then goes by its file's name, and a damaged subflow is reported in its turn.
func readFlowNames(members []*zip.File) flowNames {
	names := flowNames{map[string]string{}, map[string]string{}}
	for _, member := range members {
		if !strings.Contains(memberName(member), ".METADATA/data_intg_") {
			continue
		}
		var entries []struct {
			Metadata struct {
				ID   string `json:"asset_id"`
				Name string
			}
		}
		if text, err := unpack(member); err == nil && json.Unmarshal(text, &entries) == nil && len(entries) > 0 {
			names.assets[entries[0].Metadata.ID] = entries[0].Metadata.Name
		}
	}
	for _, member := range members {
		if !isCloudPakAsset(member) || !strings.Contains(memberName(member), "data_intg_subflow/") {
			continue
		}
		if text, err := unpack(member); err == nil {
			document, _ := parseFlow(text)
			names.subflows[document.PrimaryPipeline] = names.of(graph.Position{Member: member.Name}, document)
		}
	}
	return names
}

func (n flowNames) of(pos graph.Position, document *flowDocument) string {
	const idLength = 36 // a project's member ends in the asset's UUID
	stem := fileStem(pos)
	return firstOf(n.assets[stem[max(0, len(stem)-idLength):]], document.Name, stem)
}

func parseFlow(text []byte) (*flowDocument, *fault) {
	document := &flowDocument{}
	err := json.Unmarshal(text, document)
	if err == nil && document.Pipelines == nil && bytes.HasPrefix(document.Attachments, []byte("{")) {
		err = json.Unmarshal(bytes.Clone(document.Attachments), document)
	}
	lineOf := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case err == nil:
		return document, nil
	case errors.As(err, &syntax):
		return document, faultf(lineOf(syntax.Offset), "the JSON is not well formed, or is cut short")
	case errors.As(err, &mismatch):
		return document, faultf(lineOf(mismatch.Offset), "%s has an unexpected type", firstOf(mismatch.Field, "the document"))
	default:
		return document, faultf(1, "options are %v", err)
	}
}

func (n flowNames) build(pos graph.Position, text []byte) graph.Object {
	document, problem := parseFlow(text)
	if joined := withJoinedSetNames(text, document); problem == nil && !bytes.Equal(joined, text) {
		document, problem = parseFlow(joined)
	}
	name := n.of(pos, document)
	switch {
	case problem != nil:
		return problem.damage(name, pos)
	case document.Set != nil:
		set := newRecord(1, "Identifier", setName(document.Set.Name))
		for _, p := range document.Set.Parameters {
			set.add("Parameters", p.record())
		}
		return buildParameterSet(pos, set)
	case len(document.Pipelines) == 0:
		return faultf(1, "the flow has no pipelines").damage(name, pos)
	}
	job := newRecord(1, "Identifier", name)
	job.add("", flowRoot(document))
	addPipelines(job, document, n.subflows, identifierLines(text))
	return buildJob(pos, job, document.DocType == "subpipeline", "")
}

// setName joins the words of a parameter set's name: only in Cloud Pak can it have blanks.
func setName(name string) string { return strings.ReplaceAll(name, " ", "_") }

func withJoinedSetNames(text []byte, document *flowDocument) []byte {
	for _, set := range document.Sets {
		if strings.Contains(set.Name, " ") {
			text = bytes.ReplaceAll(text, []byte("#"+set.Name+"."), []byte("#"+setName(set.Name)+"."))
		}
	}
	return text
}

func flowRoot(document *flowDocument) *record {
	root := newRecord(1, "Identifier", "ROOT", "JobType", "3")
	for _, p := range document.Parameters.Local {
		root.add("Parameters", p.record())
	}
	for _, set := range document.Sets {
		root.add("Parameters", flowParameter{Name: setName(set.Name), Type: "parameterset"}.record())
	}
	formats := document.AppData.DataStage
	for _, f := range []field{{"PXDateFormat", formats.Date}, {"PXTimeFormat", formats.Time}, {"PXTimeStampFormat", formats.Timestamp}} {
		root.add("MetaBag", newRecord(1, "Name", f.name, "Value", f.value))
	}
	return root
}

// identifierLines finds the line on which each "id" is given, since the JSON decoder keeps no positions.
func identifierLines(text []byte) map[string]int {
	lines := map[string]int{}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		for found := true; found; {
			_, line, found = bytes.Cut(line, []byte(`"id"`))
			if parts := bytes.SplitN(line, []byte(`"`), 3); len(parts) == 3 {
				lines[string(parts[1])] = number
			}
		}
	}
	return lines
}
