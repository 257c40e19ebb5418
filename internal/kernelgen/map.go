package kernelgen

import (
	"fmt"
	"slices"
)

// Map computes each element of its outputs from the same element of its inputs, in one step or in several.
type Map struct {
	Inputs []Param
	Steps  []Step
	// Outputs are the steps whose values are stored.
	Outputs []int
}

// Step is one expression, whose value is converted to Type.
type Step struct {
	Expr     *Expr
	Type     Type
	Operands []Value
}

// Value is an input of a Map, or the value of an earlier step.
type Value struct {
	OfStep bool
	Index  int
}

func (m *Map) typeOf(v Value) Type {
	if v.OfStep {
		return m.Steps[v.Index].Type
	}
	return m.Inputs[v.Index].Type
}

// Kernel writes the map. Its flag must be 0. A work-item loads before it stores, so an output may be an input too.
func (m *Map) Kernel(g Geometry, shifted bool) *Kernel {
	k := Kernel{Name: "map", Outputs: len(m.Outputs), Shifted: shifted, Map: m}
	if len(m.Steps) > 1 {
		k.Name = "fused_maps"
	}
	for _, step := range m.Outputs {
		k.Params = append(k.Params, Param{Type: m.Steps[step].Type})
	}
	k.Params = slices.Concat(k.Params, m.Inputs)
	w := begin(k, g)
	for i, s := range m.Steps {
		w.line("static %v step%d(long i", s.Type, i)
		for j, v := range s.Operands {
			w.line(", %v a%d", m.typeOf(v), j)
		}
		w.line(") { return (\n#line 1 %q\n%s\n#line 1 \"kernel\"\n); }", exprFile, s.Expr.code)
	}
	w.open()
	if w.block == w.GroupSize {
		// With no loop in the kernel, a CPU's driver vectorises its own. Only the last group needs masks.
		w.line("const ulong i = get_global_id(0);\nif ((get_group_id(0) + 1) * BLOCK <= n)")
		m.writeScalar(w)
		w.line("else if (i < n)")
		m.writeScalar(w)
		return w.close()
	}
	w.line("ulong tile = get_group_id(0) * BLOCK;\nconst ulong end = min(tile + BLOCK, n);")
	w.line("for (int t = 0; t < TILES && tile + TILE <= end; t++, tile += TILE) {")
	m.writeTile(w, g.Unroll)
	w.line("}\nfor (ulong i = tile + get_local_id(0); i < end; i += GROUP)")
	m.writeScalar(w)
	return w.close()
}

func (m *Map) writeScalar(w *writer) {
	m.writeElement(w, "i", func(param int) string { return fmt.Sprintf("p%d[i]", param) })
}

// writeTile writes all the loads first, so that they are in flight together.
func (m *Map) writeTile(w *writer, unroll int) {
	name := func(param, u int) string { return fmt.Sprintf("v%d_%d", param, u) }
	for u := range unroll {
		w.line("const ulong at%d = tile + (%[1]d * GROUP + get_local_id(0)) * LANES;", u)
		for i, p := range w.Params {
			if vector := p.Type.vector(w.lanes); i < w.Outputs {
				w.line("%s %s = 0;", vector, name(i, u))
			} else if !p.Scalar {
				w.line("const %[1]s %s = LOAD(%[1]s, p%[3]d + at%d);", vector, name(i, u), i, u)
			}
		}
	}
	for u := range unroll {
		for lane := range w.lanes {
			m.writeElement(w, fmt.Sprintf("at%d + %d", u, lane), func(param int) string { return w.lane(name(param, u), lane) })
		}
		for i, p := range w.Params[:w.Outputs] {
			w.line("STORE(%s, p%d + at%d, %s);", p.Type.vector(w.lanes), i, u, name(i, u))
		}
	}
}

// writeElement writes the steps for one index, where element gives the place of a buffer's value.
//
// A value goes from step to step through an exclusive or with the flag, which the compiler does not know to
// be 0. That hides it as memory would: nothing is contracted, folded or assumed across steps.
func (m *Map) writeElement(w *writer, index string, element func(param int) string) {
	value := func(v Value) string {
		switch t := m.typeOf(v); {
		case v.OfStep:
			return fmt.Sprintf("as_%v((%v)(as_%[2]v(s%d) ^ (%[2]v)flag))", t, t.unsigned(), v.Index)
		case m.Inputs[v.Index].Scalar:
			return fmt.Sprintf("p%d", w.Outputs+v.Index)
		}
		return element(w.Outputs + v.Index)
	}
	w.line("{")
	for i, s := range m.Steps {
		args := index
		for _, v := range s.Operands {
			args += ", " + value(v)
		}
		w.line("const %v s%d = step%[2]d(%s);", s.Type, i, args)
	}
	for i, step := range m.Outputs {
		w.line("%s = s%d;", element(i), step)
	}
	w.line("}")
}
