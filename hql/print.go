package hql

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// lineWidth is the length beyond which an expression is spread over lines, and MaxLineWidth that which only a single
	// name or literal, or a user's own text, may take a line past.
	lineWidth    = 132
	MaxLineWidth = 160
	// maxIndent leaves room on the lines of a deep tree.
	maxIndent = 60
)

// printer writes trees into one buffer. It alone adds brackets, quotes, escapes and line breaks.
type printer struct {
	text []byte
	// lineStart is where the last line begins in text, and column its length in cells.
	lineStart, column int
	indent            int
	// slack lengthens the lines.
	slack int
	// oneLine turns line breaks into blanks.
	oneLine bool
	// readable holds the literals of the last line that have been escaped beyond reading.
	readable []string
}

// String writes the expression on one line. The template's two rows have the aliases new and old.
func (e Expr) String() string {
	p := printer{oneLine: true, text: make([]byte, 0, e.Size())}
	if !e.IsZero() {
		p.expr(e)
	}
	return string(p.text)
}

// printers keeps their buffers from one statement to the next.
var printers = sync.Pool{New: func() any { return new(printer) }}

func printed(write func(*printer)) string {
	p := printers.Get().(*printer)
	*p = printer{text: p.text[:0]}
	defer printers.Put(p)
	write(p)
	return p.String()
}

func (p *printer) String() string {
	p.endLine()
	return string(p.text)
}

func (p *printer) write(text string) {
	p.text = append(p.text, text...)
	p.column += width(text)
}

// token writes what a line may be broken before. It leaves room for a comma or a semicolon.
func (p *printer) token(text string) {
	if p.isFull(len(text)) {
		p.newline()
		text = strings.TrimLeft(text, " ")
	}
	p.write(text)
}

func (p *printer) isFull(next int) bool {
	return !p.oneLine && p.column+next >= MaxLineWidth-2 && p.column > min(p.indent, maxIndent)
}

func (p *printer) newline() {
	if p.oneLine {
		p.write(" ")
		return
	}
	p.endLine()
	p.text = append(p.text, '\n')
	p.lineStart, p.column = len(p.text), 0
	p.pad(min(p.indent, maxIndent))
}

func (p *printer) pad(column int) {
	for ; p.column < column; p.column++ {
		p.text = append(p.text, ' ')
	}
}

// endLine puts the readable form of the line's literals above it. Only in the first column is a comment safe with the
// Hive CLI.
func (p *printer) endLine() {
	p.text = p.text[:p.lineStart+len(bytes.TrimRight(p.text[p.lineStart:], " "))]
	if len(p.readable) > 0 {
		p.text = slices.Insert(p.text, p.lineStart, []byte(prose("Text below: "+strings.Join(p.readable, " | "))+"\n")...)
		p.readable = nil
	}
}

// comment writes comment lines where a line has just begun.
func (p *printer) comment(lines string) {
	if lines != "" {
		p.text, p.column = p.text[:p.lineStart], 0
		p.write(lines)
		p.newline()
	}
}

func (p *printer) fits(size int) bool { return p.oneLine || p.column+size <= lineWidth+p.slack }

// separate writes a blank, or else a line break.
func (p *printer) separate(sameLine bool) {
	if sameLine {
		p.write(" ")
	} else {
		p.newline()
	}
}

// binding is how loosely an operator binds.
type binding uint8

const (
	atom binding = iota
	product
	sum
	bitwise
	comparison
	negation
	conjunction
	disjunction
	// unbounded is a user's own text, which may be anything.
	unbounded
)

// bindingOf is atom for a word that is no operator.
func bindingOf(operator string) binding {
	switch operator {
	case "*", "/", "%", "div":
		return product
	case "+", "-":
		return sum
	case "&":
		return bitwise
	case "=", "<>", "<", "<=", ">", ">=", "<=>", "like", "rlike", "is", "in", "between":
		return comparison
	case "and":
		return conjunction
	case "or":
		return disjunction
	}
	return atom
}

