package bind

// nameList holds distinct names in the order in which they came. The zero value is empty.
type nameList struct {
	names []string
	held  map[string]bool
}

func listOf(names []string) *nameList {
	var list nameList
	list.add(names...)
	return &list
}

func (l *nameList) has(name string) bool { return l.held[name] }

func (l *nameList) add(names ...string) {
	if l.held == nil {
		l.held = make(map[string]bool, len(names))
	}
	for _, name := range names {
		if !l.held[name] {
			l.held[name], l.names = true, append(l.names, name)
		}
	}
}
