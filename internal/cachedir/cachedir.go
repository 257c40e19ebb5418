// Package cachedir finds the folder that the program cache and the stored tunings share.
package cachedir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Off stands in place of a folder to keep nothing on disk.
const Off = "off"

// ErrOff reports that the folder is [Off].
var ErrOff = errors.New("the disk cache is turned off")

// Find returns dir, or else GOSYCL_CACHE_DIR, or else gosycl under os.UserCacheDir. It creates nothing.
func Find(dir string) (string, error) {
	switch dir = cmp.Or(dir, os.Getenv("GOSYCL_CACHE_DIR")); dir {
	case Off:
		return "", ErrOff
	case "":
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("the disk cache has no folder, set GOSYCL_CACHE_DIR: %w", err)
		}
		return filepath.Join(base, "gosycl"), nil
	}
	return dir, nil
}
