// Package model holds only tests: random loads run on Hive, in both layouts, against a model of what a load means.
// They have a package of their own because they are slow.
package model
