package translate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"strings"

	"scd2hive/translate/bind"
	"scd2hive/translate/datastage"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/input"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

// parsed is one file after reading.
type parsed struct {
	input.File
	// onlyDefinitions marks a file that came through Options.Schemas alone.
	onlyDefinitions bool
	passedOver      bool
	script          *oracle.Script
	digest          [sha256.Size]byte
	objects         []graph.Object
	// taken says that the script or the objects have been handed over.
	taken bool
	// verdict stands in for the file's jobs if it could not be read.
	verdict *finding.Finding
	// copies are the files with the same text, which are not read again.
	copies []string
}

// reading is the bound project, and what else came of its files.
type reading struct {
	*program.Project
	// passedOver are the files that are not jobs, and verdicts say why others could not be read.
	passedOver []string
	verdicts   []finding.Finding
}

func read(ctx context.Context, options Options, progress func(Progress)) (*reading, error) {
	files, err := findFiles(options)
	if err != nil {
		return nil, err
	}
	err = each(ctx, len(files), newCounter(Reading, len(files), progress), func(i int) *Load {
		file := files[i]
		if fault := contain(finding.Place{File: file.Path}, func() { file.parse(options) }); fault != nil {
			file.setAside(*fault)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	result := &reading{}
	firstWith := map[[sha256.Size]byte]*parsed{}
	for _, file := range files {
		switch first := firstWith[file.digest]; {
		case file.passedOver:
			result.passedOver = append(result.passedOver, file.Path)
		case file.script != nil && first != nil:
			file.script, first.copies = nil, append(first.copies, file.Path)
		case file.script != nil && file.digest != sha256.Sum256(nil):
			firstWith[file.digest] = file
		}
	}
	result.Project, err = joinContained(files, options)
	for _, file := range files {
		if file.verdict != nil {
			result.verdicts = append(result.verdicts, *file.verdict)
		}
	}
	return result, err
}

func findFiles(options Options) ([]*parsed, error) {
	var files []*parsed
	listed := map[string]bool{}
	for i, paths := range [][]string{options.Paths, slices.Concat(options.Schemas, options.Config.Schemas)} {
		found, err := input.Find(paths, []string{options.Decisions})
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if !listed[file.Path] {
				listed[file.Path] = true
				files = append(files, &parsed{File: file, onlyDefinitions: i > 0})
			}
		}
	}
	return files, nil
}

func (p *parsed) parse(options Options) {
	content := p.Read(cmp.Or(options.Config.EncodingOf(p.Path), options.Encoding))
	p.objects, p.verdict = content.Objects, content.Failure
	p.passedOver = content.Kind == input.NotAJob && content.Failure == nil
	if content.Kind == input.Script {
		p.script, p.digest = oracle.Parse(p.Path, content.Text), digestOf(content.Text)
	}
}

// digestOf hashes a text in pieces, so as not to copy all of it.
func digestOf(text string) [sha256.Size]byte {
	hash, piece := sha256.New(), make([]byte, min(len(text), 1<<12))
	for text != "" {
		size := copy(piece, text)
		hash.Write(piece[:size])
		text = text[size:]
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func (p *parsed) setAside(verdict finding.Finding) {
	p.script, p.objects, p.taken, p.verdict = nil, nil, false, &verdict
}

// joinContained finds the files to blame if joining fails, by trying each alone, and goes on without them.
func joinContained(files []*parsed, options Options) (*program.Project, error) {
	var project *program.Project
	join := func(place finding.Place, files ...*parsed) *finding.Finding {
		return contain(place, func() {
			linked := link(files, options)
			var names []*program.View // views are inlined, but their names are still taken
			for _, view := range linked.Views {
				names = append(names, &program.View{Name: view.Name})
			}
			project = bind.Project(linked) // which lets go of each run as it is bound, if nothing here holds on to them
			project.Views = append(project.Views, names...)
		})
	}
	if join(finding.Place{}, files...) == nil {
		return project, nil
	}
	for _, file := range files {
		if fault := join(finding.Place{File: file.Path}, file); fault != nil {
			file.setAside(*fault)
		}
	}
	if fault := join(finding.Place{}, files...); fault != nil {
		return nil, errors.New(fault.Message)
	}
	return project, nil
}

// take hands the file's contents over, so that their memory is free once they are linked. A second call reads it again.
func (p *parsed) take(options Options) (script *oracle.Script, objects []graph.Object) {
	if p.taken {
		p.parse(options)
	}
	script, objects = p.script, p.objects
	p.script, p.objects, p.taken = nil, nil, script != nil || objects != nil
	return script, objects
}

func link(files []*parsed, options Options) *program.Project {
	var hasExports bool
	var scripts []*oracle.Script
	var exports graph.Project
	var standIns []*program.Job
	onlyDefinitions, copies := map[string]bool{}, map[string][]string{}
	for _, file := range files {
		onlyDefinitions[file.Path], copies[file.Path] = file.onlyDefinitions, file.copies
		script, objects := file.take(options)
		if script != nil {
			scripts = append(scripts, script)
		}
		for _, object := range objects {
			exports.Add(object)
			hasExports = true
		}
		if file.verdict != nil {
			standIns = append(standIns, standIn("", *file.verdict))
		}
	}
	for _, damage := range exports.Damaged {
		place := finding.Place{File: damage.Pos.File, Line: damage.Pos.Line, Job: damage.Name}
		standIns = append(standIns, standIn(damage.Name, finding.Unreadable.At(place, damage.Reason)))
	}
	library := oracle.NewLibraryWith(options.Config.UnseenCode(), scripts...)
	project := library.Project()
	if hasExports {
		jobs := datastage.Read(&exports, datastage.Options{Values: options.Config.Parameters, Library: library, Tables: project.Tables})
		project = &program.Project{
			Jobs: slices.Concat(project.Jobs, jobs.Jobs), Runs: slices.Concat(project.Runs, jobs.Runs),
			Tables: slices.Concat(project.Tables, jobs.Tables), Views: slices.Concat(project.Views, jobs.Views),
		}
	}
	project.Tables = slices.Concat(project.Tables, options.settled)
	project.Runs = slices.DeleteFunc(project.Runs, func(run *program.Run) bool { return onlyDefinitions[run.File] })
	project.Jobs = slices.DeleteFunc(project.Jobs, func(job *program.Job) bool { return onlyDefinitions[job.File] && job.Form != program.BrokenJob })
	for _, job := range project.Jobs {
		for _, path := range copies[job.File] {
			place := finding.Place{File: job.File, Job: job.Name}
			job.Findings = append(job.Findings, finding.DuplicateFile.At(place, path+" has the same text"))
		}
	}
	project.Jobs = append(project.Jobs, standIns...)
	return project
}

// standIn is the job that reports a file, or a part of one, that could not be read.
func standIn(name string, verdict finding.Finding) *program.Job {
	base := path.Base(verdict.Place.File)
	return &program.Job{
		Name: cmp.Or(name, strings.TrimSuffix(base, path.Ext(base))), File: verdict.Place.File,
		Form: program.BrokenJob, Findings: []finding.Finding{verdict},
	}
}
