package schedule

import (
	"math/big"
	"slices"
)

// graph lists for each task those that it waits for.
type graph [][]int

func (g graph) clone() graph {
	copied := make(graph, len(g))
	for i, before := range g {
		copied[i] = slices.Clone(before)
	}
	return copied
}

// components returns the strongly connected components, each after all that it waits for. It is Tarjan's algorithm.
func (g graph) components() (components [][]int) {
	const unseen = 0
	finished := len(g) + 1
	low, stack := make([]int, len(g)), []int{}
	var visit func(task int)
	visit = func(task int) {
		stack = append(stack, task)
		depth := len(stack)
		low[task] = depth
		for _, before := range g[task] {
			if low[before] == unseen {
				visit(before)
			}
			low[task] = min(low[task], low[before])
		}
		if low[task] < depth {
			return
		}
		component := slices.Sorted(slices.Values(stack[depth-1:]))
		for _, member := range component {
			low[member] = finished
		}
		components, stack = append(components, component), stack[:depth-1]
	}
	for task := range g {
		if low[task] == unseen {
			visit(task)
		}
	}
	return components
}

// keeping returns the graph without the edges that go against an order.
func (g graph) keeping(order []int) graph {
	rank, kept := positions(order), g.clone()
	for task := range kept {
		kept[task] = slices.DeleteFunc(kept[task], func(before int) bool { return rank[before] > rank[task] })
	}
	return kept
}

// closure returns a test for whether one task waits for another at any remove. The graph must have no cycle.
func (g graph) closure() func(later, earlier int) bool {
	before := make([]big.Int, len(g))
	for _, task := range slices.Concat(g.components()...) {
		for _, other := range g[task] {
			before[task].SetBit(before[task].Or(&before[task], &before[other]), other, 1)
		}
	}
	return func(later, earlier int) bool { return before[later].Bit(earlier) == 1 }
}

func positions(order []int) []int {
	rank := make([]int, len(order))
	for at, task := range order {
		rank[task] = at
	}
	return rank
}
