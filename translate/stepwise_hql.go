package translate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/replay/overwrites"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
	"scd2hive/translate/steps"
)

// stepsScript is a script of the steps form on its way to a file. Either part is nil if it could not be made.
type stepsScript struct {
	program *steps.Program
	lowered *hql.Steps
}

func (e *evaluation) rewrite() {
	for i, script := range e.Scripts {
		rewritten, findings := steps.Rewrite(script.steps, e.origin.shared.rewriting(e.work))
		e.made[i].program, e.ofResult = rewritten, append(e.ofResult, findings...)
	}
}

// replaySteps holds each script to its part of the job, and keeps the least favourable result.
func (e *evaluation) replaySteps() {
	if e.origin.shared.NoReplay {
		e.Replay.Reason = replayTurnedOff
		return
	}
	if e.settle(); e.Status == Manual {
		e.Replay.Reason = "the translation is not complete"
		return
	}
	for i, script := range e.Scripts {
		result := e.replayed(i, func() replay.Result {
			return overwrites.Check(script.steps, e.made[i].program, e.origin.shared.rewriting(e.work))
		})
		if i == 0 || result.Verdict != replay.Agrees {
			e.Replay = result
		}
		if result.Verdict == replay.Differs {
			e.add(finding.ReplayDiffers, e.place(), "%s", result.Example.Summary())
			return
		}
	}
}

func (e *evaluation) lowerSteps() {
	for i, made := range e.made {
		if made.program == nil {
			continue
		}
		lowering := e.lowering()
		lowered, findings := lower.Steps(made.program, e.certainHistory(), lowering)
		e.made[i].lowered, e.ofResult = lowered, append(e.ofResult, findings...)
		for _, sequence := range made.program.Sequences {
			e.Scripts[i].sequences = append(e.Scripts[i].sequences, lowering.HiveTable(sequence.Table.Name))
		}
	}
}

// certainHistory is what the guards on a history table may rest on.
func (e *evaluation) certainHistory() *mapping.Mapping {
	if !e.IsJob() && e.recognised.Mends() {
		// The job's own defect may leave a key with two current rows.
		e.Options.GuardsOff = append(slices.Clip(e.Options.GuardsOff), hql.TwoCurrentRows)
	}
	return e.Mapping
}

func (e *evaluation) writeSteps() {
	if e.settle(); e.Status == Manual {
		return
	}
	write := hql.WriteSteps
	if e.origin.shared.NoHQL {
		write = hql.OutlineSteps
	}
	var files []hql.File
	for i, made := range e.made {
		written, err := write(made.lowered, e.scriptName(i), e.withHeader())
		if err != nil {
			e.add(finding.CannotWrite, e.place(), "%v", err)
			return
		}
		e.Scripts[i].Path, e.Scripts[i].Params = e.Folder+"/"+e.scriptName(i).File, written.Hivevars
		for _, name := range written.Hivevars {
			if !slices.Contains(e.Params, name) {
				e.Params = append(e.Params, name)
			}
		}
		e.stages = append(e.stages, statementsOf(e.Scripts[i].steps, made.hqlBySerial(written.Blocks))...)
		if i > 0 { // one file sets up the whole job
			files[0].Text += written.Files[0].Text
		}
		files = append(files, written.Files...)
	}
	for _, file := range files {
		e.addFile(file)
	}
}

// hqlBySerial gathers the text of each statement's blocks. One in a loop over constants has a block for each pass.
func (s stepsScript) hqlBySerial(blocks []string) map[int]string {
	texts := map[int]string{}
	for i, text := range blocks {
		serial := s.program.Blocks[i].Serial
		texts[serial] = strings.TrimSpace(texts[serial] + "\n\n" + text)
	}
	return texts
}

func (e *evaluation) writeStepsDraft() {
	e.Files, e.Params, e.stages = nil, nil, statementsOf(e.Steps(), nil)
	for i, made := range e.made {
		var draft hql.File
		if contain(e.place(), func() { draft = hql.DraftSteps(made.lowered, e.scriptName(i), e.withHeader()) }) != nil {
			draft = hql.DraftSteps(nil, e.scriptName(i), e.withHeader())
		}
		e.addFile(draft)
		e.Scripts[i].Path, e.Scripts[i].Params = e.Folder+"/"+draft.Name, nil
	}
}

// scriptName names a script's file and its own tables. Those stand where the tmp table of its first table would.
func (e *evaluation) scriptName(i int) hql.Script {
	if !e.IsJob() {
		base := e.HiveTable
		base.Database, base.DatabaseVar = e.Options.Tmp.Database, e.Options.Tmp.DatabaseVar
		if base.Database != e.HiveTable.Database { // which keeps apart the loads of two databases
			base.Name = e.Options.Tmp.Name
		}
		return hql.Script{File: hql.LoadFile, Base: base}
	}
	_, writes := e.origin.shared.storedTables(e.Scripts[i].steps, nil)
	base := e.lowering().HiveTable(cmp.Or(append(writes, program.TableName{})...))
	base.Name = "job_" + asWord(e.ID)
	tmp := e.origin.shared.names.configUnder(e.file.Choices).Options(base, settings.Policy{}).Tmp
	base.Database, base.DatabaseVar = tmp.Database, tmp.DatabaseVar
	if i == 0 {
		return hql.Script{File: "run.hql", Base: base}
	}
	base.Name += fmt.Sprintf("__%d", i+1)
	return hql.Script{File: fmt.Sprintf("run-%d.hql", i+1), Base: base}
}

// maxWord leaves room in a table's name for that of the table which it is a copy of.
const maxWord = 36

// asWord makes part of a table's name from a job's. Different names give different words.
func asWord(name string) string {
	name = strings.ToLower(name)
	word := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if word == name && len(word) <= maxWord && !strings.Contains(word, "__") {
		return word
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", word[:min(len(word), maxWord-9)], digest[:4])
}
