package includes

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/testenv"
)

type files = map[string]string

func write(t *testing.T, tree files) {
	t.Helper()
	for path, text := range tree {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func enter(t *testing.T, tree files) {
	t.Chdir(t.TempDir())
	for _, name := range append(pathVariables[:], flagVariable) {
		t.Setenv(name, "")
	}
	write(t, tree)
}

// track takes flags as a driver's options, several to a string.
func track(t *testing.T, in Input) *cache.Files {
	t.Helper()
	in.Flags = must(splitOptions(strings.Join(in.Flags, " ")))
	found, err := Track(in, func(string) error { return nil })
	require.NoError(t, err)
	return found
}

// requireDepends checks that writing path, and nothing before it, makes found stale.
func requireDepends(t *testing.T, found *cache.Files, path string) {
	t.Helper()
	require.NoError(t, found.Err())
	write(t, files{"unrelated.h": path})
	require.True(t, found.Unchanged())
	write(t, files{path: "// changed"})
	require.False(t, found.Unchanged(), path)
}

func TestNothingIncluded(t *testing.T) {
	enter(t, nil)
	require.Nil(t, track(t, Input{Source: "kernel void k() {}", Flags: []string{
		"-DN=4 -D M", `-DS="a b"`, "-U", "X", "-Iinc", "-cl-std=CL2.0", "-cl-fast-relaxed-math", "-w", "-Werror", "-g", "-O2", "-x clc++",
	}}))
}

func TestFlagSpellings(t *testing.T) {
	for _, flags := range []string{
		"-Iinc", "-I inc", "-I|inc/", `-I "inc"`, `-I"./inc"`, "-isystem inc", "-isysteminc", "-iquote inc", "-idirafter inc",
		"--include-directory=inc", "--include-directory inc", "-include inc/a.h", "-includeinc/a.h", "--include=inc/a.h",
		"-imacros inc/a.h", `-DX=/* -DY=\ -include inc/a.h`, "-DHAS=__has_include(<inc/a.h>)",
	} {
		t.Run(flags, func(t *testing.T) {
			enter(t, files{"inc/a.h": ""})
			requireDepends(t, track(t, Input{Source: `#include "a.h"`, Flags: strings.Split(flags, "|")}), "inc/a.h")
		})
	}
	for variable, value := range map[string]string{"CPATH": "inc", "POCL_EXTRA_BUILD_FLAGS": "-Iinc"} {
		t.Run(variable, func(t *testing.T) {
			enter(t, files{"inc/a.h": ""})
			t.Setenv(variable, value)
			require.Contains(t, Environment(), value)
			requireDepends(t, track(t, Input{Source: `#include "a.h"`}), "inc/a.h")
		})
	}
}

func TestEveryPlaceCounts(t *testing.T) {
	in := Input{
		Source:  "#include <a.h>\n#include \"lib/memory.h\"\n#if __has_include(<maybe.h>)\n#endif",
		Headers: files{"lib/memory.h": `#include "sibling.h"`},
		Flags:   []string{"-I first", `-I "é second"`},
	}
	tree := files{
		"é second/a.h":        `#include "sub/b.h"`,
		"é second/sub/b.h":    "#include \"c.h\"\n#include \"../a.h\"\n#include \"../sub/b.h\"",
		"é second/sub/c.h":    "",
		"first/lib/sibling.h": "",
	}
	for _, path := range []string{
		"é second/a.h", "é second/sub/c.h", "first/a.h", "a.h", "first/maybe.h", "first/lib/sibling.h", "sibling.h", "lib/memory.h",
	} {
		t.Run(path, func(t *testing.T) {
			enter(t, tree)
			requireDepends(t, track(t, in), path)
		})
	}
}

func TestParentOfALink(t *testing.T) {
	testenv.NativeOnly(t)
	enter(t, files{"real/inc/a.h": `#include "../b.h"`, "real/b.h": `#include "c.h"`, "real/c.h": ""})
	require.NoError(t, os.Symlink("real/inc", "link"))
	requireDepends(t, track(t, Input{Source: "#include <a.h>", Flags: []string{"-Ilink"}}), "real/c.h")
}

func TestUnknown(t *testing.T) {
	enter(t, files{"computed.h": "#include NAME", "time.h": "__TIME__"})
	inputs := []Input{{Headers: files{"a.h": "__DATE__"}}}
	for _, source := range []string{
		"#include NAME", `#include "computed.h"`, `#include "time.h"`, "__TIMESTAMP__", "__DA\\\nTE__", `#include "a.h`,
		"#if __has_include(NAME)", "#define HAS __has_include", `#define HAS __has_include("a.h")`,
		"#pragma mark /*\n*/", "#warning see /*\n#include \"a.h\"\n/* */", `asm(".incbin \"a.bin\"");`, `#include "` + os.DevNull + `"`,
	} {
		inputs = append(inputs, Input{Source: source})
	}
	for _, flag := range []string{
		"@options", "-include-pch a.pch", "-Xclang -foo", "-Wp,-Iinc", "--sysroot=x", "-isysroot x", "-I", "-I-", "-I=inc", "-I'a'",
		`-Ia\ b`, "-fmodules", "-gcc-toolchain x", "-DWHEN=__TIME__", "a.cl", "-iprefix x", "-isystem-after x",
	} {
		inputs = append(inputs, Input{Flags: []string{flag}})
	}
	for _, in := range inputs {
		require.ErrorIs(t, track(t, in).Err(), cache.ErrUnknown, "%+v", in)
	}
	t.Setenv(flagVariable, `-DX="a -Iinc"`)
	require.ErrorIs(t, track(t, Input{}).Err(), cache.ErrUnknown)
}

func TestStamp(t *testing.T) {
	enter(t, files{"my headers/a.h": `#include "b.h"`, "my headers/b.h": "1"})
	stamp := func(source string) (got string) {
		_, err := Track(Input{Source: source, Flags: []string{"-Imy headers"}}, func(stamp string) error { got = stamp; return nil })
		require.NoError(t, err)
		return got
	}
	require.Empty(t, stamp(""))
	require.NotEqual(t, stamp("#include NAME"), stamp("#include NAME"))
	before := stamp("#include <a.h>")
	require.Equal(t, before, stamp("#include <a.h>"))
	write(t, files{"my headers/b.h": "2"})
	require.NotEqual(t, before, stamp("#include <a.h>"))
}

func TestSystemFolders(t *testing.T) {
	testenv.NativeOnly(t)
	enter(t, nil)
	root := t.TempDir()
	_, system, err := TrackReported(Input{Flags: []string{"-I" + root + "/mine", "-I" + root + "/shared/mine"}}, func() (*Report, error) {
		return &Report{Dirs: []string{root + "/mine", root + "/shared/mine", root + "/shared", root + "/compiler/include", "relative"}}, nil
	})
	require.NoError(t, err)
	require.Equal(t, []string{root + "/compiler/"}, slices.Compact(system))
}

func TestBuild(t *testing.T) {
	enter(t, files{"a.h": ""})
	failure := errors.New("syntax")
	for _, source := range []string{"", `#include "a.h"`, "#include NAME"} {
		_, err := Track(Input{Source: source}, func(string) error { return failure })
		require.Equal(t, failure, err)
	}
	found, err := Track(Input{Source: `#include "a.h"`}, func(string) error { write(t, files{"a.h": "1"}); return nil })
	require.NoError(t, err)
	require.ErrorContains(t, found.Err(), "a.h changed during the build")
}

// trackCompiler has a real preprocessor report what it reads.
func trackCompiler(t *testing.T, in Input, compiler ...string) *cache.Files {
	t.Helper()
	found, _, err := TrackReported(in, func() (*Report, error) {
		cmd := exec.CommandContext(t.Context(), compiler[0], slices.Concat(compiler[1:], in.Flags, []string{"-M", "-xc++", "-"})...)
		cmd.Stdin = strings.NewReader(in.Source)
		rule, err := cmd.Output()
		read := slices.DeleteFunc(strings.Fields(string(rule)), func(s string) bool { return s == `\` || s == "-" || strings.HasSuffix(s, ":") })
		return &Report{Files: read, Dirs: []string{"builtin"}}, err
	})
	require.NoError(t, err)
	return found
}

func TestReported(t *testing.T) {
	compiler := testenv.Tool(t, "c++")
	in := Input{
		Source: "#include <cstddef>\n#include <a.h>\n#define NAME <sub/computed.h>\n#include NAME",
		Flags:  []string{"-Ifirst", "-I", "second", "-std=c++17"},
	}
	tree := files{
		"second/a.h": "#include <own.h>\n#if __has_include(<maybe.h>)\n#endif", "second/sub/computed.h": "", "builtin/own.h": "",
	}
	for _, path := range []string{"second/a.h", "first/a.h", "first/cstddef", "builtin/maybe.h", "first/sub/computed.h"} {
		t.Run(path, func(t *testing.T) {
			enter(t, tree)
			requireDepends(t, trackCompiler(t, in, compiler, "-isystem", "builtin"), path)
		})
	}
	enter(t, files{"a.h": "auto built = __DATE__;"})
	require.ErrorContains(t, trackCompiler(t, Input{Source: `#include "a.h"`}, compiler).Err(), "a.h uses __DATE__")
}
