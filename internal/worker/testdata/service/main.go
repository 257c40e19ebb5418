// Command service runs a job for each line of its input, and prints the worker's id or the error.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/internal/worker/testdata/service/importer"
	"github.com/gosycl/gosycl/internal/worker/testdata/service/job"
)

func main() {
	importer.Note("main")
	pool := job.Pid.NewPool(worker.Limits{})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if lines.Text() == "child" {
			child := exec.Command("sleep", "600")
			if err := child.Start(); err != nil {
				panic(err)
			}
			fmt.Println(child.Process.Pid)
		} else if pid, err := pool.Do(context.Background(), lines.Text()); err != nil {
			fmt.Printf("%q\n", err)
		} else {
			fmt.Println(pid)
		}
	}
}
