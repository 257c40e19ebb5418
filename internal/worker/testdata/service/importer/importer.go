// Package importer stands for a user's package that imports gosycl. Its path sorts before the job's.
package importer

import (
	"fmt"
	"os"

	_ "github.com/gosycl/gosycl/internal/worker/testdata/service/job"
)

func init() { Note("init") }

// Note records, in the file that NOTES names, that some code has run.
func Note(what string) {
	f, err := os.OpenFile(os.Getenv("NOTES"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	defer f.Close()
	fmt.Fprintln(f, what)
}
