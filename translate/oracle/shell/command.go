package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"scd2hive/translate/finding"
)

var (
	// wrappers run the command that follows them.
	wrappers = strings.Fields("nohup exec env command time nice sudo timeout")
	shells   = strings.Fields("sh bash ksh zsh perl python python2 python3")
	// probes answer a question by their status.
	probes = strings.Fields("grep egrep fgrep cmp diff ls find expr read getopts")
	// local commands work on files and on the shell alone.
	local = strings.Fields(`cd pwd rm mv cp mkdir rmdir touch chmod chown ln date sleep set unset trap umask wait basename dirname wc cut
		tr sed awk head tail sort uniq gzip gunzip tar zip unzip mail mailx sendmail logger hostname whoami iconv dos2unix envsubst : true`)
)

func isClient(word string) bool {
	name := strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
	return strings.Contains(name, "sqlplus") && path.Ext(name) == "" || name == "sql" || name == "sqlcl"
}

func (f *follower) simple(c *syntax.CallExpr, in stream) stream {
	if len(c.Args) == 0 {
		f.status = succeeds
		for _, assignment := range c.Assigns {
			f.assign(assignment)
		}
		return stream{}
	}
	words := f.fields(c.Args)
	for len(words) > 1 && slices.Contains(wrappers, words[0].String()) {
		for words = words[1:]; len(words) > 1 && isOption(words[0].String()); {
			words = words[1:]
		}
	}
	if f.status = succeeds; len(words) == 0 {
		return stream{}
	}
	name, args, line := words[0].String(), words[1:], lineOf(c)
	if callee := f.functions[name]; callee != nil {
		return f.call(callee, append([]text{}, args...), in)
	}
	if out, ok := f.builtin(path.Base(name), args, in, line); ok {
		return out
	}
	if first, _, _ := strings.Cut(name, " "); isClient(first) {
		f.client(args, in, line)
		return stream{altered: true}
	}
	return f.external(words, in, line)
}

// isOption tells what stands between a wrapper and its command.
func isOption(word string) bool {
	return strings.Contains(word, "=") || word != "" && strings.ContainsAny(word[:1], "-0123456789")
}

func (f *follower) builtin(name string, args []text, in stream, line int) (out stream, ok bool) {
	switch name {
	case "echo", "print":
		out.text = echoed(args, name == "print", line)
	case "printf":
		out.text = printed(args)
	case "cat":
		if args = slices.DeleteFunc(args, func(arg text) bool { return arg.String() == "-" }); len(args) == 0 {
			return in, true
		}
		for _, arg := range args {
			out = f.appended(out, f.contents(arg, line))
		}
	case "tee":
		if len(args) > 0 {
			f.writeFile(args[len(args)-1].String(), args[0].String() == "-a", in, line)
		}
		return in, true
	case "[":
		f.status = f.test(args[:max(len(args)-1, 0)])
	case "test":
		f.status = f.test(args)
	case "false":
		f.status = certainly(false)
	case "exit", "return", "break", "continue":
		f.leaving = map[string]departure{"exit": leavesScript, "return": leavesFunction, "break": leavesLoop, "continue": leavesPass}[name]
		if name == "exit" && len(args) > 0 && args[0].String() != "0" {
			f.leaving = fails
		}
	case "shift":
		f.shift()
	case "read", "getopts":
		f.read(args, in)
	case ".", "source":
		if len(args) > 0 {
			f.add(&Action{Kind: Profile, Line: line, Text: path.Base(args[0].String())})
		}
	default:
		return stream{}, false
	}
	return out, true
}

func (f *follower) shift() {
	if len(f.arguments) > 0 {
		f.arguments = f.arguments[1:]
	}
	for _, position := range strings.Fields("1 2 3 4 5 6 7 8 9") {
		delete(f.environment, position)
	}
}

// read sets variables to what is not known, but for read -d ” with a here-document.
func (f *follower) read(args []text, in stream) {
	whole := slices.ContainsFunc(args, func(arg text) bool {
		return strings.HasPrefix(arg.String(), "-") && strings.HasSuffix(arg.String(), "d")
	})
	for _, arg := range args {
		switch name := arg.String(); {
		case !syntax.ValidName(name):
		case whole && in.text != nil && !in.altered:
			f.set(name, in.text)
		default:
			f.bind(&variable{name: name})
		}
	}
	f.status = outcome{}
}

func echoed(args []text, escapes bool, line int) text {
	end := piece{chars: "\n", line: line}
	for ; len(args) > 0 && slices.Contains([]string{"-e", "-n", "-ne", "-en"}, args[0].String()); args = args[1:] {
		if escapes = escapes || strings.Contains(args[0].String(), "e"); strings.Contains(args[0].String(), "n") {
			end.chars = ""
		}
	}
	if escapes {
		return append(joined(args, line).withControls(), end)
	}
	return append(joined(args, line), end)
}

// printed follows printf, which uses its format again while arguments are left.
func printed(args []text) (out text) {
	if len(args) == 0 {
		return nil
	}
	const maxPieces = 1 << 20
	format, rest := args[0].withControls(), args[1:]
	for left := len(args); len(rest) < left && len(out) < maxPieces && (len(rest) > 0 || left == len(args)); {
		left = len(rest)
		for _, p := range format {
			for {
				before, after, found := strings.Cut(p.chars, "%")
				verb := strings.IndexFunc(after, func(r rune) bool { return isLetter(r) || r == '%' })
				if !found || verb < 0 {
					break
				}
				if out, p.chars = append(out, piece{chars: before, line: p.line}), after[verb+1:]; after[verb] == '%' {
					out = append(out, piece{chars: "%", line: p.line})
				} else if len(rest) > 0 {
					out, rest = append(out, rest[0]...), rest[1:]
				}
			}
			out = append(out, p)
		}
	}
	return out
}

