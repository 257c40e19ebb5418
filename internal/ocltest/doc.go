// Package ocltest puts a layer between the real OpenCL loader and the real drivers, for tests. The layer fails
// calls on request, counts them, and counts the objects that the process holds.
//
// The loader reads its layers once, so a test that uses one runs in a process of its own:
//
//	func TestBuildRecovers(t *testing.T) {
//		if !testenv.IsChild(t) {
//			testenv.InChild(t, ocltest.Env(t)...)
//			return
//		}
//		layer := ocltest.Attach(t)
//		layer.Fail("clBuildProgram", ocltest.OutOfResources, 1)
//		...
//		require.Equal(t, 2, layer.Calls("clBuildProgram"))
//		require.Zero(t, layer.Live())
//	}
//
// testdata/functions.h lists the functions that it knows.
package ocltest
