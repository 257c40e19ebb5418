// Filter blurs a PNG or JPEG on a device, checks the result against the CPU, and writes it as NAME-blurred.png.
// Without an image it draws one.
//
//	go run ./examples/filter [-device selector] [-dir folder] [image]
//
// All its use of gosycl is in device.go, and the kernel is blur.cl.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/sycl"
)

func main() {
	selector := flag.String("device", "", "a `selector` such as opencl:cpu; by default the best device")
	dir := flag.String("dir", ".", "the `folder` to write to")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: filter [-device selector] [-dir folder] [image]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *selector, flag.Arg(0), *dir); err != nil {
		fmt.Fprintln(os.Stderr, "filter:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, report io.Writer, selector, input, dir string) (err error) {
	var in picture
	name := "rings"
	if input == "" {
		in = rings(960, 540)
	} else {
		name = strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
		if in, err = load(input); err != nil {
			return err
		}
	}
	output := filepath.Join(dir, name+"-blurred.png")
	if sameFile(input, output) {
		return fmt.Errorf("%s is a link to the input, which would be lost", output)
	}

	dev, err := sycl.Open(selector)
	if err != nil {
		return err
	}
	defer dev.Close()
	out, err := blurOnDevice(ctx, dev, blurSource, in)
	if err != nil {
		return err
	}
	if !slices.Equal(out.pixels, blurOnHost(in).pixels) {
		return errors.New("the device's result differs from the CPU's")
	}

	if err := errors.Join(os.MkdirAll(dir, 0o777), out.save(output)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(report, "Blurred %d×%d pixels on %s (%s). The result equals the CPU's, and is in %s\n",
		in.width, in.height, dev.Info().ID, dev.Info().Name, output)
	return err
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
