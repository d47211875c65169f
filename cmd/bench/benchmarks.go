//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"path/filepath"
)

// rounds is how often the throughput is measured. Each tool's best round counts, since other work on the machine can
// only slow one down.
const rounds = 3

func oracleThroughput(w workspace) error {
	input := w.path("oracle")
	size, err := writeScripts(input, int(2000**scale), false)
	if err != nil {
		return err
	}
	fmt.Printf("input: %.1f MB of SQL scripts\n", float64(size)/megabyte)
	best := map[string]float64{}
	for range rounds {
		rate, err := sqlglotRate(input)
		if err != nil {
			return err
		}
		best["sqlglot"] = max(best["sqlglot"], rate)
		for _, command := range []string{"inspect", "translate"} {
			c, found, err := w.run(command, input, "--no-replay")
			if err != nil {
				return err
			}
			fmt.Printf("%-9s %v; %s\n", command, c, found)
			best[command] = max(best[command], float64(size)/megabyte/c.cpu.Seconds())
		}
	}
	for _, tool := range []string{"sqlglot", "inspect", "translate"} {
		fmt.Printf("%-9s %.2f MB per CPU second, %.1f times sqlglot\n", tool, best[tool], best[tool]/best["sqlglot"])
	}
	return nil
}

func sqlglotRate(input string) (float64, error) {
	var printed bytes.Buffer
	if _, err := measure(&printed, *python, "cmd/bench/peer.py", input); err != nil {
		return 0, err
	}
	var peer struct {
		Version        string
		Bytes, Seconds float64
	}
	if err := json.Unmarshal(printed.Bytes(), &peer); err != nil {
		return 0, err
	}
	fmt.Printf("sqlglot %s: %.2f s CPU for the %.1f MB that it parses\n", peer.Version, peer.Seconds, peer.Bytes/megabyte)
	return peer.Bytes / megabyte / peer.Seconds, nil
}

func largeExport(w workspace) error {
	input := w.path("export.dsx")
	size := int(1000 * megabyte * *scale)
	if err := writeExport(input, size); err != nil {
		return err
	}
	fmt.Printf("input: one export of %.0f MB\n", float64(size)/megabyte)
	peer, err := measure(io.Discard, "gzip", "-1", "-c", input)
	if err != nil {
		return err
	}
	fmt.Printf("gzip -1   %v\n", peer)
	c, found, err := w.run("inspect", input)
	fmt.Printf("inspect   %v; %s\n", c, found)
	return err
}

func manyLoads(w workspace) error {
	var costs []cost
	for _, loads := range []int{int(1000 * *scale), int(10000 * *scale)} {
		input := w.path(fmt.Sprint("loads-", loads))
		if _, err := writeScripts(input, loads, true); err != nil {
			return err
		}
		c, found, err := w.run("translate", input)
		if err != nil {
			return err
		}
		fmt.Printf("translate %v; %s\n", c, found)
		costs = append(costs, c)
	}
	fmt.Printf("ten times the input: %.1f times the wall time, %.1f times the CPU, %.1f times the memory\n",
		costs[1].wall.Seconds()/costs[0].wall.Seconds(), costs[1].cpu.Seconds()/costs[0].cpu.Seconds(), costs[1].peakBytes/costs[0].peakBytes)
	return nil
}

func largeDump(w workspace) error {
	input, size := w.path("dump"), int(60*megabyte**scale)
	if _, err := writeScripts(input, 1, false); err != nil {
		return err
	}
	if err := writeDump(filepath.Join(input, "data.sql"), size); err != nil {
		return err
	}
	fmt.Printf("input: one load, and %.0f MB of INSERTs\n", float64(size)/megabyte)
	c, found, err := w.run("translate", input)
	fmt.Printf("translate %v; %s\n", c, found)
	return err
}

// ownProjects translates each folder that the command line names, as a project of its own.
func ownProjects(w workspace) error {
	for _, folder := range flag.Args()[1:] {
		c, found, err := w.run("translate", folder)
		if err != nil {
			return err
		}
		fmt.Printf("%s\ntranslate %v; %s\n", folder, c, found)
	}
	return nil
}