func (n *node) binding() binding {
	switch {
	case n.kind == infixNode:
		return bindingOf(n.text)
	case n.kind == postfixNode, n.kind == inNode, n.kind == betweenNode:
		return comparison
	case (n.kind == prefixNode || n.kind == wordNode) && strings.HasPrefix(n.text, "-"):
		return sum // so that it never follows another minus, which would start a comment
	case n.kind == prefixNode:
		return negation
	case n.kind == verbatimNode:
		return unbounded
	}
	return atom
}

// brackets reports whether an operand needs them. It gets them too where versions of Hive differ, as on how tightly
// IS NULL binds, or a reader might, as on AND under OR.
func (n *node) brackets(index int) bool {
	binds := n.args[index].binding()
	switch own := n.binding(); {
	case n.kind == verbatimNode:
		return index%2 == 1 && binds > atom
	case n.kind == infixNode && own >= conjunction:
		return binds > negation && binds != own
	case n.kind == infixNode && own == comparison:
		return binds > sum
	case n.kind == infixNode && own != bitwise:
		return binds > own || binds == own && index > 0
	case n.kind == inNode, n.kind == indexNode:
		return index == 0 && binds > atom
	default:
		return own > atom && binds > atom
	}
}

// ownSize is the cells that the printer adds to those of the operands.
func (n *node) ownSize() int {
	count := len(n.args)
	switch n.kind {
	case textNode, hivevarNode, columnNode:
		switch {
		case !n.isPlain:
			return width(n.spelling())
		case n.kind == textNode:
			return len(n.text) + len("''")
		}
		return len(n.alias) + min(len(n.alias), len(".")) + len(n.text)
	case callNode:
		return len(n.text) + max(2*count, 2)
	case castNode:
		return len("cast( as )") + len(n.text)
	case infixNode:
		return (count - 1) * (len(n.text) + 2)
	case inNode:
		return len(" in ()") + 2*(count-2)
	case betweenNode:
		return len(" between  and ")
	case caseNode:
		return len("case end") + count*len(" when ")
	case intervalNode:
		return len("interval  ") + len(n.text)
	case indexNode:
		return len("[]")
	case windowNode:
		return len(" over ()") + max(count-2, 0)
	case clauseNode:
		return len(n.text) + 2*count - 1
	case postfixNode, sortNode:
		return 1 + len(n.text)
	case verbatimNode:
		return 0
	}
	return width(n.text)
}

// spelling is the text of a node that has no operands.
func (n *node) spelling() string {
	switch {
	case n.kind == textNode:
		return String(n.text)
	case n.kind == hivevarNode && n.alias == unquoted:
		return pasted(n.text)
	case n.kind == hivevarNode:
		return "'" + pasted(n.text) + "'"
	case n.kind != columnNode:
		return n.text
	case n.row != noRow:
		return [...]string{newRow: "new.", oldRow: "old.", newMark: "new.", oldMark: "old."}[n.row] + Identifier(n.text)
	case n.alias != "":
		return Identifier(n.alias) + "." + Identifier(n.text)
	}
	return Identifier(n.text)
}

func (p *printer) operand(parent Expr, index int) {
	if !parent.brackets(index) {
		p.expr(parent.args[index])
		return
	}
	p.token("(")
	p.expr(parent.args[index])
	p.token(")")
}

func (p *printer) expr(e Expr) {
	if len(e.args) > 0 && e.alias == fillMark {
		p.fill(e)
		return
	}
	switch e.kind {
	case callNode:
		p.token(e.text + "(")
		p.list(e.args)
		p.token(")")
	case castNode:
		p.token("cast(")
		p.expr(e.args[0])
		p.token(" as " + e.text + ")")
	case infixNode:
		defer p.deeper(2)()
		p.chain(e, p.fits(e.size))
	case prefixNode:
		p.token(e.text)
		p.operand(e, 0)
	case postfixNode, sortNode:
		p.operand(e, 0)
		p.token(" " + e.text)
	case inNode:
		p.operand(e, 0)
		p.token(" in (")
		p.list(e.args[1:])
		p.token(")")
	case betweenNode:
		p.interleave(e, "", " between ", " and ", "")
	case intervalNode:
		p.interleave(e, "interval ", " "+e.text)
	case indexNode:
		p.interleave(e, "", "[", "]")
	case fieldNode:
		p.interleave(e, "", e.text)
	case caseNode:
		p.searchedCase(e)
	case windowNode:
		p.window(e)
	case clauseNode:
		p.token(e.text + " ")
		p.list(e.args)
	case verbatimNode:
		p.verbatim(e)
	default:
		p.leaf(e)
	}
}

