// Package growth holds inputs that are large in one way, and measures how the cost of translating them grows:
//
//	go test ./cmd/bench/growth -run '^$' -bench . -benchtime 1x
package growth
