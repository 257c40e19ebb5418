package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/internal/selector"
	"github.com/gosycl/gosycl/sycl"
)

func devicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "devices [selector]",
		Short: "List the devices, best first",
		Long: "List the devices, best first: sycl.Open takes the first. An ID selects its device and no other.\n" +
			"The selector has the grammar of ONEAPI_DEVICE_SELECTOR, which filters the devices too. With no device, the command fails.",
		Example: "  gosycl devices\n  gosycl devices --json 'level_zero:*'",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text := cmp.Or(args...)
			if _, err := selector.Parse(text); err != nil {
				return usageError{err}
			}
			devices, err := sycl.Devices(text)
			if err != nil {
				return err
			}
			return printResult(cmd, devices, printDevices)
		},
	}
	cmd.Flags().Bool("json", false, "print every property, as JSON")
	return cmd
}

func printDevices(out io.Writer, devices []sycl.DeviceInfo) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "ID\tTYPE\tNAME\tPLATFORM\tUNITS\tMEMORY\tFEATURES")
	for _, d := range devices {
		var features []string
		note := func(name string, has bool) {
			if has {
				features = append(features, name)
			}
		}
		note("SPIR-V", d.SPIRV)
		note("USM", d.HostMemory || d.SharedMemory)
		note("fp64", d.Float64)
		note("fp16", d.Float16)
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n", d.ID, d.Type, d.Name, d.Platform, d.ComputeUnits,
			humanize.IBytes(uint64(d.GlobalMemory)), strings.Join(features, " "))
	}
	return w.Flush()
}
