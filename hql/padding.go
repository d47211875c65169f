package hql

// The planner of Hive 2.3 takes text literals for CHARs, and a CASE of them for the widest, or for CHAR(255) if it has no
// ELSE. Where it can tell the branch, from a hivevar or a filter, it pads the result with blanks. As an argument it does not:
//
//	case when t.kind = 1 then 'ab' else 'abcd' end
//	concat(case when t.kind = 1 then 'ab' else 'abcd' end)

// anyWidth is that of a literal whose length is not known here.
const anyWidth = -1

// literalWidth reports whether that planner takes the expression for a CHAR, and of how many characters.
func (n *node) literalWidth() (width int, isLiteral bool) {
	switch {
	case n.kind == textNode:
		return len([]rune(n.text)), true
	case n.kind == hivevarNode, n.readsLiteral:
		return anyWidth, true
	case n.kind == castNode && n.text == "string":
		return n.args[0].literalWidth()
	case n.kind == caseNode:
		width, isLiteral = n.resultWidth()
		return width, isLiteral && width != anyWidth
	}
	return 0, false
}

// resultWidth is literalWidth for the results of a CASE together.
func (n *node) resultWidth() (width int, allLiterals bool) {
	varies := len(n.args)%2 == 0
	for i, arg := range n.args {
		if i%2 == 0 && i < len(n.args)-1 {
			continue
		}
		own, isLiteral := arg.literalWidth()
		switch {
		case arg.isNull():
			varies = true
		case !isLiteral:
			return 0, false
		default:
			varies, width, allLiterals = varies || allLiterals && own != width, own, true
		}
	}
	if varies {
		width = anyWidth
	}
	return width, allLiterals
}

// mayBePadded holds for a CASE that is printed inside CONCAT.
func (n *node) mayBePadded() bool {
	if n.kind != caseNode || n.alias == unplanned {
		return false
	}
	width, allLiterals := n.resultWidth()
	return allLiterals && width == anyWidth
}

// unplanned is the alias of a CASE in a statement that keeps that planner out, as <=> does.
const unplanned = "unplanned"

func outsidePlanner(e Expr) Expr {
	if e.kind != caseNode {
		return e
	}
	marked := *e.node
	marked.alias = unplanned
	return finish(marked)
}

// RefTo is Ref for a column of a subquery, whose branches give it these values. The planner looks through to them.
func RefTo(alias, column string, values ...Expr) Expr {
	ref := node{kind: columnNode, alias: alias, text: column}
	for _, value := range values {
		if !value.isNull() {
			if _, ref.readsLiteral = value.literalWidth(); !ref.readsLiteral {
				break
			}
		}
	}
	return finish(ref)
}

func (e Expr) isNull() bool { return e.Equal(Null) || e.kind == castNode && e.args[0].Equal(Null) }
