package ocloc

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/gosycl/gosycl/spirv"
)

const (
	archiveMagic = "!<arch>\n"
	// sectionSPIRV is the type of the section in both of Intel's formats, the older one and zebin.
	sectionSPIRV = 0xff000009
)

// IsNative reports whether data starts like a native binary, for one device or for several.
func IsNative(data []byte) bool {
	return bytes.HasPrefix(data, []byte(elf.ELFMAG)) || bytes.HasPrefix(data, []byte(archiveMagic))
}

// EmbeddedSPIRV returns the module that a native binary was compiled from, in which [spirv.Parse] finds
// the names and signatures of the binary's kernels. It is pure Go and needs no compiler.
//
// A binary for several devices may have a module for each. The first is returned, and it is an error if the
// others' kernels differ from its own.
func EmbeddedSPIRV(binary []byte) ([]byte, error) {
	module, err := embedded(binary)
	if err != nil {
		return nil, fmt.Errorf("reading an Intel GPU binary: %w", err)
	}
	return bytes.Clone(module), nil
}

func embedded(binary []byte) ([]byte, error) {
	images, err := split(binary)
	if err != nil {
		return nil, err
	}
	var module []byte
	var want *spirv.Module
	for _, image := range images {
		data, err := spirvSection(image)
		if err != nil {
			return nil, err
		}
		if data == nil {
			continue
		}
		got, err := spirv.Parse(data)
		switch {
		case err != nil:
			return nil, err
		case want == nil:
			module, want = data, got
		case !reflect.DeepEqual(got.Kernels, want.Kernels):
			return nil, errors.New("its kernels differ from one device to another; compile for each device apart")
		}
	}
	if module == nil {
		return nil, errors.New("it embeds no SPIR-V to take the kernels' signatures from")
	}
	return module, nil
}

// split returns the ELF file of each device and, in an archive made from SPIR-V, the one with their module.
func split(binary []byte) (images [][]byte, err error) {
	rest, isArchive := bytes.CutPrefix(binary, []byte(archiveMagic))
	if !isArchive {
		return [][]byte{binary}, nil
	}
	const header, sizeStart, sizeEnd = 60, 48, 58
	for len(rest) > 0 {
		size := -1
		if len(rest) >= header {
			if size, err = strconv.Atoi(strings.TrimSpace(string(rest[sizeStart:sizeEnd]))); err != nil {
				size = -1
			}
		}
		if size < 0 || size > len(rest)-header {
			return nil, errors.New("the archive is truncated or damaged")
		}
		if !bytes.HasPrefix(rest, []byte("pad_")) {
			images = append(images, rest[header:header+size])
		}
		rest = rest[min(header+size+size%2, len(rest)):]
	}
	return images, nil
}

// spirvSection returns nil if the image has none.
func spirvSection(image []byte) (module []byte, err error) {
	f, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return nil, fmt.Errorf("it is truncated, damaged or something else: %w", err)
	}
	for _, s := range f.Sections {
		if s.Type == elf.SHT_NOBITS {
			continue
		}
		if size := uint64(len(image)); s.Offset > size || s.FileSize > size-s.Offset {
			return nil, errors.New("it is truncated")
		}
		if s.Type == sectionSPIRV {
			module = image[s.Offset : s.Offset+s.FileSize]
		}
	}
	return module, nil
}