// contents returns what the script has written to a file. Another file is read as SQL*Plus reads one, if it is SQL.
func (f *follower) contents(name text, line int) stream {
	if created := f.files[name.String()]; created != nil {
		created.used = true
		f.spend(created.text.size())
		return stream{text: slices.Clip(created.text), altered: created.altered}
	}
	if base := path.Base(name.String()); strings.EqualFold(path.Ext(base), ".sql") {
		return stream{text: written("@"+base+"\n", line)}
	}
	return stream{altered: true}
}

// client follows a run of SQL*Plus, which reads the script that it is given and then its input.
func (f *follower) client(args []text, in stream, line int) {
	at := slices.IndexFunc(args, func(arg text) bool { return strings.HasPrefix(arg.String(), "@") })
	if at < 0 {
		f.session(in, line)
		return
	}
	name := args[at].String()[1:]
	if name == "" && at+1 < len(args) {
		at++
		name = args[at].String()
	}
	script := f.contents(written(name, line), line)
	if f.files[name] == nil {
		// The arguments may be passwords.
		script = stream{text: written("@"+path.Base(name)+strings.Repeat(" …", len(args)-at-1)+"\n", line)}
	}
	f.session(f.appended(f.appended(script, stream{text: written("\n", line)}), in), line)
}

func (f *follower) session(in stream, line int) {
	f.sessions++
	f.spend(in.text.size())
	if in.altered && len(in.text) == 0 {
		why := finding.UnseenCode.At(finding.Place{Line: line}, "SQL*Plus runs what another command prints, which is not known")
		f.add(&Action{Kind: Unread, Line: line, Notes: []finding.Finding{why}})
		return
	}
	actions := []*Action{{Kind: Session, Line: line, pieces: in.text}}
	if in.altered {
		doubted(actions, "a filter, a loop or a condition of the shell shapes this SQL; it was read as it stands")
	}
	if f.mayHaveLeft != stays {
		doubted(actions, "the shell may leave, with no error, before it gets to this SQL; it was read as always running")
	}
	if slices.ContainsFunc(in.text, func(p piece) bool { return p.of != nil && p.of.computed }) {
		doubted(actions, "the shell works out a value within this SQL; it became a parameter, whose value you must pass")
	}
	f.add(actions...)
}

// external follows a command whose work is not known. SQL that it is given is read, since it may well run it.
func (f *follower) external(words []text, in stream, line int) stream {
	name, all := path.Base(words[0].String()), joined(words, line).String()
	if slices.Contains(probes, name) {
		f.status = outcome{}
	}
	if slices.Contains(probes, name) || slices.Contains(local, name) {
		for _, arg := range words[1:] {
			if name == "sed" && in.text == nil && !strings.Contains(arg.String(), " ") {
				in = f.contents(arg, line)
			}
		}
		return stream{text: in.text, altered: true}
	}
	if at := slices.IndexFunc(words[1:], func(word text) bool { return HoldsSQL(word.String()) }); at >= 0 {
		in = stream{text: words[at+1]}
	}
	sql := in.text.String()
	switch nested := strings.Contains(strings.ToLower(sql), "sqlplus"); {
	case nested:
		why := finding.UnparsedStatement.At(finding.Place{Line: line}, "the script hands SQL*Plus to another shell, whose commands were not read")
		f.add(&Action{Kind: Unread, Line: line, Text: sql, Notes: []finding.Finding{why}})
	case slices.ContainsFunc(strings.Fields(all), isClient):
		f.client(f.split(all, line), in, line)
	case HoldsSQL(sql) || startsCall(sql):
		f.add(doubted(f.collect(func() { f.session(in, line) }), "the shell gives this SQL to a command other than SQL*Plus; it was read as Oracle's")...)
	default:
		f.other(words, all, line)
	}
	return stream{altered: true}
}

func (f *follower) split(command string, line int) (words []text) {
	f.spend(len(command))
	for word := range strings.FieldsSeq(command) {
		words = append(words, written(word, line))
	}
	return words
}

func startsCall(sql string) bool {
	for line := range strings.Lines(strings.ToLower(sql)) {
		if words := strings.Fields(line); len(words) > 0 && (slices.Contains([]string{"exec", "execute", "call", "begin"}, words[0]) || words[0][0] == '@') {
			return true
		}
	}
	return false
}

func (f *follower) other(words []text, all string, line int) {
	program := words[0].String()
	runsFile := slices.Contains(shells, path.Base(program))
	if at := slices.IndexFunc(words[1:], func(word text) bool { return !strings.HasPrefix(word.String(), "-") }); runsFile && at >= 0 {
		program = words[at+1].String()
	}
	if extension := path.Ext(program); !strings.Contains(program, " ") && (runsFile || hasShellExtension(program) || extension == ".pl" || extension == ".py") {
		f.add(&Action{Kind: Program, Line: line, Text: path.Base(program)})
		return
	}
	f.add(&Action{Kind: Command, Line: line, Text: all})
}
