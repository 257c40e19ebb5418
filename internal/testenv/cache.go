package testenv

import (
	"log"
	"os"
	"testing"
)

const (
	cacheVariable = "GOSYCL_CACHE_DIR"
	// privateVariable tells a test's child process that cacheVariable is not the user's.
	privateVariable = "GOSYCL_TEST_CACHE"
)

// privateCache keeps the process and its children out of the user's cache.
func privateCache() (remove func()) {
	if os.Getenv(privateVariable) != "" && os.Getenv(cacheVariable) != "" {
		return func() {}
	}
	dir, err := os.MkdirTemp("", "gosycl-test-cache-")
	if err != nil || os.Setenv(cacheVariable, dir) != nil || os.Setenv(privateVariable, "1") != nil {
		log.Fatal("the tests cannot have a cache of their own: ", err)
	}
	return func() { os.RemoveAll(dir) }
}

// FreshCache gives the devices that t opens from now on an empty disk cache, and returns its folder.
func FreshCache(t testing.TB) string {
	dir := t.TempDir()
	t.Setenv(cacheVariable, dir)
	return dir
}
