package graph

import (
	"math/rand"
	"slices"
	"sync"
	"testing"
	"testing/quick"
)

func TestFoldingKeepsEveryFieldOfEveryColumn(t *testing.T) {
	comesBack := func(columns [][]Column) bool {
		job, same := &Job{}, [2]bool{}
		for _, some := range columns {
			job.Links = append(job.Links, &Link{Columns: slices.Clone(some)})
		}
		job.Fold()
		var users sync.WaitGroup
		for i := range same {
			users.Go(func() {
				job.Unfolded(func() {
					same[i] = slices.EqualFunc(job.Links, columns, func(link *Link, want []Column) bool { return slices.Equal(link.Columns, want) })
				})
			})
		}
		users.Wait()
		return same[0] && same[1] && !slices.ContainsFunc(job.Links, func(link *Link) bool { return link.Columns != nil })
	}
	if err := quick.Check(comesBack, &quick.Config{MaxCount: 10, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Errorf("%.300s", err)
	}
}
