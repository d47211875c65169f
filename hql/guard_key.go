package hql

// gatherKeyed gathers any_rows of the source or the key list. It stops the load at the missing keys that the job does
// not take for values.
func (w *writer) gatherKeyed(c *checkpoint, alias, work, what string, parts []Expr) {
	var missing []Expr
	for i, key := range w.Keys {
		if key.StopsAtNull {
			missing = append(missing, isNull(parts[i]))
		}
		if key.StopsAtEmpty {
			missing = append(missing, Format("{1} = {2}", parts[i], Text("")))
		}
	}
	rows := w.from(w.Target.Work(work))
	if len(missing) == 0 || !c.wants(NullKey) {
		c.gather(alias, anyRows(rows, Expr{}))
		return
	}
	c.gather(alias, selectFrom([]Item{{countAll, "any_rows"}, {countIf(Or(missing...)).on(w.t), "keyless"}}, rows))
	c.stop(NullKey, Format("{1} > 0", Ref(alias, "keyless")), "%s rows of the "+what+" lack a key, which the job cannot match.", Ref(alias, "keyless"))
}
