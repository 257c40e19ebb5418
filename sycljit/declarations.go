package sycljit

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/spirv"
)

// kernelMark is what the compiler puts before a free function's name, or its outermost namespace, to name the kernel.
const kernelMark = "__sycl_kernel_"

func sourceName(symbol string) string {
	return strings.Replace(demangle.Filter(symbol, demangle.NoParams), kernelMark, "", 1)
}

// declare gives each kernel the name that it was registered by, or else that of its function. Overloads are told
// apart by their parameters, as in "fill(float*)".
func declare(kernels []abi.Kernel, registered map[string][]byte, types map[string][]string) map[string]spirv.Declaration {
	names := map[string]string{}
	for name, symbol := range registered {
		names[string(symbol)] = name
	}
	uses := map[string]int{}
	for _, k := range kernels {
		if names[k.Symbol] == "" {
			names[k.Symbol] = sourceName(k.Symbol)
		}
		uses[names[k.Symbol]]++
	}
	declarations := map[string]spirv.Declaration{}
	for _, k := range kernels {
		d := spirv.Declaration{Name: names[k.Symbol]}
		if uses[d.Name] > 1 {
			d.Name += "(" + strings.Join(types[k.Symbol], ", ") + ")"
		}
		// An accessor is several parameters of the kernel.
		if len(types[k.Symbol]) == len(k.Params) {
			d.Types = types[k.Symbol]
		}
		declarations[k.Symbol] = d
	}
	return declarations
}

var (
	integrationNames  = regexp.MustCompile(`(?s)kernel_names\[\] = \{(.*?)\};`)
	integrationSymbol = regexp.MustCompile(`"([^"]*` + kernelMark + `[^"]*)"`)
	integrationCast   = regexp.MustCompile(`(?m)^\s*return \(void \(\*\)\((.*)$`)
)

// declaredTypes reads the types of the kernels' parameters, by symbol, from the integration header. It is the only
// output of a compile that has them: it lists the kernels, and casts each free function to its own type.
func declaredTypes(integration string) map[string][]string {
	symbols := integrationSymbol.FindAllStringSubmatch(integrationNames.FindString(integration), -1)
	casts := integrationCast.FindAllStringSubmatch(integration, -1)
	if len(symbols) != len(casts) {
		return nil
	}
	types := map[string][]string{}
	for i, symbol := range symbols {
		types[symbol[1]] = splitTypes(casts[i][1])
	}
	return types
}

// splitTypes reads a list of types up to the parenthesis that closes it.
func splitTypes(list string) (types []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case depth == 0 && (c == ',' || c == ')'):
			if name := strings.TrimSpace(list[start:i]); name != "" && name != "void" {
				types = append(types, shortType(name))
			}
			if c == ')' {
				return types
			}
			start = i + 1
		case c == '(' || c == '<':
			depth++
		case c == ')' || c == '>':
			depth--
		}
	}
	return nil
}

// typeRewrites turn clang's spelling of a type into the one that abi.Param has.
var typeRewrites = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`\b(class|struct|union|enum) |\b__restrict\b|;`), ""},
	{regexp.MustCompile(`\b_Bool\b`), "bool"},
	{regexp.MustCompile(`\b_Float16\b`), "half"},
	{regexp.MustCompile(`(\w)( \*)? __attribute__\(\(ext_vector_type\((\d+)\)\)\)`), "$1$3$2"},
	{regexp.MustCompile(`^gosycl::local_ptr<(.*)>$`), "$1*"},
	{regexp.MustCompile(`^sycl::[\w:]*work_group_memory<(.*?)(\[\d*\])*, sycl::[\w:]*properties<.*$`), "$1*"},
	{regexp.MustCompile(` *\* *(const *)?`), "*"},
}

func shortType(name string) string {
	for _, r := range typeRewrites {
		name = r.from.ReplaceAllString(name, r.to)
	}
	return name
}
