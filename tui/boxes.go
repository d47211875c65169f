package tui

import (
	"slices"
	"strings"

	"scd2hive/translate"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// boxesOf returns the boxes of a diagram that do a stage's work. A step names only the box that writes; source, lookup
// and compare are found upstream of it, where rows enter, meet and part.
func boxesOf(stage translate.Stage, d translate.Diagram, target program.TableName) []string {
	// ends are the writers that get their rows by link, and not from SQL of their own.
	var writers, ends []string
	for _, step := range stage.Legacy {
		if step.Place.Job == d.Job && step.Place.Stage != "" {
			if writers = append(writers, step.Place.Stage); isDescribed(step.Place, step.Text) {
				ends = append(ends, step.Place.Stage)
			}
		}
	}
	into, outOf := map[string][]program.DiagramLink{}, map[string][]program.DiagramLink{}
	for _, link := range d.Links {
		into[link.To], outOf[link.From] = append(into[link.To], link), append(outOf[link.From], link)
	}
	upstream := map[string]bool{}
	for queue := ends; len(queue) > 0; queue = queue[1:] {
		upstream[queue[0]] = true
		for _, link := range into[queue[0]] {
			if !upstream[link.From] {
				upstream[link.From], queue = true, append(queue, link.From)
			}
		}
	}
	var boxes []string
	for _, box := range d.Stages {
		if upstream[box.Name] && (stage.IsStatement() || doesStage(stage.Stage, box, len(into[box.Name]), outOf[box.Name], target)) {
			boxes = append(boxes, box.Name)
		}
	}
	if len(boxes) == 0 {
		return writers
	}
	return boxes
}

func doesStage(stage mapping.Stage, box program.DiagramStage, inputs int, outputs []program.DiagramLink, target program.TableName) bool {
	if len(outputs) == 0 {
		return false
	}
	isLookedUp := strings.EqualFold(box.Detail, target.Name) || !slices.ContainsFunc(outputs, func(link program.DiagramLink) bool { return !link.Reference })
	switch stage {
	case mapping.SourceStage:
		return inputs == 0 && !isLookedUp
	case mapping.LookupStage:
		return inputs > 1 && box.Kind != "Funnel" || inputs == 0 && isLookedUp
	case mapping.CompareStage:
		return len(outputs) > 1 && box.Kind != "Copy" || box.Kind == "Change Capture"
	default:
		return false
	}
}
