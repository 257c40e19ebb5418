// Package kernel generates the machine code of the GEMM. One generator serves AVX2 and AVX-512, float32 and
// float64, and sizes that are constants of the code as well as ones that arrive with the call.
//
// A kernel is entered with A in RSI, B in RDX, C in R10, scratch memory in R8, *Args in RDI, and FrameBytes
// of its own above the return address. It keeps only RSP and RBP.
package kernel

import "unsafe"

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
	// Transpose writes the transpose of A, which has M rows and N columns, to C.
	Transpose
	// Panels copies the rows of A to C, each TileN columns to a panel of their own.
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

// Spec describes a kernel completely. A kernel works through rows of tiles, from left to right.
type Spec struct {
	Machine
	Job Job
	Epilogue
	TileM, TileN int

	// A Whole kernel has M, N and K for its sizes. Any other takes its counts from Args: it does RowTiles
	// rows of ColumnTiles tiles, each followed by one of N columns if Tail is set, and K is the depth
	// modulo Step where that is a vector.
	Whole   bool
	M, N, K int
	// LDA, LDB and LDC are in bytes. Those that are 0 come from Args.
	LDA, LDB, LDC int

	// Swapped says that A and B arrive in each other's registers.
	Swapped bool
	// TransA is for Outer. So is Detour, which needs Whole, and ScratchBytes of memory.
	TransA bool
	Detour Detour
	// Fold is for an Outer kernel whose rows end in half a vector or less. See Machine.Folds.
	Fold bool
	// Padded says that the rows of Outer's B, or of Transpose's C, have room up to a whole vector. Reading it
	// gives zeros. If the rows of B are shorter than a tile, it spans several panels, Args.LDB apart.
	Padded bool
	Fetch  Prefetch
}

// Detour says which matrix a kernel transposes through scratch memory.
type Detour uint8

// The detours.
const (
	Direct Detour = iota
	// TransB is for a B that is stored transposed.
	TransB
	// TransC is for a C that is stored transposed.
	TransC
)

// Prefetch says what a kernel asks the caches for.
type Prefetch struct {
	// C is fetched as a tile starts.
	C bool
	// A and B are how many bytes ahead of each load to fetch, or 0. For Panels, A is in rows.
	A, B int
	// Stream is how many lines to fetch in each turn of the inner loop, from where Args.Stream has got to.
	Stream int
	Across Spacing
}

// Spacing is the distance between the lines that one turn fetches of a stream.
type Spacing uint8

// The spacings.
const (
	Lines Spacing = iota
	RowsOfA
)

// Stream is a path through memory that will be needed next. Fetching it bit by bit, beside the arithmetic, hides
// its latency. It moves on by some bytes after each turn of the inner loop, each tile and each row of tiles.
type Stream struct {
	Start           uintptr
	Turn, Tile, Row int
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
		return s.Lanes()
	}
	return OuterStep
}

// ScratchBytes returns the memory that a kernel needs. It must be aligned to a vector.
func (s *Spec) ScratchBytes() int {
	return [...]int{Direct: 0, TransB: s.K, TransC: s.M}[s.Detour] * s.scratchRow()
}

func (s *Spec) scratchRow() int { return roundUp(s.N*s.Element, s.Vector) }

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
	Panel                       int
	RowTiles, ColumnTiles, Tail int
	// Turns and Rest are the depth divided by Step, and what remains.
	Turns, Rest int
	Stream      Stream
}

// FrameBytes is the stack that a kernel uses for its counters.
const FrameBytes = 48

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
