package native

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const includeFlag = "-I../../../include"

// The real library keeps memory of its own with each compile, which would hide a leak of ours.
func TestAResultIsCopiedAndFreed(t *testing.T) {
	l, err := open(testenv.SharedLibrary(t, "libsycl-jit.so", "testdata/library.c", includeFlag))
	require.NoError(t, err)
	defer l.Close()
	var unbalanced cgo.Func
	require.NoError(t, l.Bind(cgo.Symbol{Name: "countedFree", Func: &l.free}, cgo.Symbol{Name: "unbalanced", Func: &unbalanced}))

	reply, err := l.compile(File{"path", "source"}, []File{{"a", "b"}, {"set", "property"}}, []string{"-a", "-b"})
	require.NoError(t, err)
	require.Equal(t, Reply{Log: "path", DriverFlags: "-b", Images: []Image{{
		SPIRV: []byte("source"), Symbols: []string{"symbol"}, Properties: map[string]map[string][]byte{"set": {"property": []byte("ab")}},
	}}}, reply)
	n, err := unbalanced.Call()
	require.NoError(t, err)
	require.Zero(t, int32(n))
}
