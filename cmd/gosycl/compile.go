package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/srctext"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
	"github.com/gosycl/gosycl/sycljit"
)

// compilation is one run of `gosycl compile`.
type compilation struct {
	input, output             string
	devices, instances, flags []string
	diagnostics               io.Writer
}

func compileCommand() *cobra.Command {
	var c compilation
	cmd := &cobra.Command{
		Use:   "compile FILE [-- COMPILER FLAGS]",
		Short: "Compile SYCL C++, OpenCL C or SPIR-V ahead of time",
		Long: "Compile a .cpp or .cl file to SPIR-V or, with --device, any of them or a .spv file to one binary for Intel GPUs.\n" +
			"No GPU is needed, and a program that embeds the output needs no compiler.",
		Example: "  gosycl compile -DTILE=16 -I include kernels.cpp -- -ffast-math\n" +
			"  gosycl compile --device dg2,pvc -o kernels.bin kernels.cl",
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash == 1 || dash < 0 && len(args) == 1 {
				return nil
			}
			return errors.New("give one file to compile, and any flags for the compiler after --")
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("device") && len(c.devices) == 0 {
				return errors.New("--device names no device")
			}
			c.input, c.flags, c.diagnostics = args[0], append(c.flags, args[1:]...), cmd.ErrOrStderr()
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "the `file` to write (default: the input with .spv, or with .bin for --device)")
	flags.StringSliceVar(&c.devices, "device", nil, "Intel GPUs to make native code for, as a `list` such as dg2,pvc")
	flags.StringArrayVar(&c.instances, "instance", nil, "a `kernel` to make from a C++ template, such as 'scale<float, 4>'")
	// These share one list, since their order matters.
	for _, f := range [][3]string{
		{"define", "D", "define a macro, as `name[=value]`"},
		{"undefine", "U", "undefine the macro of this `name`"},
		{"include-dir", "I", "search a `folder` for headers"},
	} {
		flags.FuncP(f[0], f[1], f[2], func(value string) error {
			if value == "" {
				return errors.New("it is empty")
			}
			c.flags = append(c.flags, "-"+f[1]+value)
			return nil
		})
	}
	return cmd
}

func (c *compilation) run(ctx context.Context) error {
	extension := ".spv"
	if len(c.devices) > 0 {
		extension = ".bin"
	}
	c.output = cmp.Or(c.output, strings.TrimSuffix(c.input, filepath.Ext(c.input))+extension)
	for i, device := range c.devices {
		c.devices[i] = strings.TrimSpace(device)
	}
	compile, limit, err := c.language()
	if err != nil {
		return err
	}
	data, err := readFileUpTo(c.input, limit)
	if err != nil {
		return err
	}
	if in, out := statOrNil(c.input), statOrNil(c.output); os.SameFile(in, out) {
		return fmt.Errorf("the output %s is the input; name another with -o", c.output)
	}

	defer ocloc.Default().Unload()
	code, err := compile(ctx, data)
	if rejected, ok := errors.AsType[*buildlog.Error](err); ok && rejected.Log != "" {
		fmt.Fprint(c.diagnostics, rejected.Log)
		if rejected.Err != nil {
			return fmt.Errorf("%s does not compile: %w", c.input, rejected.Err)
		}
		return fmt.Errorf("%s does not compile", c.input)
	}
	if err == nil {
		_, err = parseProgram(code) // as a service will
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.input, err)
	}
	return writeOutput(c.output, code)
}

// language returns what compiles the input, and the most bytes that the input may have.
func (c *compilation) language() (compile func(context.Context, []byte) ([]byte, error), limit int64, err error) {
	extension := strings.ToLower(filepath.Ext(c.input))
	switch {
	case extension == ".cpp" || extension == ".cc" || extension == ".cxx":
		return c.fromCPP, srctext.MaxSize, nil
	case extension != ".cl" && extension != ".spv":
		err = errors.New("the name must end in .cpp, .cl or .spv")
	case len(c.instances) > 0:
		err = errors.New("--instance is for C++")
	case extension == ".cl":
		return c.fromOpenCLC, srctext.MaxSize, nil
	case len(c.devices) == 0:
		err = errors.New("it is SPIR-V already; give --device to make native code")
	case slices.ContainsFunc(c.flags, regexp.MustCompile(`^-[DUI]`).MatchString):
		err = errors.New("-D, -U and -I cannot change SPIR-V")
	default:
		return c.fromSPIRV, spirv.MaxSize, nil
	}
	return nil, 0, fmt.Errorf("%s: %w", c.input, err)
}

func (c *compilation) fromCPP(ctx context.Context, text []byte) ([]byte, error) {
	compiler := sycljit.New(sycljit.Limits{})
	defer compiler.Close()
	program, err := compiler.Compile(ctx, sycljit.Source{
		Name: c.input, Dir: filepath.Dir(c.input), Text: string(text), Flags: c.flags, Instances: c.instances,
	})
	if err != nil {
		return nil, err
	}
	fmt.Fprint(c.diagnostics, program.Log)
	driverFlags := strings.Fields(program.DriverFlags)
	if len(c.devices) > 0 {
		return c.code(ocloc.Default().NativeFromSPIRV(ctx, program.SPIRV, ocloc.Target{Devices: c.devices, Flags: driverFlags}))
	}
	if len(driverFlags) > 0 {
		fmt.Fprintf(c.diagnostics, "%s: warning: SPIR-V does not keep the driver's flags %s; give them when it is built\n", c.input, strings.Join(driverFlags, " "))
	}
	return program.SPIRV, nil
}

func (c *compilation) fromOpenCLC(ctx context.Context, text []byte) (code []byte, err error) {
	source := ocloc.Source{Name: c.input, Text: string(text), Flags: c.flags}
	if len(c.devices) > 0 {
		code, err = c.code(ocloc.Default().Native(ctx, source, ocloc.Target{Devices: c.devices}))
	} else {
		code, err = c.code(ocloc.Default().SPIRV(ctx, source, ""))
	}
	if err != nil {
		return nil, err
	}
	module, err := parseProgram(code)
	if err != nil {
		return nil, err
	}
	// ocloc leaves these for the driver to refuse, on the machine that runs the service.
	if undefined := slices.DeleteFunc(module.Imports, builtInFunction.MatchString); len(undefined) > 0 {
		return nil, fmt.Errorf("undefined function: %s", strings.Join(undefined, ", "))
	}
	return code, nil
}

// builtInFunction matches the symbols of OpenCL C's own functions, most of which are overloaded and so mangled.
var builtInFunction = regexp.MustCompile(`^(_Z|__|llvm\.|intel_|printf$)`)

func (c *compilation) fromSPIRV(ctx context.Context, module []byte) ([]byte, error) {
	return c.code(ocloc.Default().NativeFromSPIRV(ctx, module, ocloc.Target{Devices: c.devices, Flags: c.flags}))
}

// code prints a result's warnings and returns its code.
func (c *compilation) code(result *ocloc.Result, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	fmt.Fprint(c.diagnostics, result.Log)
	return result.Code, nil
}

func statOrNil(path string) os.FileInfo {
	info, _ := os.Stat(path)
	return info
}

// writeOutput replaces a file in one step. It writes through a link, and into a pipe or a device such as /dev/stdout.
func writeOutput(path string, code []byte) error {
	write := maybe.WriteFile
	if info := statOrNil(path); info != nil && !info.Mode().IsRegular() {
		write = os.WriteFile
	} else if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, err := os.Readlink(path); err == nil {
		write = os.WriteFile // the link's target does not exist yet, so nothing can be lost
	}
	if err := write(path, code, 0o666); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
