package datastage

import (
	"cmp"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/program"
)

var stageLabels = map[graph.StageType]string{
	graph.Transformer: "Transformer", graph.ChangeCapture: "Change Capture", graph.ChangeApply: "Change Apply",
	graph.SCD: "Slowly Changing Dimension", graph.KeyGenerator: "Surrogate Key Generator",
	graph.OldKeyGenerator: "Surrogate Key Generator", graph.RemoveDuplicates: "Remove Duplicates",
	graph.RowGenerator: "Row Generator", graph.ColumnGenerator: "Column Generator", graph.DataSet: "Data Set",
	graph.FileSet: "File Set", graph.LookupFileSet: "Lookup File Set", graph.SequentialFile: "Sequential File",
	graph.ServerFile: "Sequential File", graph.HashedFile: "Hashed File", graph.ContainerStage: "Container",
	graph.JobActivity: "Job", graph.RoutineActivity: "Routine", graph.CommandActivity: "Command",
	graph.VariablesActivity: "User Variables", graph.Sequencer: "Sequencer", graph.NestedCondition: "Condition",
	graph.StartLoop: "Start Loop", graph.EndLoop: "End Loop", graph.ExceptionHandler: "Exception Handler",
	graph.Terminator: "Terminator", graph.ServerSort: "Sort",
}

var databaseLabels = map[graph.Database]string{
	graph.Oracle: "Oracle", "sqlserver": "SQL Server", "netezza": "Netezza", "teradata": "Teradata", "snowflake": "Snowflake",
	"sybase": "Sybase", "informix": "Informix", "postgresql": "PostgreSQL", "hive": "Hive",
}

func databaseLabel(database graph.Database) string {
	return cmp.Or(databaseLabels[database], strings.ToUpper(string(database)))
}

// label is the kind of a stage as the Designer's palette names it.
func label(stage *graph.Stage) string {
	if accesses := accessesOf(stage); len(accesses) > 0 {
		return databaseLabel(accesses[0].Database)
	}
	return cmp.Or(stageLabels[stage.Type], strings.TrimPrefix(string(stage.Type), "Px"))
}

func title(stage *graph.Stage) string { return label(stage) + " " + stage.Name }

func accessesOf(stage *graph.Stage) []*graph.Access {
	var accesses []*graph.Access
	for _, link := range stage.Inputs {
		if link.Write != nil {
			accesses = append(accesses, link.Write)
		}
	}
	for _, link := range stage.Outputs {
		if link.Read != nil {
			accesses = append(accesses, link.Read)
		}
	}
	return accesses
}

func draw(job *graph.Job) *program.Diagram {
	diagram := &program.Diagram{}
	for _, stage := range job.Stages {
		diagram.Stages = append(diagram.Stages, program.DiagramStage{Name: stage.Name, Kind: label(stage), Detail: detail(stage)})
	}
	for _, link := range job.Links {
		if link.From != nil && link.To != nil {
			diagram.Links = append(diagram.Links,
				program.DiagramLink{Name: link.Name, From: link.From.Name, To: link.To.Name, Reference: link.Kind == graph.Reference})
		}
	}
	return diagram
}

// detail gives no schema or folder: either may be named after a login.
func detail(stage *graph.Stage) string {
	for _, access := range accessesOf(stage) {
		if access.Generated {
			return access.Table[strings.LastIndexByte(access.Table, '.')+1:]
		}
	}
	for _, link := range stage.Inputs {
		if link.WriteFile != nil && len(link.WriteFile.Paths) > 0 {
			return baseName(link.WriteFile.Paths[0])
		}
	}
	for _, link := range stage.Outputs {
		if link.ReadFile != nil && len(link.ReadFile.Paths) > 0 {
			return baseName(link.ReadFile.Paths[0])
		}
	}
	if stage.Activity != nil {
		return cmp.Or(stage.Activity.Job, stage.Activity.Routine)
	}
	return ""
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
