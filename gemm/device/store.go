package device

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/cachedir"
	"github.com/gosycl/gosycl/sycl"
)

const (
	// tuningVersion changes with the file's layout, and with the meaning of a tile or a cost.
	tuningVersion  = 1
	maxTuningBytes = 1 << 20
)

type tuningFile struct {
	Version        int
	Device, Driver string
	Ladder         ladder
}

// tuningPath returns the file for a device and driver. It lies beside the program cache, which never evicts it.
func tuningPath(info *sycl.DeviceInfo) (string, error) {
	dir, err := cachedir.Find("")
	if err != nil {
		return "", err
	}
	key := cache.NewKey("sgemm tuning").List([]string{info.Backend, info.Platform, info.Name, info.DriverVersion}).Uint(uint64(info.ComputeUnits))
	return filepath.Join(dir, "tuning", fmt.Sprintf("sgemm-v%d-%.16s.json", tuningVersion, key)), nil
}

func store(path string, info *sycl.DeviceInfo, l ladder) error {
	text, err := json.MarshalIndent(tuningFile{tuningVersion, info.Name, info.DriverVersion, l}, "", "\t")
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, append(text, '\n'), 0o644)
}

// load returns the stored ladder, or nil if there is none that can be used.
func load(info *sycl.DeviceInfo) ladder {
	path, err := tuningPath(info)
	if err != nil {
		return nil
	}
	l, err := readLadder(path, info)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("gemm: ignoring a stored tuning; run gosycl tune again", "file", path, "error", err)
	}
	return l
}

func readLadder(path string, info *sycl.DeviceInfo) (ladder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var stored tuningFile
	if err := json.NewDecoder(io.LimitReader(file, maxTuningBytes)).Decode(&stored); err != nil {
		return nil, err
	}
	if stored.Version != tuningVersion || len(stored.Ladder) == 0 || len(stored.Ladder) > maxRungs {
		return nil, fmt.Errorf("it has version %d and %d tiles", stored.Version, len(stored.Ladder))
	}
	if i := slices.IndexFunc(stored.Ladder, func(r rung) bool { return !r.Tile.fits(info) }); i >= 0 {
		return nil, fmt.Errorf("the device cannot run the tile %v", stored.Ladder[i].Tile)
	}
	return stored.Ladder, nil
}
