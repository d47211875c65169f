package datastage

import (
	"strings"

	"scd2hive/translate/program"
)

// A connector tells each node's statement which node it is. The HQL is the job on one node.
const (
	nodeCount  = "node_count_"
	nodeNumber = "node_number_"
)

var nodePlaceholders = strings.NewReplacer("[[node-count]]", ":"+nodeCount, "[[node-number]]", ":"+nodeNumber)

// bindingNodes adds the two placeholders to those of a statement. Their values can be told from any other 1 and 0.
func bindingNodes(bind func(string) program.Expr) func(string) program.Expr {
	return func(name string) program.Expr {
		switch {
		case name == nodeCount:
			return oneNode
		case name == nodeNumber:
			return firstNode
		case bind == nil:
			return nil
		}
		return bind(name)
	}
}

var oneNode, firstNode = program.Int(1), program.Int(0)

// onOneNode drops the test by which each node picks its share of the rows:
//
//	mod(datasliceid, [[node-count]]) = [[node-number]]
//
// Netezza's column for that is in no table, and never NULL.
func onOneNode(e program.Expr) program.Expr {
	test, ok := e.(*program.Operation)
	if !ok || test.Op != program.Equal || test.Args[1] != firstNode {
		return e
	}
	if share, ok := test.Args[0].(*program.Call); ok && share.Name == "mod" && len(share.Args) == 2 && share.Args[1] == oneNode {
		if column, ok := share.Args[0].(*program.Column); ok && column.Name == "datasliceid" {
			return program.Bool(true)
		}
	}
	return e
}
