package devtest

import (
	"go/ast"
	"go/parser"
	"go/token"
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
	zetest.Suite(t, func() []string { return conformanceTests(t) }, map[string]zetest.Options{
		"early": {Env: OnlyLevelZero}, "later": {Later: true, Env: OnlyLevelZero},
	})
}

// OnlyLevelZero is the environment that hides the OpenCL devices from a child process.
var OnlyLevelZero = []string{"ONEAPI_DEVICE_SELECTOR=level_zero:*"}

// conformanceTests reads the test files in the working directory, which `go test` makes the package's.
func conformanceTests(t *testing.T) (tests []string) {
	files, err := filepath.Glob("*_test.go")
	require.NoError(t, err)
	users := map[string][]string{}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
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
	reached := []string{"Each"}
	for i := 0; i < len(reached); i++ {
		for _, user := range users[reached[i]] {
			if !slices.Contains(reached, user) {
				reached = append(reached, user)
			}
		}
	}
	tests = slices.DeleteFunc(reached, func(name string) bool { return !strings.HasPrefix(name, "Test") })
	require.NotEmpty(t, tests, "no test in the working directory calls Each")
	return tests
}
