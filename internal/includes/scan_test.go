package includes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// spellings all name a.h and nothing else.
var spellings = map[string]string{
	"quotes":                 `#include "a.h"`,
	"angles":                 `#include<a.h>`,
	"next":                   `#include_next <a.h>`,
	"import":                 `#import "a.h"`,
	"spaces":                 " \t\f# \v include \"a.h\" // b.h",
	"no-break space":         "\u00a0#\u00a0include \"a.h\"",
	"BOM":                    "\ufeff#include \"a.h\"",
	"CRLF":                   "// x\r\n#inc\\\r\nlude \"a.h\"\r\n",
	"CR":                     "// x\r#include \"a.h\"\r",
	"splices":                "#\\\ninc\\ \t\nlude \"a\\\n.h\"",
	"comments":               "/* x\n */ # /**/ include /*\n*/ \"a.h\"",
	"comment with a splice":  "/* *\\\n/\n#include \"a.h\"\n/* */",
	"digraph":                `%:include "a.h"`,
	"trigraph":               "??=inc??/\nlude \"a.h\"",
	"trigraphs turned off":   "// what??/\n#include \"a.h\"",
	"comment in a string":    "constant char s[] = \"\\\"/*\";\n#include \"a.h\"\n/* */",
	"quote in a character":   "constant char c = '\"', s[] = \"/*\";\n#include \"a.h\"\n/* */",
	"comment in a comment":   "// /*\n#include \"a.h\"\n/* */",
	"skipped apostrophe":     "#if 0\ndon't /*\n#endif\n#include \"a.h\"\n/* */",
	"raw string":             "#if 0\nR\"x(\n/*)x\"\n#endif\n#include \"a.h\"\n/* */",
	"not a raw string":       "#if 0\nR\"(\"\n#endif\n#include \"a.h\"",
	"digit separator":        "#if 0\n1'0 + \"'/*\"\n#endif\n#include \"a.h\"\n/* */",
	"error with comment":     "#if 0\n#error no /* x */\n#endif\n#include \"a.h\"",
	"has_include":            "#if defined(__has_include) && __has_include ( <a.h> )\n#endif",
	"has_include's fallback": "#ifndef __has_include\n#define __has_include(x) 0\n#endif\n#if __has_include(\"a.h\")\n#endif",
	"mentions":               "#include \"a.h\"\n// #include B __DATE__\n/*\n#include C\n*/\n#define S(include) #include \"__TIME__\" MY__DATE__",
}

func TestScan(t *testing.T) {
	for name, text := range spellings {
		found, err := scan(text)
		require.NoError(t, err, name)
		require.Len(t, found, 1, name)
		require.Equal(t, "a.h", found[0].name, name)
	}
	found, err := scan("#include <x//é y.h>\n#include \"x\\\"")
	require.NoError(t, err)
	require.Equal(t, []reference{{name: "x//é y.h"}, {name: `x\`, quoted: true}}, found)
}

func TestScanEndsOnAnyText(t *testing.T) {
	pieces := strings.Split(`#|include|error|"|'|<|>|/*|*/|//|\|??/|R"|(|)|1|__has_include|%:| |`+"\n|\r|\xff|\x00", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		// Whatever came before, these lines close it.
		if found, err := scan(text + "\n\n\n/**/\n#include \"z.h\""); err == nil {
			require.Contains(t, found, reference{name: "z.h", quoted: true})
		}
	})
}
