package cache

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"sync"
)

const temporarySuffix = ".tmp"

func entryName(key Key) string { return fmt.Sprintf("%s.v%d.gosycl", key, FormatVersion) }

// ownName matches the entries and temporary files of every format version.
var ownName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-f]{64}\.v[0-9]+\.gosycl(\.[A-Z2-7]+\.tmp)?$`)
})

// open returns the folder if it is private. An entry is code that the process will run, so whoever could write
// one could take the process over. The checks hold for the open folder, whatever happens to its path later.
func (d *Disk) open() (*os.Root, error) {
	if d.err != nil {
		return nil, d.err
	}
	named, err := os.Lstat(d.dir)
	if err != nil {
		return nil, err
	}
	if !named.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a folder", d.dir)
	}
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	switch {
	case err != nil:
	case !os.SameFile(named, info):
		err = fmt.Errorf("%s was replaced while it was being opened", d.dir)
	case !ownedByUs(info):
		err = fmt.Errorf("%s belongs to another user", d.dir)
	case othersCanWrite(info):
		// Whatever others have put there already fails openPrivate.
		if err = root.Chmod(".", info.Mode()&^0o077); err != nil {
			err = fmt.Errorf("other users can write to %s: %w", d.dir, err)
		}
	}
	if err != nil {
		root.Close()
		return nil, err
	}
	return root, nil
}

// openPrivate opens a regular file that no other user can have written. It neither follows a link nor waits on
// a pipe, and only we can swap one in between the check and the opening.
func openPrivate(root *os.Root, name string, flag int) (*os.File, fs.FileInfo, error) {
	if info, err := root.Lstat(name); err == nil && (!info.Mode().IsRegular() || !ownedByUs(info) || othersCanWrite(info)) {
		return nil, nil, fmt.Errorf("%s is not a private file: %w", name, fs.ErrPermission)
	}
	f, err := root.OpenFile(name, flag, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}
