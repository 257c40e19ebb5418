package devtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/zetest"
)

// OnLevelZero runs the package's conformance suite, the tests that reach [Each], on the Level Zero test
// driver under the validation layer: once as a driver of version 1.3, and once as one with in-order lists.
// It runs them with -short, and none of them may be parallel. A package needs one line:
//
//	func TestOnLevelZero(t *testing.T) { devtest.OnLevelZero(t) }
func OnLevelZero(t *testing.T) {
	zetest.Suite(t, func() []string {
		tests := Must(ConformanceTests("."))(t) // `go test` runs in the package's folder
		require.NotEmpty(t, tests, "no test calls Each")
		return tests
	}, map[string]zetest.Options{
		"early": {Env: OnlyLevelZero}, "later": {Later: true, Env: OnlyLevelZero},
	})
}

// OnlyLevelZero is the environment that hides the OpenCL devices from a child process.
var OnlyLevelZero = []string{"ONEAPI_DEVICE_SELECTOR=level_zero:*"}

// ConformanceTests returns the names of the tests in a folder that call [Each], or a function that does.
func ConformanceTests(dir string) ([]string, error) {
	files, err := fs.Glob(os.DirFS(dir), "*_test.go")
	if err != nil {
		return nil, err
	}
	users := map[string][]string{}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok {
				for node := range ast.Preorder(f) {
					if used, ok := node.(*ast.Ident); ok {
						users[used.Name] = append(users[used.Name], f.Name.Name)
					}
				}
			}
		}
	}
	reached := []string{"Each", "EachStaged"}
	for i := 0; i < len(reached); i++ {
		for _, user := range users[reached[i]] {
			if !slices.Contains(reached, user) {
				reached = append(reached, user)
			}
		}
	}
	return slices.DeleteFunc(reached, func(name string) bool { return !strings.HasPrefix(name, "Test") }), nil
}
