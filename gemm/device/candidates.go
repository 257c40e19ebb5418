package device

import (
	"slices"

	"github.com/gosycl/gosycl/sycl"
)

// candidates returns the tiles to try on a device, its defaults first.
func candidates(info *sycl.DeviceInfo, onlyDefaults bool) (tiles []tile) {
	var more []tile
	switch {
	case onlyDefaults:
	case info.Type == "cpu":
		more = vectorCandidates
	case isIntel(info):
		more = slices.Concat(subGroupCandidates, localCandidates)
	default:
		more = localCandidates
	}
	for _, r := range slices.Concat(defaultLadder(info), estimated(1, 1, more...).on(info)) {
		if !slices.Contains(tiles, r.Tile) {
			tiles = append(tiles, r.Tile)
		}
	}
	return tiles
}

var vectorCandidates = []tile{
	vectorTile(128, 32, 128, 2), vectorTile(128, 32, 128, 8), vectorTile(256, 16, 256, 4),
	vectorTile(64, 16, 256, 8), vectorTile(32, 32, 64, 4), vectorTile(4, 32, 64, 4),
}

var subGroupCandidates = []tile{
	subGroupTile(128, 128, 4, 16, 2), subGroupTile(64, 64, 8, 16, 2), subGroupTile(64, 256, 4, 16, 4), subGroupTile(128, 128, 8, 16, 4),
	subGroupTile(32, 128, 4, 8, 4), subGroupTile(64, 64, 4, 8, 2), subGroupTile(16, 64, 16, 16, 1), subGroupTile(8, 64, 8, 8, 2),
	subGroupTile(2, 32, 16, 2, 1),
}

var localCandidates = []tile{
	localTile(128, 256, 8, 8, 16, 1, 255).peeled(), localTile(256, 128, 8, 16, 8, 1, 255).peeled(),
	localTile(128, 128, 8, 8, 16, 1, 255).peeled(), localTile(128, 128, 8, 16, 8, 1, 255).peeled(),
	localTile(128, 128, 8, 8, 8, 1, 128).peeled(), localTile(128, 128, 16, 8, 8, 1, 128), localTile(128, 64, 16, 8, 4, 1, 0).peeled(),
	localTile(64, 128, 8, 8, 8, 1, 0).peeled(), localTile(64, 128, 16, 8, 8, 1, 168).peeled(), localTile(64, 128, 16, 8, 8, 2, 0).peeled(),
	localTile(64, 64, 16, 8, 8, 2, 168).peeled(), localTile(64, 64, 16, 8, 4, 1, 0).peeled(), localTile(64, 64, 16, 4, 4, 1, 0),
	localTile(64, 64, 32, 8, 4, 2, 0), localTile(32, 64, 32, 8, 8, 4, 0), localTile(32, 64, 32, 4, 4, 2, 0),
	localTile(32, 32, 32, 8, 4, 4, 0), localTile(32, 32, 32, 4, 4, 4, 0).peeled(), localTile(32, 32, 16, 4, 4, 1, 0),
	localTile(16, 64, 32, 4, 4, 2, 0), localTile(16, 32, 64, 4, 4, 8, 0), localTile(16, 16, 64, 4, 4, 8, 0),
	localTile(8, 32, 64, 4, 4, 8, 0), localTile(8, 16, 128, 4, 4, 32, 0),
	localTile(4, 32, 64, 4, 4, 32, 0), localTile(4, 16, 128, 4, 4, 32, 0), localTile(4, 8, 256, 4, 4, 64, 0),
}
