package sycljit

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gosycl/gosycl/include"
	"github.com/gosycl/gosycl/internal/srctext"
	"github.com/gosycl/gosycl/sycljit/internal/native"
)

// Source is a C++ translation unit. Its text and each header may have up to 64 MiB.
type Source struct {
	// Name is the file name that diagnostics give. The default is "kernel.cpp". It is never opened.
	Name string
	Text string
	// Headers are files that #include finds ahead of any on disk, by relative path.
	Headers map[string]string
	// Dir is a folder on disk that #include "..." searches, as it would the folder of a source file. Without
	// it, only the folders in Flags and the compiler's own are searched.
	Dir string
	// Flags are clang's, one word each, such as "-DN=4", "-I/opt/kernels", "-std=c++20" or "-ffast-math".
	Flags []string
	// Instances are the instances of kernel templates to compile, such as "scale<float, 4>". Each becomes a
	// kernel of exactly that name.
	Instances []string
}

// The compiler sees the files in memory under these folders, which are on no disk.
const (
	memoryRoot    = "/<gosycl>/"
	sourceDir     = memoryRoot + "source/"
	libraryDir    = memoryRoot + "include/"
	sourcePath    = sourceDir + "<source>.cpp"
	instancesPath = libraryDir + "<instances>"
)

// fixedFlags come first, so that a user's flag that lacks its value cannot take one of them.
var fixedFlags = []string{
	"-fsycl-device-code-split=off",
	"-fno-sycl-dead-args-optimization",
	// The library's own linking leaves calls for DPC++'s runtime to resolve, and needs files that its package lacks.
	"-fno-sycl-device-lib=all",
	"-Wno-error=deprecated",    // 2025.3 warns of the flag above
	"-fno-discard-value-names", // for the names of parameters
	"-I" + strings.TrimSuffix(sourceDir, "/"),
	"-isystem", strings.TrimSuffix(libraryDir, "/"),
	"-include", libraryDir + "gosycl/detail/libc.hpp",
}

var ownHeaders = sync.OnceValue(func() (files []native.File) {
	// Reading what is embedded cannot fail.
	_ = fs.WalkDir(include.FS, ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := include.FS.ReadFile(path); err == nil {
			files = append(files, native.File{Path: libraryDir + path, Text: string(text)})
		}
		return nil
	})
	return files
})

func (s Source) name() string { return cmp.Or(s.Name, "kernel.cpp") }

func (s Source) request() (native.Request, error) {
	q := native.Request{Headers: slices.Clone(ownHeaders()), Flags: slices.Clone(fixedFlags)}
	if s.Dir != "" {
		q.Flags = append(q.Flags, "-iquote", s.Dir)
	}
	for i, flag := range s.Flags {
		// 2025.2 and 2025.3 take these levels for clang-cl's /O2 and the like, unless they go straight to the front end.
		if slices.Contains([]string{"-O1", "-O2", "-O3", "-Os"}, flag) && (i == 0 || !strings.HasPrefix(s.Flags[i-1], "-X")) {
			q.Flags = append(q.Flags, "-Xclang")
		}
		q.Flags = append(q.Flags, flag)
	}
	for _, word := range q.Flags {
		if strings.Contains(word, "\x00") {
			return q, fmt.Errorf("%q holds a NUL byte", word)
		}
	}
	headers, err := srctext.Headers(s.Headers)
	if err != nil {
		return q, err
	}
	for _, h := range headers {
		q.Headers = append(q.Headers, native.File{Path: sourceDir + h.Name, Text: h.Text})
	}
	text, err := srctext.Clean(s.name(), s.Text)
	if err != nil {
		return q, err
	}
	if len(s.Instances) != 0 {
		instances, err := registrations(s.Instances)
		if err != nil {
			return q, err
		}
		q.Headers = append(q.Headers, native.File{Path: instancesPath, Text: instances})
		// The first line break may only end a line that a backslash continues.
		text += "\n\n#include \"" + instancesPath + "\"\n"
	}
	q.Source = native.File{Path: sourcePath, Text: text}
	return q, nil
}

// instanceName has no braces, quotes, comments or line breaks, with which a name could leave its place in the source.
var instanceName = regexp.MustCompile(`^(?:[\pL\pN_:<>,.()*&+\- ]|\[\d*\]|'[\pL\pN]')+$`)

// registrations returns the source that instantiates kernel templates, and has the compiler report their symbols.
func registrations(instances []string) (string, error) {
	var text strings.Builder
	for _, name := range instances {
		if !instanceName.MatchString(name) {
			return "", fmt.Errorf("%q is not the name of a kernel", name)
		}
		fmt.Fprintf(&text, "[[__sycl_detail__::__registered_kernels__({\"%s\", %[1]s})]];\n", name)
	}
	return text.String(), nil
}
