package plan_test

import (
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/graph/plan"
)

func ExampleNew() {
	// Four kernels in a row, each reading what the one before wrote.
	p, err := plan.New(plan.Graph{
		Nodes: 4,
		Edges: []plan.Edge{{From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 3}},
		Allocations: []plan.Allocation{
			{Size: 4096, Uses: []int{0, 1}},
			{Size: 1000, Uses: []int{1, 2}},
			{Size: 2048, Uses: []int{2, 3}},
		},
	}, plan.Limits{Alignment: 128, MaxArena: 1 << 30})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%d bytes in arenas %v\n%+v\n", p.Bytes, p.Arenas, p.Places)
	// Output:
	// 5120 bytes in arenas [5120]
	// [{Arena:0 Offset:0} {Arena:0 Offset:4096} {Arena:0 Offset:0}]
}

func ExampleError() {
	names := []string{"fill", "free", "saxpy"}
	_, err := plan.New(plan.Graph{
		Nodes:       len(names),
		Edges:       []plan.Edge{{From: 0, To: 1}, {From: 1, To: 2}},
		Allocations: []plan.Allocation{{Size: 64, Uses: []int{0, 2}, Free: plan.At(1)}},
	}, plan.Limits{})
	if e, ok := errors.AsType[*plan.Error](err); ok && e.Node != plan.None {
		fmt.Printf("%s: %v\n", names[e.Node], e.Err)
	}
	// Output: saxpy: use is not ordered before the free
}
