// Command gosycl lists devices, checks the set-up, compiles kernels and looks after the program cache.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:          "gosycl",
		Short:        "The SYCL runtime for Go: devices, compilers and caches",
		SilenceUsage: true,
	}
	return root
}
