// Command gosycl lists devices, checks the set-up, compiles kernels, looks after the program cache and
// times the GEMM. It exits with 1 if a command fails, with 2 if it was called wrongly, and with 130 if
// it was interrupted.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// version is set by the linker in a release archive. Otherwise it is the module's.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends a command that is stuck in a driver
	os.Exit(runCommand(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func runCommand(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	onStart(root, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "gosycl:", err)
	if started && !errors.As(err, new(usageError)) {
		return exitFailure
	}
	fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

// usageError is a mistake in the command line that only the command itself can see.
type usageError struct{ error }

// onStart has f called when any command begins its work. Cobra's errors before that are about the command line.
func onStart(cmd *cobra.Command, f func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			f()
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		onStart(child, f)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gosycl",
		Short: "The SYCL runtime for Go: devices, compilers and caches",
		Long: "The SYCL runtime for Go: devices, compilers and caches.\n\n" +
			"It exits with 1 if a command fails, with 2 if it was called wrongly, and with 130 if it was interrupted.",
		Example: "  gosycl devices                    # what kernels can run on\n" +
			"  gosycl doctor                     # what is missing, and how to get it\n" +
			"  gosycl compile saxpy.cpp          # to SPIR-V, ahead of time\n" +
			"  source <(gosycl completion bash)  # or zsh, fish, powershell",
		Version:       "(unknown)",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = fmt.Sprintf("%s, built with %s", cmp.Or(version, build.Main.Version), build.GoVersion)
	}
	root.AddCommand(devicesCommand(), doctorCommand(), compileCommand(), inspectCommand(), cacheCommand(), tuneCommand(), benchCommand())
	return root
}

// printResult prints a value as JSON if the command's --json is set, and has text print it otherwise.
func printResult[T any](cmd *cobra.Command, value T, text func(io.Writer, T) error) error {
	if cmd.Flag("json").Value.String() != "true" {
		return text(cmd.OutOrStdout(), value)
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
