package outside

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycljit"
)

const module = "github.com/gosycl/gosycl"

func TestMain(m *testing.M) { testenv.Main(m) }

func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOSYCL_CACHE_DIR="+t.TempDir())
	out, err := cmd.Output()
	require.NoError(t, err, "%s%s", out, &stderr)
	return string(out)
}

// buildOutside builds a program in a module of its own. That starts from this module's requirements, so that it
// needs no network.
func buildOutside(t *testing.T, source []byte) (dir, program string) {
	goTool, root, dir := testenv.Tool(t, "go"), Must(filepath.Abs("../.."))(t), t.TempDir()
	for _, file := range []string{"go.mod", "go.sum"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), Must(os.ReadFile(filepath.Join(root, file)))(t), 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), source, 0o600))
	output(t, dir, goTool, "mod", "edit", "-module=example.com/service", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	program = filepath.Join(dir, "service.exe")
	output(t, dir, goTool, "build", "-buildvcs=false", "-o", program)
	return dir, program
}

func TestTheREADMEsProgram(t *testing.T) {
	Find(t, "pocl")
	source := regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindSubmatch(Must(os.ReadFile("../../README.md"))(t))
	require.NotNil(t, source)
	dir, program := buildOutside(t, source[1])
	require.Equal(t, "[2 4 6]\n", output(t, dir, program))
}

func TestFixedNames(t *testing.T) {
	dir, service := buildOutside(t, Must(os.ReadFile("testdata/main.go"))(t))
	require.Equal(t, "[17 23 39 53]\n[17 23 39 53]\n", output(t, dir, service))
	const want = "saxpy [2 4 6]\ntags in order: true\ngraph [12 24 36] true\nclosed: true\n"
	Each(t, func(r Rig) { require.Equal(r, want, output(r.T, dir, service, r.Info.ID, "OpenCL C")) })
	t.Run("C++", func(t *testing.T) {
		if _, err := sycljit.Find(); err != nil {
			testenv.Missing(t, "sycl-jit", err)
		}
		require.Equal(t, want, output(t, dir, service, Find(t, "intel-cpu").ID, "C++"))
	})
}

func TestImportsStayLean(t *testing.T) {
	goTool := testenv.Tool(t, "go")
	for pkg, allowed := range map[string][]string{
		"gemm":    {"github.com/klauspost/cpuid/v2", "golang.org/x/sys"},
		"metrics": {"github.com/ebitengine/purego", "github.com/ianlancetaylor/demangle", "github.com/klauspost/cpuid/v2", "golang.org/x/sync", "golang.org/x/sys"},
		"sycl":    {"github.com/ebitengine/purego", "github.com/ianlancetaylor/demangle", "golang.org/x/sync", "golang.org/x/sys"},
	} {
		list := output(t, ".", goTool, "list", "-deps", "-f", "{{.ImportPath}} {{with .Module}}{{.Path}}{{end}}", module+"/"+pkg)
		require.Contains(t, list, module+"/"+pkg+" "+module)
		for line := range strings.Lines(list) {
			path, from, _ := strings.Cut(strings.TrimSpace(line), " ")
			require.Contains(t, append(allowed, module, ""), from, "%s imports %s", pkg, path)
			require.NotRegexp(t, `^(testing|net/http|runtime/cgo)$|gosycl/.*/(bindgen|testenv|\w+test)$`, path, "imported by %s", pkg)
		}
	}
}
