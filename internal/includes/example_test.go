package includes_test

import (
	"fmt"

	"github.com/gosycl/gosycl/internal/includes"
)

func ExampleTrack() {
	for _, source := range []string{`#include "config.h"`, "#include CONFIG"} {
		files, err := includes.Track(includes.Input{Source: source}, func(string) error {
			return nil // the driver builds here
		})
		fmt.Println(err, files.Unchanged(), files.Err())
	}
	// Output:
	// <nil> true <nil>
	// <nil> false the files that the build depends on are unknown: the source has an #include whose name comes from a macro
}
