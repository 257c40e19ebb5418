package spirv

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	notePrefix  = "gosycl."
	noteVersion = "1"
)

// readNote takes in a debug string, if it is one of ours. The first name for a kernel holds.
func (d *declarations) readNote(in instruction) error {
	s, _ := text(in[2:])
	s, ours := strings.CutPrefix(s, notePrefix)
	fields := strings.SplitN(s, " ", 4)
	// A source file may be called gosycl.cpp.
	if !ours || len(fields) < 2 || strings.Trim(fields[0], "0123456789") != "" {
		return nil
	}
	if fields[0] != noteVersion {
		return fmt.Errorf("the kernel names are in version %s of gosycl's format, and this release reads version %s", fields[0], noteVersion)
	}
	if len(fields) != 4 || fields[1] != "kernel" {
		return fmt.Errorf("damaged kernel name %q", s)
	}
	if d.authors[fields[2]] == "" {
		d.authors[fields[2]] = fields[3]
	}
	return nil
}

// Rename returns the module with names, which are keyed by entry point, written in: Parse then reports them
// as the kernels' names. The entry points stay as they are.
func (m *Module) Rename(names map[string]string) ([]byte, error) {
	words := slices.Clone(m.words[:m.debug])
	taken, renamed := map[string]bool{}, 0
	for _, k := range m.Kernels {
		name, ok := names[k.Symbol]
		if !ok {
			name = k.Name
		}
		if taken[name] {
			return nil, fmt.Errorf("two kernels would be called %q", name)
		}
		taken[name] = true
		if !ok {
			continue
		}
		note := textWords(notePrefix + noteVersion + " kernel " + k.Symbol + " " + name)
		if name == "" || strings.Contains(name, "\x00") || strings.Contains(k.Symbol, " ") || 2+len(note) > math.MaxUint16 {
			return nil, fmt.Errorf("the kernel %.100q cannot be called %.100q", k.Symbol, name)
		}
		words = append(append(words, firstWord(opString, 2+len(note)), words[boundWord]), note...)
		words[boundWord]++
		renamed++
	}
	if renamed != len(names) {
		return nil, fmt.Errorf("%d of the names are for entry points that the module lacks", len(names)-renamed)
	}
	return encode(append(words, m.words[m.debug:]...)), nil
}
