package spirv

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/abi"
)

const (
	notePrefix  = "gosycl."
	noteVersion = "1"
)

// Declaration is what the source says of a kernel, and SPIR-V does not keep.
type Declaration struct {
	Name string
	// Types holds each parameter's type as in "const float*", or is nil.
	Types []string
}

// readNote takes in a debug string, if it describes a kernel. What is said first holds.
func (d *declarations) readNote(in instruction) error {
	s, _ := text(in[2:])
	if rest, ok := strings.CutPrefix(s, "kernel_arg_type."); ok {
		symbol, list, _ := strings.Cut(rest, ".")
		d.declare(symbol, Declaration{Types: strings.Split(strings.TrimSuffix(list, ","), ",")})
		return nil
	}
	s, ours := strings.CutPrefix(s, notePrefix)
	fields := strings.SplitN(s, " ", 4)
	switch {
	case !ours || len(fields) < 2 || strings.Trim(fields[0], "0123456789") != "":
		// A source file may be called gosycl.cpp.
	case fields[0] != noteVersion:
		return fmt.Errorf("the kernels are described in version %s of gosycl's format, and this release reads version %s", fields[0], noteVersion)
	case len(fields) == 4 && fields[1] == "kernel":
		d.declare(fields[2], Declaration{Name: fields[3]})
	case len(fields) == 4 && fields[1] == "types":
		d.declare(fields[2], Declaration{Types: strings.Split(fields[3], ";")})
	default:
		return fmt.Errorf("damaged note %.100q", s)
	}
	return nil
}

func (d *declarations) declare(symbol string, more Declaration) {
	known := d.declared[symbol]
	if known.Name == "" {
		known.Name = more.Name
	}
	if known.Types == nil {
		known.Types = more.Types
	}
	d.declared[symbol] = known
}

// Declare returns the module with declarations, which are keyed by entry point, written in for Parse to
// report. The entry points stay as they are.
func (m *Module) Declare(declarations map[string]Declaration) ([]byte, error) {
	old, debug := m.declarations.words, m.declarations.debug
	words := slices.Clone(old[:debug])
	taken, found := map[string]bool{}, 0
	for _, k := range m.Kernels {
		if d, ok := declarations[k.Symbol]; ok {
			notes, err := d.notes(k)
			if err != nil {
				return nil, err
			}
			for _, note := range notes {
				words = append(append(words, firstWord(opString, 2+len(note)), words[boundWord]), note...)
				words[boundWord]++
			}
			k.Name = d.Name
			found++
		}
		if taken[k.Name] {
			return nil, fmt.Errorf("two kernels would be called %q", k.Name)
		}
		taken[k.Name] = true
	}
	if found != len(declarations) {
		return nil, fmt.Errorf("the module lacks %d of the declared entry points", len(declarations)-found)
	}
	return encode(append(words, old[debug:]...)), nil
}

// notes returns the strings that say d of k.
func (d Declaration) notes(k abi.Kernel) ([][]uint32, error) {
	texts := []string{"kernel " + k.Symbol + " " + d.Name}
	if len(d.Types) != 0 {
		list := strings.Join(d.Types, ";")
		if len(d.Types) != len(k.Params) || strings.Count(list, ";") != len(k.Params)-1 {
			return nil, fmt.Errorf("the kernel %.100q has %d parameters, and cannot have the types %.100q", k.Symbol, len(k.Params), d.Types)
		}
		texts = append(texts, "types "+k.Symbol+" "+list)
	}
	var notes [][]uint32
	for _, s := range texts {
		note := textWords(notePrefix + noteVersion + " " + s)
		if d.Name == "" || strings.Contains(k.Symbol, " ") || strings.Contains(s, "\x00") || 2+len(note) > math.MaxUint16 {
			return nil, fmt.Errorf("a module cannot hold the declaration %.100q", s)
		}
		notes = append(notes, note)
	}
	return notes, nil
}