func (p *printer) leaf(e Expr) {
	if e.isPlain {
		p.plainLeaf(e)
		return
	}
	p.token(e.spelling())
	if e.kind != textNode || !strings.ContainsFunc(e.text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsPrint(r) }) {
		return
	}
	const longest = 50
	readable := []rune(e.text)
	if len(readable) > longest {
		readable = append(readable[:longest], []rune("...")...)
	}
	if !p.oneLine && !slices.Contains(p.readable, string(readable)) {
		p.readable = append(p.readable, string(readable))
	}
}

func (p *printer) plainLeaf(e Expr) {
	if p.isFull(e.size) {
		p.newline()
	}
	switch p.column += e.size; {
	case e.kind == textNode:
		p.text = append(append(append(p.text, '\''), e.text...), '\'')
	case e.alias != "":
		p.text = append(append(append(p.text, e.alias...), '.'), e.text...)
	default:
		p.text = append(p.text, e.text...)
	}
}

// deeper indents the lines that begin before the function that it returns is called.
func (p *printer) deeper(cells int) func() {
	p.indent += cells
	return func() { p.indent -= cells }
}

// interleave writes an operand between each two texts.
func (p *printer) interleave(e Expr, texts ...string) {
	for i, text := range texts {
		if p.token(text); i < len(e.args) {
			p.operand(e, i)
		}
	}
}

// chain gives each condition of a long AND or OR a line. Other operators begin one only if their operand needs it.
func (p *printer) chain(e Expr, fits bool) {
	for i, arg := range e.args {
		if i > 0 {
			p.separate(fits || e.binding() < conjunction && (p.fits(len(e.text)+2+arg.size) || len(arg.args) == 0 && arg.size < 10))
			p.token(e.text + " ")
		}
		if arg.kind == infixNode && arg.binding() == e.binding() && !e.brackets(i) {
			p.chain(arg, fits)
		} else {
			p.operand(e, i)
		}
	}
}

// list gives each value of a long list a line, but for literals, and for columns among nothing else.
func (p *printer) list(values []Expr) {
	size, allLeaves := 0, true
	for _, value := range values {
		size, allLeaves = min(size+value.size+len(", "), maxSize), allLeaves && len(value.args) == 0
	}
	fits := p.fits(size)
	if len(values) > 1 {
		defer p.deeper(2)()
	}
	for i, value := range values {
		if i > 0 {
			p.write(",")
			p.separate(fits || (allLeaves || len(value.args) == 0 && value.kind != columnNode) && p.fits(1+value.size))
		}
		p.expr(value)
	}
}

func (p *printer) searchedCase(e Expr) {
	fits := p.fits(e.size)
	if e.mayBePadded() {
		p.token("concat(")
		defer p.token(")")
	}
	p.token("case")
	p.indent += 2
	for arm := range slices.Chunk(e.args, 2) {
		if p.separate(fits); len(arm) == 1 {
			p.token("else ")
			p.expr(arm[0])
			break
		}
		armFits := fits || p.fits(len("when  then ")+arm[0].size+arm[1].size)
		p.token("when ")
		p.expr(arm[0])
		p.indent += 2
		p.separate(armFits)
		p.token("then ")
		p.expr(arm[1])
		p.indent -= 2
	}
	p.indent -= 2
	p.separate(fits)
	p.token("end")
}

func (p *printer) window(e Expr) {
	fits := p.fits(e.size)
	p.expr(e.args[0])
	p.token(" over (")
	defer p.deeper(2)()
	for i, clause := range e.args[1:] {
		if i > 0 || !fits {
			p.separate(fits)
		}
		p.expr(clause)
	}
	p.token(")")
}

// verbatim breaks no line in the user's own text, where that could be inside a literal.
func (p *printer) verbatim(e Expr) {
	for i, part := range e.args {
		if i%2 == 0 || part.kind == hivevarNode {
			p.write(part.spelling())
		} else {
			p.operand(e, i)
		}
	}
}
