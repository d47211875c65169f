// Package compile checks, by a test, that an output folder of scd2hive compiles on Hive:
//
//	go test ./cmd/bench/compile -output DIR
package compile
