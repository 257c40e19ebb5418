package pattern

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosycl/gosycl/graph/plan"
)

func TestYardsticksOnTwoBranches(t *testing.T) {
	var p Program
	x := p.op(1)
	left, right := p.op(1, p.op(100, x)), p.op(1, p.op(100, x))
	p.op(1, left, right)
	// In order, the large buffers are live one after the other. As dataflow, they can be live together.
	if exact, bound := Yardsticks(p.InOrder(), 4); exact != 4*103 || bound != 4*102 {
		t.Errorf("in order: exact size %d, bound %d", exact, bound)
	}
	if exact, bound := Yardsticks(p.Dataflow(), 4); exact != 4*203 || bound != 4*203 {
		t.Errorf("dataflow: exact size %d, bound %d", exact, bound)
	}
}

func TestBoundIsTheHeaviestOfAllSubsets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var p Program
		p.op(1)
		for i := 1; i < 10; i++ {
			p.op(1+r.IntN(50), r.IntN(i), max(0, i-1-r.IntN(2)))
		}
		earlier := earlier(p.Dataflow())
		var want int64
		for set := range 1 << len(p.Sizes) {
			in := func(b int) bool { return set>>b&1 == 1 }
			sum, live := int64(0), true
			for b, size := range p.Sizes {
				if in(b) {
					sum, live = sum+size, live && !slices.ContainsFunc(earlier[b], in)
				}
			}
			if live {
				want = max(want, sum)
			}
		}
		if _, got := Yardsticks(p.Dataflow(), 1); got != want {
			t.Fatalf("bound %d, want %d, for %v", got, want, p)
		}
	}
}

func TestPlansMeetTheTargets(t *testing.T) {
	for _, f := range Families() {
		program := f.New(1)
		for _, g := range []plan.Graph{program.InOrder(), program.Dataflow()} {
			p, err := plan.New(g, plan.Limits{Alignment: 128})
			if err != nil {
				t.Fatal(err)
			}
			exact, bound := Yardsticks(g, 128)
			if p.Bytes < bound || p.Bytes > bound+bound/10 || p.Bytes > exact || (f.Mixed && p.Bytes > exact/2) {
				t.Errorf("%s: planned %d, exact size %d, bound %d", f.Name, p.Bytes, exact, bound)
			}
		}
	}
}
