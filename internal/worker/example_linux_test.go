package worker_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/gosycl/gosycl/internal/worker"
)

var shout = worker.Register("shout", func(text string) (string, error) { return strings.ToUpper(text), nil })

func Example() {
	pool := shout.NewPool(worker.Limits{})
	defer pool.Close()
	fmt.Println(pool.Do(context.Background(), "in another process"))
	// Output: IN ANOTHER PROCESS <nil>
}
