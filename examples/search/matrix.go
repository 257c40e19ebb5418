package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
)

const maxDim, maxNumbers = 1 << 14, math.MaxInt32

// matrix has an embedding of unit length, or of zeros, in each row.
type matrix struct {
	rows, dim int
	values    []float32
}

func (m matrix) row(i int) []float32 { return m.values[i*m.dim:][:m.dim] }

// fill makes a matrix of the rows that next gives.
func fill(rows, dim int, next func(row []float64) error) (matrix, error) {
	if rows < 1 || dim < 1 || dim > maxDim || rows > maxNumbers/dim {
		return matrix{}, fmt.Errorf("%d×%d embeddings: want 1 to %d columns, and 1 to %d numbers", rows, dim, maxDim, maxNumbers)
	}
	m, row := matrix{rows, dim, make([]float32, rows*dim)}, make([]float64, dim)
	for i := range rows {
		if err := next(row); err != nil {
			return matrix{}, fmt.Errorf("row %d of the embeddings: %w", i, err)
		}
		if largest := normalize(m.row(i), row); !(largest <= math.MaxFloat64) {
			return matrix{}, fmt.Errorf("row %d of the embeddings holds %v", i, largest)
		}
	}
	return m, nil
}

// normalize scales v to unit length in dst, unless it is all zeros. It returns the largest magnitude in v.
func normalize(dst []float32, v []float64) (largest float64) {
	for _, x := range v {
		largest = max(largest, math.Abs(x))
	}
	if largest == 0 {
		return 0
	}
	var squares float64
	for _, x := range v {
		squares += (x / largest) * (x / largest)
	}
	for i, x := range v {
		dst[i] = float32(x / largest / math.Sqrt(squares))
	}
	return largest
}

func generate(rows, dim int) (matrix, error) {
	random := rand.New(rand.NewPCG(1, 1))
	return fill(rows, dim, func(row []float64) error {
		for i := range row {
			row[i] = random.NormFloat64()
		}
		return nil
	})
}

var npyHeader = regexp.MustCompile(`(?s)^.NUMPY\x01\x00..?\{'descr': '<f([48])', 'fortran_order': False, 'shape': \((\d+), (\d+)\)`)

// load reads what numpy.save writes for a matrix of float32 or float64.
func load(path string) (matrix, error) {
	f, err := os.Open(path)
	if err != nil {
		return matrix{}, err
	}
	defer f.Close()
	r := bufio.NewReaderSize(f, 1<<17)
	start, _ := r.Peek(r.Size()) // a small file has less
	header := npyHeader.FindStringSubmatch(string(start))
	if header == nil {
		return matrix{}, fmt.Errorf("%s is no .npy matrix of floats in row order: write it with numpy.save(path, numpy.ascontiguousarray(x, 'float32'))", path)
	}
	_, _ = r.Discard(10 + int(binary.LittleEndian.Uint16(start[8:]))) // if the file ends here, the first row says so
	rows, _ := strconv.Atoi(header[2])                                // digits that overflow give a size that fill refuses
	dim, _ := strconv.Atoi(header[3])
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && dim > 0 && dim <= maxDim && int64(rows) > info.Size()/4/int64(dim) {
		return matrix{}, fmt.Errorf("%s is cut short: it should hold %d×%d numbers", path, rows, dim)
	}
	single := make([]float32, min(dim, maxDim))
	return fill(rows, dim, func(row []float64) error {
		if header[1] == "8" {
			return binary.Read(r, binary.LittleEndian, row)
		}
		err := binary.Read(r, binary.LittleEndian, single)
		for i, v := range single {
			row[i] = float64(v)
		}
		return err
	})
}
