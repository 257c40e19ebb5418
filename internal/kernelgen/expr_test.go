package kernelgen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var names = []string{"x", "min"}

func TestExpressionsBecomeCode(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffx*2.5\r\n":          "a0 * 2.5f",
		"min(min, 1e3F) - -i":      "min ( a1 , 1e3f ) - - i",
		"x<=0xEFu?M_PI_F:.5e-1":    "a0 <= 0xEFu ? M_PI_F : .5e-1f",
		"0.1 * (double)x + 0.5f":   "0.1 * ( double ) a0 + 0.5f",
		"convert_uchar_sat(0x1p4)": "convert_uchar_sat ( 0x1p4f )",
	} {
		e, err := Parse(text, names, false)
		require.NoError(t, err)
		assert.Equal(t, want, strings.TrimSpace(e.code))
	}
}

func TestAnythingButOneExpressionIsRefused(t *testing.T) {
	// Each mistake is at the "@", which is no part of the text.
	for _, marked := range []string{
		"@", "x +@", "(x@", "x@)", "x@) + (x", "x@; x", "x@, x", "x @= 1", "x +@= 1", "x@++", "@--x", "x @// c", "x @/* c */", "x\n@#define a",
		"(@{x;})", "x@[0]", "@*x", "@&x", "(int@*)x", "x@.y", `@"x"`, "@'x'", "x@\\\n", "x ?@?= 1", "x <@% 1", "x ? 1@", "x @x", "x @é", "x@\x00",
		"@y", "@1.2.3", "@1e", "@2x", "@get_global_id(0)", "@printf(x)", "@_Pragma(x)", "@__builtin_trap()", "sin(@)", "@sin", "@__LINE__",
		strings.Repeat("(", maxDepth+1) + "@x",
	} {
		_, err := Parse(strings.Replace(marked, "@", "", 1), names, false)
		var mistake *ExprError
		if assert.ErrorAs(t, err, &mistake, marked) {
			assert.Equal(t, strings.Index(marked, "@"), mistake.Offset, "%s: %v", marked, err)
		}
	}
}

func TestAnErrorShowsThePlace(t *testing.T) {
	_, err := Parse("x +\ty", names, false)
	assert.EqualError(t, err, `expression, column 5: "y" is not among the operands ["x" "min"]`+"\n\tx + y\n\t    ^")
}

func TestNamesAndLengthAreChecked(t *testing.T) {
	for _, bad := range [][]string{{""}, {"a b"}, {"1a"}, {"a\n"}, {"int"}, {"a", "a"}} {
		_, err := Parse("1", bad, false)
		assert.ErrorContains(t, err, "name", bad)
	}
	_, err := Parse(strings.Repeat("1+", maxExprBytes/2)+"1", nil, false)
	assert.ErrorContains(t, err, "the limit is 4096")
}
