//go:build cgo

package native

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

// The C compiler checks each Go size and offset against the header.
func TestLayouts(t *testing.T) {
	capital := regexp.MustCompile(`\p{Lu}`)
	snake := func(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "_$0")) }
	var c strings.Builder
	c.WriteString("#include \"sycl_jit_abi.h\"\n")
	assert := func(expression string, want uintptr) {
		fmt.Fprintf(&c, "_Static_assert(%s == %d, %[1]q);\n", expression, want)
	}
	var checkFields func(typ reflect.Type, cType string)
	checkFields = func(typ reflect.Type, cType string) {
		assert("sizeof("+cType+")", typ.Size())
		for field := range typ.Fields() {
			member := "__typeof__(((" + cType + " *)0)->" + snake(field.Name) + ")"
			assert("offsetof("+cType+", "+snake(field.Name)+")", field.Offset)
			assert("sizeof("+member+")", field.Type.Size())
			if field.Type.Kind() == reflect.Struct {
				checkFields(field.Type, member)
			}
		}
	}
	for _, value := range []any{file{}, property{}, propertySet{}, image{}, result{}} {
		typ := reflect.TypeOf(value)
		checkFields(typ, "struct sycl_jit_"+snake(typ.Name()))
	}
	assert("SYCL_JIT_SPIRV", formatSPIRV)

	source := filepath.Join(t.TempDir(), "layouts.c")
	require.NoError(t, os.WriteFile(source, []byte(c.String()), 0o644))
	testenv.SharedLibrary(t, "layouts.so", source, includeFlag)
}
