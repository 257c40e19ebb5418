package sycltest

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gosycl/gosycl/internal/own"
)

// NoLeaks fails t if an object that is made from now on is still open when t ends. Call it first, so that it
// runs after the test's other cleanups.
//
// It sees the whole process. For parallel tests, or tests that share a service which makes objects as it needs
// them, use [Main].
func NoLeaks(t testing.TB) {
	t.Helper()
	stop := own.Watch()
	t.Cleanup(func() {
		t.Helper()
		if open := stop(); len(open) > 0 {
			t.Error(report(open))
		}
	})
}

// Main calls run, which is usually the Run of a [testing.M], and returns an exit code for TestMain: that of run,
// or 1 if run succeeded but left an object open.
func Main(run func() int) int {
	stop := own.Watch()
	code := run()
	if open := stop(); code == 0 && len(open) > 0 {
		fmt.Fprintln(os.Stderr, report(open))
		return 1
	}
	return code
}

// report has one entry for all the objects of one place, since a leak in a loop makes thousands.
func report(open []own.Origin) string {
	var places []string
	counts := map[string]int{}
	for _, origin := range open {
		place := origin.Kind + ", made by" + callers(origin.Stack)
		if counts[place]++; counts[place] == 1 {
			places = append(places, place)
		}
	}
	var b strings.Builder
	b.WriteString("gosycl objects were not closed:")
	for _, place := range places {
		fmt.Fprintf(&b, "\n%d × %s", counts[place], place)
	}
	return b.String()
}

func callers(stack []uintptr) string {
	var b strings.Builder
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if !strings.Contains(f.Function, "gosycl/internal/own.") && f.Function != "testing.tRunner" && f.Function != "runtime.goexit" {
			fmt.Fprintf(&b, "\n\t%s\n\t\t%s:%d", f.Function, f.File, f.Line)
		}
	}
	return b.String()
}
