package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"unsafe"

	"github.com/gosycl/gosycl/bench/internal/clpeer"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/sycl"
)

// form is a way to write and read.
type form struct {
	name        string
	write, read func(*sycl.Buffer[byte], []byte) error
}

func (b *bench) transfers(ctx context.Context) error {
	wait := func(e *sycl.Event, err error) error { return errors.Join(err, e.Wait(ctx)) }
	blocking := form{
		write: func(x *sycl.Buffer[byte], host []byte) error { return sycl.Write(ctx, b.queue, x, host) },
		read:  func(x *sycl.Buffer[byte], host []byte) error { return sycl.Read(ctx, b.queue, host, x) },
	}
	async := form{
		name:  ", asynchronous",
		write: func(x *sycl.Buffer[byte], host []byte) error { return wait(sycl.WriteAsync(b.queue, x, host)) },
		read:  func(x *sycl.Buffer[byte], host []byte) error { return wait(sycl.ReadAsync(b.queue, host, x)) },
	}
	pageable := make([]byte, *largest)
	for _, size := range []int{4, 4 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20} {
		if size >= *largest {
			break
		}
		if err := b.both(blocking, pageable[:size], pageable); err != nil {
			return err
		}
	}
	if err := errors.Join(b.both(blocking, pageable, pageable), b.both(async, pageable, pageable)); err != nil {
		return err
	}
	pinned, err := sycl.AllocPinned[byte](b.dev, *largest)
	if err != nil {
		return err
	}
	defer pinned.Close()
	blocking.name = ", pinned slice"
	return pinned.Access(func(host []byte) error { return b.both(blocking, host, pageable) })
}

// both times the two directions between host and a buffer, and checks what comes back. C uses the start of pageable.
func (b *bench) both(f form, host, pageable []byte) error {
	x, err := sycl.Alloc[byte](b.dev, len(host))
	if err != nil {
		return err
	}
	defer x.Close()
	want := make([]byte, len(host))
	_, _ = rand.NewChaCha8([32]byte{}).Read(want) // it never fails
	copy(host, want)
	row := func(direction string, ours func(*sycl.Buffer[byte], []byte) error, theirs *cgo.Func) error {
		return b.row(fmt.Sprintf("%s %s%s", direction, sizeName(len(host)), f.name), func() error { return ours(x, host) }, func(calls int) error {
			return clpeer.Status(theirs.Call(uintptr(unsafe.Pointer(&pageable[0])), uintptr(len(host)), uintptr(calls)))
		})
	}
	if err := errors.Join(row("write", f.write, &b.c.write), row("read", f.read, &b.c.read)); err != nil {
		return err
	}
	clear(host)
	if err := f.read(x, host); err != nil || bytes.Equal(host, want) {
		return err
	}
	return fmt.Errorf("%d bytes%s came back changed", len(host), f.name)
}

func sizeName(size int) string {
	switch {
	case size%(1<<20) == 0:
		return fmt.Sprint(size>>20, " MiB")
	case size%(1<<10) == 0:
		return fmt.Sprint(size>>10, " KiB")
	}
	return fmt.Sprint(size, " B")
}
