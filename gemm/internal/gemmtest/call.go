package gemmtest

import "fmt"

// Float is an element type.
type Float interface{ float32 | float64 }

// Bias says what is added to the product.
type Bias int

// A bias has a value for each column of C, or for each row.
const (
	NoBias Bias = iota
	BiasPerColumn
	BiasPerRow
)

// Activation says what is done last to each element.
type Activation int

// ReLU is max(x, 0), and Clamp is min(max(x, Low), High). Both keep a NaN.
const (
	Identity Activation = iota
	ReLU
	Clamp
)

// Call is C = act(Alpha·op(A)·op(B) + Beta·C + bias) on row-major matrices, where C is M×N.
type Call[T Float] struct {
	TransA, TransB bool
	M, N, K        int
	Alpha, Beta    T
	A, B, C        []T
	LDA, LDB, LDC  int

	Bias       Bias
	BiasValues []T
	Activation Activation
	Low, High  T

	// Batched calls do Count products, whose operands lie the strides apart, with one bias for all.
	Batched                          bool
	Count, StrideA, StrideB, StrideC int
	// Threads caps the threads, unless it is 0.
	Threads int
}

func (c Call[T]) String() string {
	letter := map[bool]string{false: "N", true: "T"}
	text := fmt.Sprintf("%T %dx%dx%d:%s%s alpha=%v beta=%v ld=%d,%d,%d bias=%s activation=%s threads=%d", c.Alpha, c.M, c.N, c.K,
		letter[c.TransA], letter[c.TransB], c.Alpha, c.Beta, c.LDA, c.LDB, c.LDC,
		[]string{"none", "column", "row"}[c.Bias], []string{"none", "ReLU", "clamp"}[c.Activation], c.Threads)
	if c.Batched {
		text += fmt.Sprintf(" batch=%d strides=%d,%d,%d", c.Count, c.StrideA, c.StrideB, c.StrideC)
	}
	return text
}

// operand is the storage of a matrix, or of a batch of them.
type operand struct{ rows, columns, ld, count, stride int }

func (c Call[T]) operands() (a, b, result operand) {
	stored := func(rows, columns int, transposed bool, ld, stride int) operand {
		if transposed {
			rows, columns = columns, rows
		}
		if !c.Batched {
			return operand{rows, columns, ld, 1, 0}
		}
		return operand{rows, columns, ld, c.Count, stride}
	}
	return stored(c.M, c.K, c.TransA, c.LDA, c.StrideA), stored(c.K, c.N, c.TransB, c.LDB, c.StrideB), stored(c.M, c.N, false, c.LDC, c.StrideC)
}

// len returns the length of the shortest slice that holds the operand: its last row has no padding.
func (o operand) len() int {
	if o.rows == 0 || o.columns == 0 || o.count == 0 {
		return 0
	}
	return (o.count-1)*o.stride + (o.rows-1)*o.ld + o.columns
}

// eachRow calls f with the offset of every row.
func (o operand) eachRow(f func(offset int)) {
	if o.len() == 0 {
		return
	}
	for item := range o.count {
		for row := range o.rows {
			f(item*o.stride + row*o.ld)
		}
	}
}

// padded sets the leading dimensions, each this much longer than a row.
func (c Call[T]) padded(padA, padB, padC int) Call[T] {
	a, b, result := c.operands()
	c.LDA, c.LDB, c.LDC = max(1, a.columns+padA), max(1, b.columns+padB), max(1, result.columns+padC)
	return c
}

// batched makes a batch of matrices that follow each other with a gap.
func (c Call[T]) batched(count, gap int) Call[T] {
	a, b, result := c.operands()
	c.Batched, c.Count, c.StrideA, c.StrideB, c.StrideC = true, count, a.len()+gap, b.len()+gap, result.len()+gap
	return c
}

func (c Call[T]) biasLen() int { return []int{0, c.N, c.M}[c.Bias] }
