package main

import (
	"cmp"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// header is a parsed translation unit. Its lists are in the order of the source.
type header struct {
	typedefs  []*cc.Declarator
	functions []*cc.Declarator
	macros    []*cc.Macro
	lines     map[string][]string
}

func parse(source, includeDir string) (*header, error) {
	cfg, err := cc.NewConfig("linux", "amd64")
	if err != nil {
		return nil, err
	}
	cfg.EvalAllMacros, cfg.Header = true, true
	cfg.IncludePaths = append(cfg.IncludePaths, includeDir)
	// Without SSE, cl_platform.h leaves out the compiler's intrinsics, which no binding needs.
	const noVectors = "#undef __SSE__\n#undef __SSE2__\n#undef __MMX__\n"
	ast, err := cc.Translate(cfg, []cc.Source{
		{Name: "<predefined>", Value: cfg.Predefined},
		{Name: "<builtin>", Value: cc.Builtin},
		{Name: "<binding>", Value: noVectors + source},
	})
	if err != nil {
		return nil, err
	}
	h := &header{lines: map[string][]string{}}
	for _, nodes := range ast.Scope.Nodes {
		switch d, ok := nodes[0].(*cc.Declarator); {
		case !ok:
		case d.IsTypename():
			h.typedefs = append(h.typedefs, d)
		case d.Type().Kind() == cc.Function:
			h.functions = append(h.functions, d)
		}
	}
	for _, m := range ast.Macros {
		if !m.IsFnLike {
			h.macros = append(h.macros, m)
		}
	}
	inSourceOrder(h.typedefs)
	inSourceOrder(h.functions)
	inSourceOrder(h.macros)
	return h, nil
}

func inSourceOrder[N cc.Node](nodes []N) {
	slices.SortFunc(nodes, func(a, b N) int {
		return cmp.Or(cmp.Compare(fileOf(a), fileOf(b)), cmp.Compare(a.Position().Line, b.Position().Line))
	})
}

func fileOf(n cc.Node) string { return filepath.Base(n.Position().Filename) }

// around returns the lines before n's, and the rest, for what headers say only in comments and empty macros.
func (h *header) around(n cc.Node) (before, rest []string) {
	at := n.Position()
	if h.lines[at.Filename] == nil {
		text, err := os.ReadFile(at.Filename)
		if err != nil {
			panic(err) // the parser has just read it
		}
		h.lines[at.Filename] = strings.Split(string(text), "\n")
	}
	return h.lines[at.Filename][:at.Line-1], h.lines[at.Filename][at.Line-1:]
}

// typedef returns the declaration of a type name, or nil.
func (h *header) typedef(name string) *cc.Declarator {
	if i := slices.IndexFunc(h.typedefs, func(d *cc.Declarator) bool { return d.Name() == name }); i >= 0 {
		return h.typedefs[i]
	}
	return nil
}

// integer returns the value of an integer constant.
func integer(v cc.Value) (*big.Int, bool) {
	switch v := v.(type) {
	case cc.Int64Value:
		return big.NewInt(int64(v)), true
	case cc.UInt64Value:
		return new(big.Int).SetUint64(uint64(v)), true
	}
	return nil, false
}
