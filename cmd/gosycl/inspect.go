package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
)

// maxProgramSize leaves room for native code for many devices beside the largest module.
const maxProgramSize = 4 * spirv.MaxSize

// inspection is the output of `gosycl inspect --json`. Its version changes when a field is removed or changes its meaning.
type inspection struct {
	Version      int                 `json:"version"`
	Format       string              `json:"format"`
	SPIRVVersion string              `json:"spirv_version"`
	Kernels      []inspectedKernel   `json:"kernels"`
	Constants    []inspectedConstant `json:"constants"`
}

type inspectedKernel struct {
	Name      string              `json:"name"`
	Symbol    string              `json:"symbol"`
	Arguments []inspectedArgument `json:"arguments"`
}

type inspectedArgument struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Kind     string `json:"kind"`
	Size     int    `json:"size,omitzero"`
	ReadOnly bool   `json:"read_only,omitzero"`
}

type inspectedConstant struct {
	ID   uint32 `json:"id"`
	Type string `json:"type"`
}

func inspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "List the kernels and arguments of a SPIR-V module or a native binary",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := readFileUpTo(args[0], maxProgramSize)
			if err != nil {
				return err
			}
			module, err := parseProgram(data)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			report := inspectModule(module, ocloc.IsNative(data))
			if !asJSON {
				return report.print(cmd.OutOrStdout())
			}
			out := json.NewEncoder(cmd.OutOrStdout())
			out.SetEscapeHTML(false)
			return out.Encode(report)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// parseProgram reads what `gosycl compile` writes.
func parseProgram(data []byte) (module *spirv.Module, err error) {
	if ocloc.IsNative(data) {
		if data, err = ocloc.EmbeddedSPIRV(data); err != nil {
			return nil, err
		}
	}
	return spirv.Parse(data)
}

func readFileUpTo(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || info.Size() <= limit {
		data, err := io.ReadAll(io.LimitReader(f, limit+1)) // a pipe has no size
		if int64(len(data)) <= limit {
			return data, err
		}
	}
	return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
}

func inspectModule(module *spirv.Module, native bool) inspection {
	report := inspection{Version: 1, Format: "spirv", SPIRVVersion: module.Version.String(), Constants: []inspectedConstant{}}
	if native {
		report.Format = "native"
	}
	for _, k := range module.Kernels {
		kernel := inspectedKernel{Name: k.Name, Symbol: k.Symbol, Arguments: []inspectedArgument{}}
		for _, p := range k.Params {
			argument := inspectedArgument{Name: p.Name, Type: p.Type, Kind: p.Kind.String(), ReadOnly: p.ReadOnly}
			if p.Kind == abi.Value {
				argument.Size = p.Size
			}
			kernel.Arguments = append(kernel.Arguments, argument)
		}
		report.Kernels = append(report.Kernels, kernel)
	}
	for _, c := range module.Constants {
		report.Constants = append(report.Constants, inspectedConstant{ID: c.ID, Type: c.Scalar.String()})
	}
	return report
}

func (r inspection) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if r.Format == "native" {
		fmt.Fprint(table, "Intel GPU binary, from ")
	}
	fmt.Fprintln(table, "SPIR-V", r.SPIRVVersion)
	for _, k := range r.Kernels {
		fmt.Fprintf(table, "\nkernel %s\n", printable(k.Name))
		for i, a := range k.Arguments {
			kind := a.Kind
			if a.Size > 0 {
				kind += fmt.Sprintf(", size %d", a.Size)
			}
			if a.ReadOnly {
				kind += ", read-only"
			}
			fmt.Fprintf(table, "  %d\t%s\t%s\t%s\n", i, printable(a.Name), printable(a.Type), kind)
		}
	}
	if len(r.Constants) > 0 {
		fmt.Fprintln(table, "\nspecialisation constants")
	}
	for _, c := range r.Constants {
		fmt.Fprintf(table, "  %d\t%s\n", c.ID, c.Type)
	}
	return table.Flush()
}

// printable escapes the control characters in a name from a file, which would steer the terminal.
func printable(name string) string {
	quoted := fmt.Sprintf("%q", name)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}
