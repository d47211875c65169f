package link

// EffectOf returns what the user has said that a routine does, by its name in lower case, or "". The library may be nil.
func (l *Library) EffectOf(routine string) Effect {
	if l == nil {
		return ""
	}
	return l.options.Routines.effectOf(routine)
}

// Translates reports whether the user has given a translation of a function.
func (l *Library) Translates(function string) bool {
	return l != nil && l.options.Functions[function] != ""
}
