package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// dialect is what differs between the APIs.
type dialect struct {
	pkg string
	// source includes the headers.
	source string
	// headers are the files whose names are bound. Types from elsewhere become Go's own.
	headers []string
	// release names the headers that the committed binding comes from, and digest identifies them.
	release, digest string
	// status is the C type in which functions report errors.
	status string
	// goName spells the name of a type, constant or function.
	goName func(c string) string
	// wantType chooses the types that are bound although no function or constant needs them.
	wantType func(d *cc.Declarator) bool
	// sameAs names the type that stands in for a type, if there is one.
	sameAs func(h *header, c string) string
	// macroType returns the C type of a macro's constant, or "" to leave it untyped.
	macroType func(h *header, m *cc.Macro, value *big.Int) string
	// wantConstant chooses among macros and enumerators.
	wantConstant func(c string) bool
	// place completes f with its table and peculiarities. A function with no table is left out.
	place func(h *header, d *cc.Declarator, f *function)
}

// checkRelease refuses other headers than those intended: they would change the package's API, and later
// ones change parameters under unchanged names.
func (d *dialect) checkRelease(h *header) error {
	hash := sha256.New()
	for _, f := range h.functions {
		if slices.Contains(d.headers, fileOf(f)) && !strings.HasPrefix(f.Name(), laterPrefix) {
			fmt.Fprintln(hash, f.Name(), f.Position().Line)
		}
	}
	if digest := fmt.Sprintf("%.6x", hash.Sum(nil)); digest != d.digest {
		return fmt.Errorf("%s is generated from %s, and other headers are installed (digest %s)", d.pkg, d.release, digest)
	}
	return nil
}

// laterPrefix starts each name in later.h, so that none clashes with a newer vendor header.
const laterPrefix = "later_"

// codeType is the Go type of error codes.
const codeType = "Code"

type (
	namedType struct {
		c, name    string
		underlying string // of all but structs
		fields     []field
	}
	field struct{ c, name, typ string }

	constant struct {
		c, name, typ string
		value        *big.Int
		macro        bool
	}

	textConstant struct{ c, name, value string }

	function struct {
		c, name string
		// table is the Go type that has the method.
		table    string
		optional bool
		params   []param
		// result is the Go type of what the function returns besides its status.
		result string
		status statusKind
		// callee, if set, is a format that turns the table's cgo.Func into the one to call.
		callee string
		// If padIf holds, the driver takes one more argument, a null pointer, at padAt.
		padIf string
		padAt int
	}
	param struct{ name, typ string }

	statusKind int
)

const (
	noStatus statusKind = iota
	statusReturned
	statusByPointer
)

// binding is an API in Go's terms.
type binding struct {
	*dialect
	header    *header
	types     []*namedType
	constants []constant
	texts     []textConstant
	functions []function
	errs      []error
}

func bind(d *dialect, h *header) (*binding, error) {
	b := &binding{dialect: d, header: h}
	b.addEnumerators(d.status, codeType)
	for _, t := range h.typedefs {
		if b.owns(t) && d.wantType(t) {
			b.named(t)
		}
	}
	for _, f := range h.functions {
		if b.owns(f) {
			b.addFunction(f)
		}
	}
	for _, m := range h.macros {
		if value, ok := integer(m.Value()); ok && b.owns(m) {
			b.addConstant(constant{c: m.Name.SrcStr(), value: value, macro: true}, func() string {
				return b.typeCalled(d.macroType(h, m, value))
			})
		} else if s, ok := m.Value().(cc.StringValue); ok && b.owns(m) {
			b.texts = append(b.texts, textConstant{m.Name.SrcStr(), b.spell(m.Name.SrcStr()), strings.TrimSuffix(string(s), "\x00")})
		}
	}
	b.settleNames()
	return b, errors.Join(b.errs...)
}

func (b *binding) owns(n cc.Node) bool { return slices.Contains(b.headers, fileOf(n)) }

func (b *binding) spell(c string) string { return b.goName(strings.TrimPrefix(c, laterPrefix)) }

func (b *binding) addConstant(c constant, typ func() string) {
	if b.wantConstant(strings.TrimPrefix(c.c, laterPrefix)) {
		c.name, c.typ = b.spell(c.c), typ()
		if c.typ == codeType && c.value.Sign() != 0 {
			c.name = "Err" + c.name
		}
		b.constants = append(b.constants, c)
	}
}

