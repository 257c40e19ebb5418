//go:build cgo && linux && amd64

package layout_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

// fact is a C expression and the value that the binding has for it.
type fact struct {
	c     string
	value any // an integer
	// Other versions of the headers drop macros of provisional extensions.
	macro bool
}

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOpenCL(t *testing.T) { compare(t, oclSource, oclFacts) }

func TestLevelZero(t *testing.T) { compare(t, zeSource, zeFacts) }

func compare(t *testing.T, includes string, facts []fact) {
	compiler, probe := testenv.Tool(t, "cc"), filepath.Join(t.TempDir(), "probe")
	compile := func(body string) error {
		cmd := exec.Command(compiler, "-I../../internal/bindgen", "-o", probe, "-xc", "-")
		cmd.Stdin = strings.NewReader(includes + "#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n" + body + "}\n")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	if err := compile(""); err != nil {
		testenv.Missing(t, "headers", err)
	}

	var body strings.Builder
	for _, f := range facts {
		statement := fmt.Sprintf("printf((%s) < 0 ? \"%%lld\\n\" : \"%%llu\\n\", (long long)(%[1]s));\n", f.c)
		if f.macro {
			statement = fmt.Sprintf("#ifdef %s\n%s#else\nputs(\"absent\");\n#endif\n", f.c, statement)
		}
		body.WriteString(statement)
	}
	require.NoError(t, compile(body.String()))
	out, err := exec.Command(probe).Output()
	require.NoError(t, err)
	values := strings.Fields(string(out))
	require.Len(t, values, len(facts))
	for i, f := range facts {
		if values[i] != "absent" {
			assert.Equal(t, values[i], fmt.Sprint(f.value), f.c)
		}
	}
	assert.Less(t, strings.Count(string(out), "absent"), len(facts)/10, "macros that the headers lack")
}
