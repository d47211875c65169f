package translate

import "scd2hive/internal/decisions"

// Defaults returns what the configuration chooses where the load's decisions do not.
func (l *Load) Defaults() decisions.Policy { return l.origin.shared.Config.Defaults }
