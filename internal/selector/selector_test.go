package selector_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/selector"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var machine = []selector.Device{
	{"level_zero", "gpu", []int{0}},
	{"level_zero", "gpu", []int{0, 0}},
	{"level_zero", "gpu", []int{0, 1}},
	{"level_zero", "gpu", []int{0, 1, 0}},
	{"level_zero", "gpu", []int{1}},
	{"opencl", "cpu", []int{0}},
	{"opencl", "cpu", []int{0, 0}},
	{"opencl", "gpu", []int{1}},
}

func TestSelection(t *testing.T) {
	for _, c := range []struct{ environment, program, want string }{
		{"", "", "level_zero:0 level_zero:1 opencl:0 opencl:1"},
		{"", "opencl:cpu", "opencl:0"},
		{"", " OpenCL : GPU ; ", "opencl:1"},
		{"", "*:gpu", "level_zero:0 level_zero:1 opencl:1"},
		{"", "level_zero:1;opencl:0,1", "level_zero:1 opencl:0 opencl:1"},
		{"", "*:*.*", "level_zero:0.0 level_zero:0.1 opencl:0.0"},
		{"", "level_zero:0,0.1", "level_zero:0 level_zero:0.1"},
		{"", "level_zero:*.*.*", "level_zero:0.1.0"},
		{"", "!level_zero:*", "opencl:0 opencl:1"},
		{"", "!*:cpu;opencl:*", "opencl:1"},
		{"", "*:*.*;!level_zero:0.0;!opencl:0", "level_zero:0.1"},
		{"", "cuda:*;opencl:7", ""},
		{"opencl:*", "*:gpu", "opencl:1"},
		{"opencl:1", "opencl:0", ""},
		{"*:*.*", "*:gpu", "level_zero:0.0 level_zero:0.1"},
		{"level_zero:0", "*:gpu.1", "level_zero:0.1"},
		{"level_zero:0.1", "", "level_zero:0.1"},
	} {
		environment, err := selector.Parse(c.environment)
		require.NoError(t, err)
		program, err := selector.Parse(c.program)
		require.NoError(t, err)
		var got []string
		for _, d := range machine {
			if selector.Both(environment, program, d) {
				got = append(got, d.String())
			}
		}
		assert.Equal(t, c.want, strings.Join(got, " "), "%q with %q", c.environment, c.program)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"gpu":            "want backend:device",
		"vulkan:0":       `unknown back end "vulkan"`,
		"opencl:":        `unknown device ""`,
		"opencl:cpu,tpu": `unknown device "tpu"`,
		"opencl:-1":      `unknown device "-1"`,
		"opencl:0.gpu":   `unknown device "0.gpu"`,
		"opencl:cpu:0":   `unknown device "cpu:0"`,
		"*:0.0.0.0":      "more than 3 levels",
	} {
		_, err := selector.Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAdmits(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "*:gpu": true, "opencl:3": true, "!opencl:cpu": true, "level_zero:*": false, "!opencl:*": false,
	} {
		s, err := selector.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, s.Admits("opencl"), text)
	}
}
