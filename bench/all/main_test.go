//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestResultsGatherOverRuns(t *testing.T) {
	dir := t.TempDir()
	program := func(name, script string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	s := session{machine{"Box", "- A processor\n"}, dir, filepath.Join(dir, "results", "box.md"), time.Minute, io.Discard}
	run := func(succeeds bool, commands []string, want ...string) string {
		t.Helper()
		if err := s.runAll(t.Context(), commands); (err == nil) != succeeds {
			t.Fatalf("%q: %v", commands, err)
		}
		raw, _ := os.ReadFile(s.file)
		for _, part := range want {
			if !strings.Contains(string(raw), part) {
				t.Fatalf("%q is not in:\n%s", part, raw)
			}
		}
		return string(raw)
	}
	program("all", "")
	program("lacking", "echo there is no peer >&2; exit 1")
	program("quick", `echo "## first $*"`)
	names, err := siblings(filepath.Join(dir, "all"))
	if err != nil || !slices.Equal(names, []string{"lacking", "quick"}) {
		t.Fatal(names, err)
	}
	run(false, names, "# Benchmarks on Box", unfinished, "there is no peer", "## first", "out/bench/quick`", "- A processor")

	program("lacking", "echo found")
	if text := run(true, []string{"lacking", "quick  -n 2"}, "found", "## first\n", "## first -n 2"); strings.Contains(text, unfinished) {
		t.Fatalf("the failure stayed:\n%s", text)
	}

	program("quick", "exec sleep 60")
	s.limit = 10 * time.Millisecond
	run(false, []string{"quick", "quick -n 3"}, "## first\n", "stopped after 10ms")
}

func TestSlug(t *testing.T) {
	if got := slug("Intel(R) Arc(TM) A770 / ../x"); got != "intel-arc-a770-x" {
		t.Fatal(got)
	}
}
