package kernelgen

import (
	_ "embed" // the kernels' bodies
	"fmt"
	"strings"
)

var (
	//go:embed group.cl
	groupText string
	//go:embed reduce.cl
	reduceBody string
	//go:embed argmax.cl
	argMaxBody string
	//go:embed scan.cl
	scanBody string
)

// Op is what a Pass does with each block.
type Op uint8

// The operations, with the buffers that they take. Those in brackets are for a chained pass.
const (
	Sum    Op = iota // a value for each block; the elements
	Min              // likewise
	Max              // likewise
	ArgMax           // a value and an index for each block; the elements; [their indices]
	Scan             // the sums; the elements; [the sum before each block]. A flag of 1 makes it exclusive.
)

// Pass is one level of a reduction or of a prefix sum. Only sums have an Out that differs from In.
type Pass struct {
	Op      Op
	In, Out Type
	Chained bool
}

// Blocks returns the number of elements that a reduction leaves of n.
func (p Pass) Blocks(g Geometry, n int) int {
	k := Kernel{block: g.block(max(p.In.Size(), p.Out.Size())), minGroups: 1}
	return k.Groups(n)
}

// Kernel writes the pass.
func (p Pass) Kernel(g Geometry, shifted bool) *Kernel {
	k := Kernel{Name: [...]string{"reduce_sum", "reduce_min", "reduce_max", "arg_max", "prefix_sum"}[p.Op], Outputs: 1, Shifted: shifted}
	k.Params = []Param{{Type: p.Out}, {Type: p.In}}
	body, chained := reduceBody, Param{Type: p.Out}
	switch p.Op {
	case ArgMax:
		body, chained = argMaxBody, Param{Type: Long, Indices: true}
		k.Params, k.Outputs = []Param{{Type: p.Out}, chained, {Type: p.In}}, 2
	case Scan:
		body = scanBody
	}
	if p.Op != Scan {
		k.minGroups = 1
	}
	if p.Chained {
		k.Params = append(k.Params, chained)
	}
	w := begin(k, g)
	if p.Chained {
		w.line("#define CHAINED")
	}
	p.writeArithmetic(w)
	writeVectors(w, g.Unroll)
	w.WriteString(groupText)
	w.open()
	w.WriteString(body)
	return w.close()
}

// writeArithmetic defines Key, the type that elements are combined in; KEY and KEYS, which make one of an element
// and a vector; VALUE, which goes back; and COMBINE with its IDENTITY.
//
// The key of a float that is compared is an integer in the same order, with every NaN at the end that wins.
func (p Pass) writeArithmetic(w *writer) {
	key, value := p.In, "(k)"
	toKey := func(int) string { return "(x)" }
	switch {
	case p.Op == Sum || p.Op == Scan:
		key, value = p.Out.wrapping(), fmt.Sprintf("as_%v((Key)(k))", p.Out)
		toKey = func(lanes int) string { return fmt.Sprintf("convert_%s(x)", key.vector(lanes)) }
		w.line("#define COMBINE(a, b) ((a) + (b))\n#define IDENTITY 0")
	case p.In.IsFloat():
		key = p.In.signed()
		value = fmt.Sprintf("as_%v(FLIP(k))", p.In)
		w.line("#define FLIP(b) ((b) ^ (((b) >> %d) & %s))", 8*key.Size()-1, key.limit("MAX"))
		toKey = func(lanes int) string { return p.floatKey(key.vector(lanes)) }
		fallthrough
	default:
		if p.Op == Min {
			w.line("#define COMBINE min\n#define IDENTITY %s", key.limit("MAX"))
		} else {
			w.line("#define COMBINE max\n#define IDENTITY %s", key.limit("MIN"))
		}
	}
	w.line("typedef %v Key;\ntypedef %s Keys;", key, key.vector(w.lanes))
	w.line("typedef %s Ins;\ntypedef %s Outs;", p.In.vector(w.lanes), p.Out.vector(w.lanes))
	w.line("static Key KEY(%v x) { return %s; }\nstatic Keys KEYS(Ins x) { return %s; }", p.In, toKey(1), toKey(w.lanes))
	w.line("#define VALUE(k) %s", value)
}

func (p Pass) floatKey(key string) string {
	ordered, nan := fmt.Sprintf("FLIP(as_%s(x))", key), "MAX"
	switch p.Op {
	case Min:
		nan = "MIN"
	case ArgMax: // the two zeros are a tie
		ordered = fmt.Sprintf("(%s == -1 ? (%s)0 : %[1]s)", ordered, key)
	}
	return fmt.Sprintf("x != x ? (%s)%s : %s", key, p.In.signed().limit(nan), ordered)
}

// limit returns the macro for an integer type's MIN or MAX.
func (t Type) limit(end string) string {
	if t >= UChar && end == "MIN" {
		return "0"
	}
	return strings.Replace(strings.ToUpper(t.String()), "SHORT", "SHRT", 1) + "_" + end
}

// writeVectors defines what depends on the number of lanes and vectors, with no loop for a compiler to unroll.
func writeVectors(w *writer, unroll int) {
	w.line("#define COMBINE_TILE(p) %s", tree(0, unroll, "Keys", func(u int) string {
		return fmt.Sprintf("KEYS(LOAD(Ins, (p) + %d * GROUP * LANES))", u)
	}))
	w.line("#define COMBINE_LANES(v) %s", tree(0, w.lanes, "Key", func(i int) string { return w.lane("v", i) }))
	w.line("#define UNPACK(a, v) (%s)", list(w.lanes, func(i int) string { return fmt.Sprintf("(a)[%d] = %s", i, w.lane("v", i)) }))
	w.line("#define PACK(a) ((Outs)(%s))", list(w.lanes, func(i int) string { return fmt.Sprintf("VALUE((a)[%d])", i) }))
}

// tree combines the leaves from low up to high in pairs.
func tree(low, high int, typeName string, leaf func(int) string) string {
	if high-low == 1 {
		return leaf(low)
	}
	middle := (low + high) / 2
	return fmt.Sprintf("(%s)(COMBINE(%s, %s))", typeName, tree(low, middle, typeName, leaf), tree(middle, high, typeName, leaf))
}
