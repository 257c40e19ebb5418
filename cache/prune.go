package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// block is the unit in which files count, which bounds their number along with their size.
	block = 4096
	// The tally is a file that is one byte long for each block in use. Appending is atomic, so processes keep
	// the sum without a lock, and a write learns whether the cache is full without listing it.
	tallyName = "tally.gosycl"
	// abandonedAfter is the age at which a temporary file's writer counts as dead.
	abandonedAfter = 10 * time.Minute
)

// Usage describes what a [Disk] holds.
type Usage struct {
	// Dir is the folder of the entries, inside the configured one.
	Dir     string `json:"dir"`
	Entries int    `json:"entries"`
	// Bytes includes temporary files, and counts each file in whole blocks of 4 KiB.
	Bytes    int64 `json:"bytes"`
	MaxBytes int64 `json:"max_bytes"`
}

// Removed describes what Prune or Clear deleted.
type Removed struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Usage lists the folder. Its error says why the cache cannot be used; a folder yet to be created is empty.
func (d *Disk) Usage(ctx context.Context) (Usage, error) {
	usage := Usage{Dir: d.dir, MaxBytes: d.maxBytes}
	root, err := d.open()
	if err != nil {
		return usage, ignoreMissing(err)
	}
	defer root.Close()
	files, total, err := ownFiles(ctx, root)
	usage.Entries, usage.Bytes = len(slices.DeleteFunc(files, isTemporary)), total
	return usage, err
}

// Prune deletes abandoned temporary files, and the least recently used entries until at most maxBytes are left.
// Store does this by itself when the cache is full.
func (d *Disk) Prune(ctx context.Context, maxBytes int64) (Removed, error) {
	return d.shrink(ctx, maxBytes, abandonedAfter)
}

// Clear deletes every entry and temporary file, and nothing else. A write under way fails harmlessly.
func (d *Disk) Clear(ctx context.Context) (Removed, error) { return d.shrink(ctx, 0, 0) }

func (d *Disk) shrink(ctx context.Context, maxBytes int64, grace time.Duration) (Removed, error) {
	root, err := d.open()
	if err != nil {
		return Removed{}, ignoreMissing(err)
	}
	defer root.Close()
	return prune(ctx, root, maxBytes, grace)
}

// pruneTarget leaves a fifth of the cache free, so that the listings cost each write a constant amount.
func (d *Disk) pruneTarget() int64 { return d.maxBytes - d.maxBytes/5 }

// charge counts a new file, and prunes if the cache is full or the tally is new.
func (d *Disk) charge(root *os.Root, size int64) error {
	tally, before, err := openTally(root, os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = tally.Write(make([]byte, size/block))
	if err = errors.Join(err, tally.Close()); err != nil {
		return err
	}
	switch {
	case before == 0:
		_, err = prune(context.Background(), root, d.maxBytes, abandonedAfter)
	case before*block+size > d.maxBytes:
		_, err = prune(context.Background(), root, d.pruneTarget(), abandonedAfter)
	}
	return err
}

// openTally starts a new tally in place of one that cannot be opened.
func openTally(root *os.Root, flag int) (tally *os.File, blocks int64, err error) {
	flag |= os.O_WRONLY | os.O_CREATE
	tally, info, err := openPrivate(root, tallyName, flag)
	if errors.Is(err, fs.ErrPermission) && root.Remove(tallyName) == nil {
		tally, info, err = openPrivate(root, tallyName, flag)
	}
	if err != nil {
		return nil, 0, err
	}
	return tally, info.Size(), nil
}

func prune(ctx context.Context, root *os.Root, maxBytes int64, grace time.Duration) (removed Removed, err error) {
	// A full disk may refuse a tally, and pruning has to work there.
	tally, before, tallyErr := openTally(root, 0)
	if tallyErr == nil {
		defer tally.Close()
	}
	files, total, err := ownFiles(ctx, root)
	if err != nil {
		return removed, err
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, f := range files {
		if ctx.Err() != nil {
			return removed, ctx.Err()
		}
		keep := total <= maxBytes
		if isTemporary(f) {
			keep = time.Since(f.ModTime()).Abs() < grace
		}
		if keep {
			continue
		}
		if err := ignoreMissing(root.Remove(f.Name())); err != nil {
			return removed, err
		}
		total -= footprint(f.Size())
		removed.Files++
		removed.Bytes += footprint(f.Size())
	}
	if tallyErr != nil {
		return removed, nil
	}
	after, err := tally.Stat()
	if err != nil {
		return removed, err
	}
	// What others wrote meanwhile may count twice, which only brings the next pruning forward.
	return removed, tally.Truncate(total/block + max(after.Size()-before, 0))
}

func ownFiles(ctx context.Context, root *os.Root) (files []fs.FileInfo, total int64, err error) {
	dir, err := root.Open(".")
	if err != nil {
		return nil, 0, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		if !ownName().MatchString(name) {
			continue
		}
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
			total += footprint(info.Size())
		}
	}
	return files, total, err
}

func isTemporary(f fs.FileInfo) bool { return strings.HasSuffix(f.Name(), temporarySuffix) }

func footprint(size int64) int64 { return max((size+block-1)/block, 1) * block }
