package core

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSizeClassesWasteLittle(t *testing.T) {
	for size := 1; size < 1<<40; size += size/97 + 1 {
		class := sizeClass(size)
		require.GreaterOrEqual(t, class, size)
		require.Less(t, class-size, max(smallestBlock, size/8+1), "size %d", size)
		require.Equal(t, class, sizeClass(class), "size %d", size)
	}
	require.Equal(t, 16<<20, sizeClass(16<<20))
}
