package main

import (
	"fmt"
	"slices"
	"strings"
)

// text is Go source in the making; go/format lays it out.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func cName(c string) string { return strings.TrimPrefix(c, laterPrefix) }

// groups splits items by key, in the order in which the keys first appear.
func groups[T any](items []T, key func(T) string) [][]T {
	var all [][]T
	for _, item := range items {
		i := slices.IndexFunc(all, func(g []T) bool { return key(g[0]) == key(item) })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i] = append(all[i], item)
	}
	return all
}

func (b *binding) typesFile() string {
	var t text
	for _, n := range b.types {
		t.line("\n// %s is %s.", n.name, cName(n.c))
		if n.fields == nil {
			t.line("type %s %s", n.name, n.underlying)
			continue
		}
		t.line("type %s struct {\n_ structs.HostLayout", n.name)
		for _, f := range n.fields {
			t.line("%s %s", f.name, f.typ)
		}
		t.line("}")
	}
	imports := `"structs"`
	if strings.Contains(t.String(), "unsafe.") {
		imports += `; "unsafe"`
	}
	return fmt.Sprintf("package %s\nimport (%s)\n%s", b.pkg, imports, t.String())
}

func (b *binding) constantsFile() string {
	var t text
	t.line("package %s", b.pkg)
	for _, group := range groups(b.constants, func(c constant) string { return c.typ }) {
		if group[0].typ == "" {
			t.line("\n// Constants to which the headers give no type.")
		} else {
			t.line("\n// The values of [%s].", group[0].typ)
		}
		t.line("const (")
		for _, c := range group {
			format := "%s %s = %#x // %s"
			if c.value.Sign() <= 0 {
				format = "%s %s = %d // %s"
			}
			t.line(format, c.name, c.typ, c.value, cName(c.c))
		}
		t.line(")")
	}
	t.line("\n// The names of extensions.\nconst (")
	for _, c := range b.texts {
		t.line("%s = %q // %s", c.name, c.value, c.c)
	}
	t.line(")\n\nvar codeNames = map[%s]string{", codeType)
	named := map[int64]bool{}
	for _, c := range b.constants {
		if c.typ == codeType && !named[c.value.Int64()] {
			named[c.value.Int64()] = true
			t.line("%s: %q,", c.name, cName(c.c))
		}
	}
	t.line("}")
	return t.String()
}

func (b *binding) functionsFile() string {
	var t text
	t.line("package %s\nimport (\n\"unsafe\"\n\n\"github.com/gosycl/gosycl/cgo\"\n)", b.pkg)
	for _, table := range groups(b.functions, func(f function) string { return f.table }) {
		holder := "functionsOf" + table[0].table
		t.line("\ntype %s struct {", holder)
		for _, f := range table {
			t.line("%s cgo.Func", f.c)
		}
		t.line("}\n\nfunc (f *%s) symbols() []cgo.Symbol {\nreturn []cgo.Symbol{", holder)
		for _, f := range table {
			t.line("{Name: %q, Func: &f.%[1]s, Optional: %t},", f.c, f.optional)
		}
		t.line("}\n}")
		for _, f := range table {
			t.stub(f)
		}
	}
	return t.String()
}

func (t *text) stub(f function) {
	var params, args []string
	for _, p := range f.params {
		params = append(params, p.name+" "+p.typ)
		switch {
		case p.typ == "uintptr":
			args = append(args, p.name)
		case p.typ[0] == '*':
			args = append(args, "uintptr(unsafe.Pointer("+p.name+"))")
		default:
			args = append(args, "uintptr("+p.name+")")
		}
	}
	results, value := "error", f.result+"(r)"
	if f.result != "" {
		results = "(" + f.result + ", error)"
	}
	if f.result == "unsafe.Pointer" {
		value = "cgo.Pointer(r)"
	}
	t.line("\n// %s calls %s.\nfunc (a *%s) %[1]s(%[4]s) %[5]s {", f.name, f.c, f.table, strings.Join(params, ", "), results)
	if f.callee == "" {
		t.line("f := &a.fn.%s", f.c)
	} else {
		t.line("f := "+f.callee, "&a.fn."+f.c)
	}
	switch {
	case f.status == statusReturned:
		if f.padIf != "" {
			t.line("if %s {\nreturn check(f)(%s)\n}", f.padIf, call(slices.Insert(slices.Clone(args), f.padAt, "0")))
		}
		t.line("return check(f)(%s)", call(args))
	case f.status == statusByPointer:
		t.line("code := borrowCode()\nr, err := %s", call(append(args, "uintptr(unsafe.Pointer(code))")))
		t.line("return %s, check(f)(returnCode(code), err)", value)
	case f.result != "":
		t.line("r, err := %s\nreturn %s, err", call(args), value)
	default:
		t.line("_, err := %s\nreturn err", call(args))
	}
	t.line("}")
	if f.optional {
		t.line("\n// Has%s reports whether the library has %s.", f.name, f.c)
		t.line("func (a *%s) Has%s() bool { return a.fn.%s.Available() }", f.table, f.name, f.c)
	}
}

func call(args []string) string {
	n := 6
	if len(args) > n {
		n = 16
	}
	return fmt.Sprintf("f.Call%d(%s)", n, strings.Join(slices.Concat(args, slices.Repeat([]string{"0"}, n-len(args))), ", "))
}

// layoutFile pairs C expressions with the Go expressions that must have the same values.
func (b *binding) layoutFile() string {
	var t text
	t.line("//go:build cgo && linux && amd64\n\npackage layout_test")
	t.line("import (\n\"unsafe\"\n\n\"github.com/gosycl/gosycl/%s\"\n)", b.pkg)
	t.line("const %sSource = %q\n\nvar %[1]sFacts = []fact{", b.pkg, b.source)
	for _, n := range b.types {
		zero := fmt.Sprintf("new(%s.%s)", b.pkg, n.name)
		t.line(`{c: "sizeof(%s)", value: unsafe.Sizeof(*%s)},`, n.c, zero)
		for _, f := range n.fields {
			t.line(`{c: "offsetof(%s, %s)", value: unsafe.Offsetof(%s.%s)},`, n.c, f.c, zero, f.name)
			t.line(`{c: "sizeof(((%s *)0)->%s)", value: unsafe.Sizeof(%s.%s)},`, n.c, f.c, zero, f.name)
		}
	}
	for _, c := range b.constants {
		wide := "uint64"
		if c.value.Sign() < 0 {
			wide = "int64"
		}
		t.line("{c: %q, value: %s(%s.%s), macro: %t},", c.c, wide, b.pkg, c.name, c.macro)
	}
	t.line("}")
	return t.String()
}
