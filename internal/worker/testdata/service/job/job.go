// Package job stands for a compiler's package.
package job

import (
	"os"
	"time"

	"github.com/gosycl/gosycl/internal/worker"
)

// Pid answers with the worker's id. Given the name of a file, it creates that and hangs.
var Pid = worker.Register("pid", func(file string) (int, error) {
	if file != "" {
		_ = os.WriteFile(file, nil, 0o600)
		time.Sleep(time.Hour)
	}
	return os.Getpid(), nil
})
