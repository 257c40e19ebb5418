//go:build !linux

package worker

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/gosycl/gosycl/cgo"
)

// No worker ever starts here, so only spawn is reached.

func spawn(*exec.Cmd) (*os.File, error) {
	return nil, fmt.Errorf("compilers are %w on %s", cgo.ErrUnavailable, runtime.GOOS)
}

func (*Job[Q, R]) serve(func(Q) (R, error)) {}
func awaitExit(int)                         {}
func resident(int) int64                    { return 0 }
