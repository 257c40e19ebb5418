package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// marker starts each section, since benchmarks print headings of their own.
	marker     = "<!-- bench section, format 1 -->\n## "
	unfinished = "**Did not finish:**"
)

// save puts a command's section in a results file. One that is not complete replaces none that is.
func save(file, title, command, text string, complete bool) error {
	raw, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		raw = fmt.Appendf(nil, "# Benchmarks on %s\n\n`make bench` writes the sections below.\n\n", title)
	} else if err != nil {
		return err
	}
	parts := strings.Split(strings.ReplaceAll(string(raw), "\r\n", "\n"), marker)
	sections := map[string]string{}
	for _, part := range parts[1:] {
		heading, rest, _ := strings.Cut(part, "\n")
		sections[heading] = strings.TrimSpace(rest)
	}
	if old, ok := sections[command]; ok && !complete && !strings.Contains(old, unfinished) {
		return nil
	}
	sections[command] = text

	all := parts[0]
	for _, heading := range slices.Sorted(maps.Keys(sections)) {
		all += marker + heading + "\n\n" + sections[heading] + "\n\n"
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(file+".tmp", []byte(strings.TrimSuffix(all, "\n")), 0o666); err != nil {
		return err
	}
	return os.Rename(file+".tmp", file)
}
