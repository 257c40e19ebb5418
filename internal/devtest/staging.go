package devtest

import (
	"testing"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// SmallStaging takes every path of a transfer within a few hundred kilobytes.
var SmallStaging = core.Staging{
	Bounce: 256, Pipeline: 8 << 10, Chunk: 16 << 10, Piece: 3000, Ring: 64 << 10, Budget: 128 << 10, Workers: 3,
}

// Staged makes an unused rig treat its device as a GPU with memory of its own, with SmallStaging.
func (r Rig) Staged() Rig {
	(*own.Ref[core.Device])(r.Device).Peek().Context.Stage(SmallStaging)
	return r
}

// EachStaged is [Each] with rigs that are Staged.
func EachStaged(t *testing.T, f func(Rig)) { Each(t, func(r Rig) { f(r.Staged()) }) }
