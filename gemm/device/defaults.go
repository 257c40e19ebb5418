package device

import (
	"slices"

	"github.com/gosycl/gosycl/sycl"
)

func localTile(m, n, k, itemM, itemN, slices, registers int) tile {
	return tile{Family: localFamily, M: m, N: n, K: k, ItemM: itemM, ItemN: itemN, Slices: slices, Registers: registers}
}

func (t tile) peeled() tile {
	t.Peel = true
	return t
}

func subGroupTile(m, n, k, itemM, itemN int) tile {
	return tile{Family: subGroupFamily, M: m, N: n, K: k, ItemM: itemM, ItemN: itemN, Slices: 1}
}

func vectorTile(m, n, k, itemM int) tile {
	return tile{Family: vectorFamily, M: m, N: n, K: k, ItemM: itemM, ItemN: n, Slices: 1}
}

// estimated gives tiles the costs of a compute unit that does so many multiplications and loads in a nanosecond.
func estimated(multiplications, loads float64, tiles ...tile) (l ladder) {
	for _, t := range tiles {
		step := float64(t.M*t.N*t.K)/multiplications + float64((t.M+t.N)*t.K)/loads
		c := costs{5000, float64(t.M*t.N) / loads, step, step / 2, 5000, 2 / loads}
		l = append(l, rung{t, c, c})
	}
	return l
}

var (
	// subGroupLadder is for Intel GPUs. Its tiles fit the registers of each generation; its costs are estimates.
	subGroupLadder = estimated(128, 16,
		subGroupTile(64, 64, 8, 16, 1), subGroupTile(16, 32, 8, 8, 1),
		subGroupTile(4, 64, 8, 4, 1), subGroupTile(1, 64, 8, 1, 1))
	vectorLadder = estimated(32, 2, vectorTile(128, 16, 128, 4), vectorTile(16, 16, 128, 4), vectorTile(1, 32, 64, 1))
)

// defaultLadder returns the tiles for a device that has not been tuned.
func defaultLadder(info *sycl.DeviceInfo) ladder {
	l := localLadder
	switch {
	case info.Type == "cpu":
		return vectorLadder
	case isIntel(info) && info.Type == "gpu":
		l = subGroupLadder
	}
	if l = l.on(info); len(l) == 0 {
		return vectorLadder
	}
	return l
}

// on returns the rungs that a device can run.
func (l ladder) on(info *sycl.DeviceInfo) ladder {
	l = slices.Clone(l)
	if !isNVIDIA(info) {
		for i := range l {
			l[i].Tile.Registers = 0
		}
	}
	return slices.DeleteFunc(l, func(r rung) bool { return !r.Tile.fits(info) })
}

// localLadder is for all other GPUs. Its tiles and costs are what pick and fit make of timings on an NVIDIA H100.
var localLadder = ladder{
	{localTile(256, 128, 8, 16, 8, 1, 255).peeled(), measured(303, 7773, 1356.7, 10.0), measured(1838, 7995, 1436.7, 47.4)},
	{localTile(128, 128, 16, 8, 8, 1, 0).peeled(), measured(1128, 4587, 1591.8, 0.0), measured(1654, 4071, 1556.9, 0.0)},
	{localTile(128, 128, 8, 16, 8, 1, 255).peeled(), measured(5033, 3759, 628.3, 167.4), measured(5822, 3944, 701.6, 109.6)},
	{localTile(64, 128, 16, 8, 8, 2, 0), measured(2539, 3141, 771.2, 0.0), measured(0, 3180, 1088.5, 0.0)},
	{localTile(64, 64, 32, 8, 8, 4, 0), measured(2335, 2542, 815.5, 0.0), measured(0, 2464, 1125.1, 0.0)},
	{localTile(64, 64, 16, 8, 4, 1, 0).peeled(), measured(4321, 584, 377.8, 254.1), measured(2373, 773, 362.6, 359.5)},
	{localTile(32, 32, 64, 4, 4, 4, 0), measured(3583, 759, 521.7, 169.2), measured(2355, 392, 563.9, 264.1)},
	{localTile(32, 32, 32, 8, 4, 4, 0), measured(4501, 456, 204.1, 118.1), measured(2063, 443, 237.1, 280.6)},
	{localTile(16, 16, 128, 4, 4, 16, 0), measured(5323, 44, 473.3, 16.5), measured(4873, 0, 462.5, 93.4)},
	{localTile(16, 16, 64, 4, 4, 8, 0), measured(5181, 99, 173.4, 122.8), measured(4870, 0, 173.4, 228.7)},
	{localTile(8, 16, 128, 4, 4, 32, 0), measured(6069, 0, 360.4, 9.8), measured(5557, 0, 346.9, 69.6)},
	{localTile(4, 8, 256, 4, 4, 64, 0), measured(5044, 44, 567.9, 0.0), measured(5223, 243, 339.7, 123.5)},
}

func measured(launch, wave, step, latency float64) costs {
	return costs{launch, wave, step, latency, 5165, 0.045, 13.0}
}
