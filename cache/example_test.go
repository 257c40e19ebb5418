package cache_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gosycl/gosycl/cache"
)

type module struct{ references atomic.Int64 }

func (m *module) Retain() { m.references.Add(1) }

func (m *module) Release() error {
	if m.references.Add(-1) == 0 {
		fmt.Println("freed")
	}
	return nil
}

func ExampleMemory() {
	modules := cache.NewMemory[string, *module](cache.MemoryConfig{})
	defer modules.Close()
	for range 2 {
		m, err := modules.Get(context.Background(), "saxpy", func(context.Context) (cache.Built[*module], error) {
			fmt.Println("built")
			m := new(module)
			m.Retain()
			return cache.Built[*module]{Value: m, Bytes: 4096}, nil
		})
		if err != nil {
			panic(err)
		}
		fmt.Println("used")
		_ = m.Release()
	}
	// Output:
	// built
	// used
	// used
	// freed
}

func ExampleDisk() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	disk := cache.NewDisk(cache.DiskConfig{Dir: dir})
	header := filepath.Join(dir, "config.h")
	key := cache.NewKey("example/1").Text(`#include "config.h"`).List([]string{"-I", dir})

	for _, text := range []string{"#define N 1", "#define N 1", "#define N 2"} {
		_ = os.WriteFile(header, []byte(text), 0o600)
		entry, hit := disk.Load(key)
		if !hit {
			watch := cache.StartWatch()
			binary, _ := os.ReadFile(header) // the build
			entry = cache.Entry{Parts: [][]byte{binary}, Files: watch.Files([]string{header}, nil)}
			disk.Store(key, entry)
		}
		fmt.Printf("%s, hit: %t\n", entry.Parts[0], hit)
	}
	// Output:
	// #define N 1, hit: false
	// #define N 1, hit: true
	// #define N 2, hit: false
}