// settleNames renames the constants that C tells from a type by case alone, such as CL_DEVICE_TYPE.
func (b *binding) settleNames() {
	for i, c := range b.constants {
		if slices.ContainsFunc(b.types, func(t *namedType) bool { return t.name == c.name }) {
			b.constants[i].name = "Info" + c.name
		}
	}
}

func (b *binding) addFunction(d *cc.Declarator) {
	f := function{c: strings.TrimPrefix(d.Name(), laterPrefix), name: b.spell(d.Name())}
	if b.place(b.header, d, &f); f.table == "" {
		return
	}
	signature := d.Type().(*cc.FunctionType)
	for _, p := range signature.Parameters() {
		switch t := p.Type(); {
		case t.Kind() == cc.Void:
		case p.Name() == "errcode_ret":
			f.status = statusByPointer
		case t.Kind() == cc.Struct || cc.IsFloatingPointType(t):
			b.errs = append(b.errs, fmt.Errorf("%s: cgo.Func cannot pass %s", f.c, p.Name()))
		default:
			f.params = append(f.params, param{unexported(p.Name()), b.goType(t.Decay())})
		}
	}
	switch result := signature.Result(); {
	case result.Typedef() != nil && result.Typedef().Name() == b.status:
		f.status = statusReturned
	case result.Kind() != cc.Void:
		f.result = b.goType(result)
	}
	b.functions = append(b.functions, f)
}

// typeCalled returns the Go type for a C type's name.
func (b *binding) typeCalled(c string) string {
	switch c {
	case "":
		return ""
	case b.status:
		return codeType
	}
	return b.named(b.header.typedef(c))
}

// goType returns the Go type for t, and binds the types that it names.
func (b *binding) goType(t cc.Type) string {
	switch d := t.Typedef(); {
	case d == nil:
	case b.owns(d):
		return b.named(d)
	case d.Name() == "size_t":
		return "uintptr"
	}
	return b.underlying(t)
}

func (b *binding) underlying(t cc.Type) string {
	switch t := t.(type) {
	case *cc.PointerType:
		switch elem := t.Elem(); {
		case elem.Kind() == cc.Void:
			return "unsafe.Pointer"
		case elem.Kind() == cc.Function || elem.IsIncomplete():
			return "uintptr"
		default:
			return "*" + b.goType(elem)
		}
	case *cc.ArrayType:
		return fmt.Sprintf("[%d]%s", t.Len(), b.goType(t.Elem()))
	case *cc.EnumType:
		return "uint32"
	}
	switch {
	case t.Kind() == cc.Char || t.Kind() == cc.UChar:
		return "byte"
	case cc.IsFloatingPointType(t):
		return fmt.Sprint("float", 8*t.Size())
	case cc.IsSignedInteger(t):
		return fmt.Sprint("int", 8*t.Size())
	case !cc.IsIntegerType(t):
		b.errs = append(b.errs, fmt.Errorf("no Go type for %v", t))
	}
	return fmt.Sprint("uint", 8*t.Size())
}

// named binds a typedef, once, and returns its Go name.
func (b *binding) named(d *cc.Declarator) string {
	if i := slices.IndexFunc(b.types, func(t *namedType) bool { return t.c == d.Name() }); i >= 0 {
		return b.types[i].name
	}
	if other := b.sameAs(b.header, d.Name()); other != "" {
		return b.typeCalled(other)
	}
	t := &namedType{c: d.Name(), name: b.spell(d.Name())}
	b.types = append(b.types, t)
	if s, ok := d.Type().(*cc.StructType); ok {
		for i := range s.NumFields() {
			t.fields = append(t.fields, b.field(s.FieldByIndex(i)))
		}
		return t.name
	}
	t.underlying = b.underlying(d.Type())
	b.addEnumerators(t.c, t.name)
	return t.name
}

// addEnumerators binds the values of the C type c, if it has any, as constants of type typ.
func (b *binding) addEnumerators(c, typ string) {
	for _, e := range b.header.typedefs {
		if enum, ok := e.Type().(*cc.EnumType); ok && (e.Name() == c || b.sameAs(b.header, e.Name()) == c) {
			for _, item := range enum.Enumerators() {
				value, _ := integer(item.Value())
				b.addConstant(constant{c: item.Token.SrcStr(), value: value}, func() string { return typ })
			}
		}
	}
}

func (b *binding) field(f *cc.Field) field {
	// The one union, in cl_image_desc, is two names for the same thing.
	if u, ok := f.Type().(*cc.UnionType); ok && f.Name() == "" {
		f = u.FieldByIndex(u.NumFields() - 1)
	}
	return field{c: f.Name(), name: exported(f.Name()), typ: b.goType(f.Type())}
}
