// Package cost holds only a benchmark: what a night costs on Hive in each layout, beside the template that users write
// by hand. docs/reference/benchmarks.md says how to run it.
package cost
