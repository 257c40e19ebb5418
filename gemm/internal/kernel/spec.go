// Package kernel generates the machine code of the GEMM. One generator serves AVX2 and AVX-512, float32 and
// float64, and sizes that are constants of the code as well as ones that arrive with the call.
//
// A kernel is entered with A in RSI, B in RDX, C in R10, scratch memory in R8, *Args in RDI, and FrameBytes
// of its own above the return address. It keeps only RSP and RBP.
package kernel

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/x86"
)

// Machine is a vector width and an element size, in bytes.
type Machine struct{ Vector, Element int }

// The vector widths.
const (
	AVX2   = 32
	AVX512 = 64
)

// Lanes returns the elements in a vector.
func (m Machine) Lanes() int { return m.Vector / m.Element }

// Registers returns the number of vector registers.
func (m Machine) Registers() int { return m.Vector / 2 }

// Job is what a kernel does.
type Job uint8

// The jobs.
const (
	// Outer multiplies by outer products: vectors run along the rows of B and C, and elements of A are broadcast.
	Outer Job = iota
	// Dot multiplies A by the transpose of B, with vectors running along the rows of both.
	Dot
	// Finish takes the sums from A, where another kernel has left them, and has only the epilogue. Its tiles are one row high.
	Finish
	// Transpose writes the transpose of A to C. Its tiles are at most a vector each way.
	Transpose
	// Panels copies the rows of A to C, each tile's columns to a panel of their own.
	Panels
)

// Factor is what is known of alpha or beta.
type Factor uint8

// The factors. Alpha is never Zero.
const (
	Zero Factor = iota
	One
	Any
)

// Bias says what a bias has a value for.
type Bias uint8

// The biases.
const (
	NoBias Bias = iota
	PerRow
	PerColumn
)

// Epilogue is what happens to a tile's sums: C = clamp(alpha*sum + beta*C + bias).
type Epilogue struct {
	Alpha, Beta Factor
	Bias        Bias
	Clamp       bool
}

// Spec describes a kernel completely.
type Spec struct {
	Machine
	Job Job
	Epilogue
	Rows, Columns Cut
	// A kernel works through rows of tiles, or if Down is set, through columns of them.
	Down bool

	// A Whole kernel has M, N and K for its sizes. Any other takes its counts from Args, and K is a Dot's depth
	// modulo a vector.
	Whole   bool
	M, N, K int
	// LDA, LDB and LDC are in bytes. Those that are 0 come from Args.
	LDA, LDB, LDC int

	// Swapped says that A and B arrive in each other's registers.
	Swapped bool
	// TransA is for Outer.
	TransA bool
	// Detours need Whole, and ScratchBytes of memory.
	Detours Detours
	// Fold is for an Outer kernel whose rows end in half a vector or less. See Machine.Folds.
	Fold bool
	// Resume has an Outer kernel start from the sums that another has left in C, as if it had made them.
	Resume bool
	// Chains, if it is above 1, is how many sums each element has. They take the terms in turn and are added at the end.
	Chains int
	// Padded says that the rows of Outer's B, or of Transpose's C, have room up to a whole vector. Reading it
	// gives zeros. If the rows of B are shorter than a tile, it spans several panels, Args.LDB apart.
	Padded bool
	// Pace is the least stores that each row of C is given. See pace.
	Pace  int
	Fetch Prefetch
}

// Prefetch says what a kernel asks the caches for.
type Prefetch struct {
	// C is fetched as a tile starts.
	C bool
	// A and B are how many bytes ahead of each load to fetch, or 0. For Panels, A is in rows.
	A, B int
	// Stream is how many lines to fetch in each turn of the inner loop, from where Args.Stream has got to.
	Stream int
	Across Spacing
	// Far stops the lines of the stream, and of an Outer's B, at the second-level cache.
	Far bool
}

func (p Prefetch) level() x86.Level {
	if p.Far {
		return x86.L2
	}
	return x86.L1
}

// Spacing is the distance between the lines that one turn fetches of a stream.
type Spacing uint8

// The spacings.
const (
	Lines Spacing = iota
	RowsOfA
)

// Stream is a path through memory that will be needed next. Fetching it bit by bit, beside the arithmetic, hides
// its latency. It moves on by some bytes after each turn of the inner loop, each tile, and each row or column of tiles.
type Stream struct {
	Start            uintptr
	Turn, Tile, Line int
}

// What the general-purpose registers can address.
const (
	// MaxRows bounds the rows of a tile whose stride is not a constant.
	MaxRows = 2 * rowsPerBase
	// MaxStreamingColumns bounds the columns of a Dot tile that has a stream.
	MaxStreamingColumns = rowsPerBase
	// MaxStreamRows bounds a stream across rows.
	MaxStreamRows = 3
	// MaxPanels bounds the panels of B in a tile.
	MaxPanels = 3
)

// OuterStep is the depth of one turn of Outer's inner loop.
const OuterStep = 4

// Step returns the depth of one turn of the inner loop.
func (s *Spec) Step() int {
	if s.Job == Dot {
		return s.Lanes() * max(s.Chains, 1)
	}
	return OuterStep
}

// Terms are the values of an Epilogue, and all the arguments that a Whole kernel has.
type Terms struct {
	// These hold an element in their low bytes.
	Alpha, Beta, Low, High uint64
	Bias                   unsafe.Pointer
}

// Args are the values that are not constants of a kernel. It only reads them.
type Args struct {
	Terms
	LDA, LDB, LDC int
	// Panel is the distance in bytes from one tile's part of B to the next, and between the panels of Panels.
	Panel         int
	Rows, Columns Counts
	// Transpose does so many Panels, each with the next rows of A. It skips Panel bytes of C after each.
	Panels int
	// Turns is the depth divided by Step. Rest is the terms that remain, or for a Dot the whole vectors of them.
	Turns, Rest int
	Stream      Stream
}

// FrameBytes is the stack that a kernel uses for its counters.
const FrameBytes = 56

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
