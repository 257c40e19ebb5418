package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/gemm/device"
	"github.com/gosycl/gosycl/sycl"
)

func tuneCommand() *cobra.Command {
	var options device.TuneOptions
	cmd := &cobra.Command{
		Use:   "tune [selector]",
		Short: "Find and store the fastest GEMM kernels for a device",
		Long: "Check and time candidate GEMM kernels on a device, which should be idle, and store the best.\n" +
			"Programs that use package gemm/device find the result by themselves. It takes a few minutes.",
		Example: "  gosycl tune\n  gosycl tune level_zero:1 --quick",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dev, err := sycl.Open(strings.Join(args, ""))
			if err != nil {
				return err
			}
			defer dev.Close()
			info, progress := dev.Info(), cmd.ErrOrStderr()
			fmt.Fprintf(progress, "Tuning %s (%s), driver %s\n", info.ID, info.Name, info.DriverVersion)
			options.Progress = func(c device.Candidate) {
				result := fmt.Sprintf("up to %.0f GFLOP/s", c.GFLOPS)
				if c.Err != nil {
					result = "dropped: " + c.Err.Error()
				}
				fmt.Fprintf(progress, "[%2d/%d] %s: %s\n", c.Number, c.Total, c.Tile, result)
			}
			tuning, err := device.Tune(cmd.Context(), dev, options)
			if err != nil {
				return err
			}
			return printResult(cmd, tuning, func(w io.Writer, t device.Tuning) error {
				_, err := fmt.Fprintf(w, "Stored in %s:\n  %s\n", t.File, strings.Join(t.Tiles, "\n  "))
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&options.Quick, "quick", false, "measure only the default tiles")
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}
