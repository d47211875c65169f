// Package exporttest writes job graphs as export files with the record structure of real ones,
// for tests and samples. What it cannot write is a mistake in the test, and panics.
//
// A database stage is written in the form that its type has: a connector ("OracleConnectorPX"),
// an Enterprise stage ("PxOracle"), a server plug-in ("ORAOCI9") or "CODBCStage". Its server and user
// are the access's Connection and Login as they stand, so these may be #Parameter# references.
package exporttest

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// What every export holds and no output may.
const (
	Password = "{iisenc}c2FtcGxlLW9ubHk="
	Host     = "ETL-ENGINE-01"
)

// Connect makes link the next output of from and the next input of to, and returns it.
// In a container's body, from is nil for a link that enters and to is nil for one that leaves.
func Connect(from, to *graph.Stage, link *graph.Link) *graph.Link {
	link.From, link.To = from, to
	if from != nil {
		from.Outputs = append(from.Outputs, link)
	}
	if to != nil {
		to.Inputs = append(to.Inputs, link)
	}
	return link
}

// Job makes a job of stages that are already connected, with stages and links in a reader's order.
func Job(name string, kind graph.JobKind, stages ...*graph.Stage) *graph.Job {
	job := &graph.Job{Name: name, Kind: kind, Stages: slices.Clone(stages)}
	slices.SortStableFunc(job.Stages, func(a, b *graph.Stage) int { return strings.Compare(a.Name, b.Name) })
	job.Links = enteringLinks(job)
	for _, stage := range job.Stages {
		job.Links = append(job.Links, stage.Outputs...)
	}
	return job
}

func enteringLinks(job *graph.Job) []*graph.Link {
	var links []*graph.Link
	for _, stage := range job.Stages {
		for _, link := range stage.Inputs {
			if link.From == nil {
				links = append(links, link)
			}
		}
	}
	return links
}

// serverVersion is one that gives the jobs the null handling they ask for.
func serverVersion(objects []graph.Object) string {
	for _, object := range objects {
		if job, ok := object.(*graph.Job); ok && job.LegacyNulls {
			return "8.1"
		}
	}
	return "11.7"
}
