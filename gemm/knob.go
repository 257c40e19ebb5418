package gemm

import (
	"os"
	"strconv"
	"strings"
)

var knobs = func() map[string]int {
	m := map[string]int{}
	for _, f := range strings.Split(os.Getenv("KNOBS"), ",") {
		k, v, _ := strings.Cut(f, "=")
		if n, err := strconv.Atoi(v); err == nil {
			m[k] = n
		}
	}
	return m
}()

func knob(name string, value int) int {
	if len(knobs) > 0 {
		if v, ok := knobs[name]; ok {
			return v
		}
	}
	return value
}
