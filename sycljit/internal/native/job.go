package native

import (
	"slices"
	"strings"

	"github.com/gosycl/gosycl/internal/worker"
)

// Job compiles one source.
var Job = worker.Register("sycl-jit", handle)

// File is a file that the compiler finds in memory.
type File struct{ Path, Text string }

// Request is a source to compile.
type Request struct {
	// Library is the path of libsycl-jit. A worker keeps the first that it is given.
	Library string
	Source  File
	Headers []File
	Flags   []string
}

// Reply is what the compiler made of a source.
type Reply struct {
	Failed      bool
	Log         string
	DriverFlags string
	Images      []Image
	// Dependencies is a rule for make, and Integration is the C++ header that describes the kernels to the host.
	Dependencies, Integration string
	// Verbose is what the compiler prints for -v.
	Verbose string
}

// Image is a module with the sets of properties that DPC++'s runtime would read. Numbers are left empty.
type Image struct {
	SPIRV      []byte
	Symbols    []string
	Properties map[string]map[string][]byte
}

// The state of a worker, whose jobs come one at a time.
var (
	loaded       *library
	verboseFlags []string
	verbose      string
)

func handle(q Request) (reply Reply, err error) {
	if loaded == nil {
		if loaded, err = open(q.Library); err != nil {
			return Reply{}, err
		}
	}
	var integration string
	dependencies, err := captureFile(func(dependencies string) (err error) {
		integration, err = captureFile(func(integration string) (err error) {
			outputs := []string{"-MD", "-MF", dependencies, "-Xclang", "-sys-header-deps", "-Xclang", "-fsycl-int-header=" + integration}
			reply, err = loaded.compile(q.Source, q.Headers, append(outputs, q.Flags...))
			return err
		})
		return err
	})
	if err != nil || reply.Failed {
		return reply, err
	}
	reply.Dependencies, reply.Integration = dependencies, integration
	reply.Verbose, err = verboseOutput(q)
	return reply, err
}

// verboseOutput runs the compiler with -v on a source that stops it at once. The real compile cannot serve: its
// standard error has to reach the parent, in case it crashes.
func verboseOutput(q Request) (string, error) {
	flags := slices.DeleteFunc(slices.Clone(q.Flags), func(flag string) bool { return len(flag) > 2 && strings.HasPrefix(flag, "-D") })
	if verbose != "" && slices.Equal(flags, verboseFlags) {
		return verbose, nil
	}
	text, err := captureStderr(func() error {
		_, err := loaded.compile(File{Path: q.Source.Path, Text: "#error"}, q.Headers, append([]string{"-v"}, q.Flags...))
		return err
	})
	verbose, verboseFlags = text, flags
	return text, err
}
