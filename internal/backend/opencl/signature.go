package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ocl"
)

// builtin is a scalar or vector type of OpenCL C.
type builtin struct {
	name   string
	scalar abi.Scalar
	lanes  int
}

var builtins = func() (all []builtin) {
	for _, s := range []builtin{
		{"char", abi.Scalar{Size: 1}, 1}, {"uchar", abi.Scalar{Size: 1}, 1},
		{"short", abi.Scalar{Size: 2}, 1}, {"ushort", abi.Scalar{Size: 2}, 1},
		{"int", abi.Scalar{Size: 4}, 1}, {"uint", abi.Scalar{Size: 4}, 1},
		{"long", abi.Scalar{Size: 8}, 1}, {"ulong", abi.Scalar{Size: 8}, 1},
		{"half", abi.Scalar{Float: true, Size: 2}, 1},
		{"float", abi.Scalar{Float: true, Size: 4}, 1},
		{"double", abi.Scalar{Float: true, Size: 8}, 1},
	} {
		all = append(all, s)
		for _, lanes := range []int{2, 3, 4, 8, 16} {
			all = append(all, builtin{s.name + strconv.Itoa(lanes), s.scalar, lanes})
		}
	}
	return all
}()

func (b builtin) describe(p *abi.Param) {
	p.Scalar, p.Lanes = b.scalar, b.lanes
	if p.Kind == abi.Value {
		p.Size = b.scalar.Size * b.lanes
		if b.lanes == 3 {
			p.Size += b.scalar.Size
		}
	}
}

func (*clContext) Describe(built backend.Program, d *backend.Description) error {
	p := built.(*program)
	kernels, err := p.signatures(d.Kernels)
	if errors.Is(err, ocl.ErrKernelArgInfoNotAvailable) {
		kernels, err = p.signaturesFromSource(d.Kernels)
	}
	d.Kernels, d.Stateful = append(d.Kernels, kernels...), d.Stateful || p.stateful()
	p.units = nil
	return conditions.Name(err)
}

// stateful errs on the side of true. OpenCL C has had variables since 2.0, which only a flag selects. Intel's CPU
// driver counts constants among them, and a driver that does not claim to support them may not count them at all.
func (p *program) stateful() bool {
	modern := func(flag string) bool {
		version, ok := strings.CutPrefix(flag, "-cl-std=")
		return ok && !strings.HasPrefix(strings.ToUpper(version), "CL1.")
	}
	if !slices.ContainsFunc(p.units, func(unit backend.Source) bool { return slices.ContainsFunc(unit.Flags, modern) }) {
		return false
	}
	size, err := ocl.Info[int](ocl.For(p.api.GetProgramBuildInfo, p.id), p.handle, ocl.ProgramBuildGlobalVariableTotalSize)
	limit, _ := ocl.Info[int](p.api.GetDeviceInfo, p.id, ocl.DeviceMaxGlobalVariableSize)
	return err != nil || limit == 0 || size > 0
}

func (p *program) signatures(known []abi.Kernel) ([]abi.Kernel, error) {
	if n, err := ocl.Info[int](p.api.GetProgramInfo, p.handle, ocl.ProgramNumKernels); err == nil && n == 0 {
		return nil, nil // NVIDIA's driver 580 crashes when it is asked for no names
	}
	names, err := ocl.InfoString(p.api.GetProgramInfo, p.handle, ocl.ProgramKernelNames)
	if err != nil && !errors.Is(err, ocl.ErrInvalidProgramExecutable) { // which is how Intel's CPU driver says "none"
		return nil, err
	}
	var kernels []abi.Kernel
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ';' }) {
		if slices.ContainsFunc(known, func(k abi.Kernel) bool { return k.Symbol == name }) {
			continue
		}
		params, err := p.params(name)
		if err != nil {
			return nil, fmt.Errorf("read the parameters of %s: %w", name, err)
		}
		kernels = append(kernels, abi.Kernel{Name: name, Symbol: name, Params: params})
	}
	if err := p.measure(kernels); err != nil {
		return nil, fmt.Errorf("measure the types of parameters: %w", err)
	}
	return kernels, nil
}

// signaturesFromSource is for Intel's CPU driver 2025, which tells no parameters once a linked object has been a binary.
func (p *program) signaturesFromSource(known []abi.Kernel) ([]abi.Kernel, error) {
	units := slices.Clone(p.units)
	for i := range units {
		if units[i].Object = nil; units[i].Language == backend.SPIRV {
			units[i].Flags = append(slices.Clip(units[i].Flags), argInfoFlag)
		}
	}
	twin, err := p.link(units)
	if err != nil {
		return nil, err
	}
	defer twin.drop()
	return twin.signatures(known)
}

func (p *program) params(name string) ([]abi.Param, error) {
	k, err := p.newKernel(name)
	if err != nil {
		return nil, err
	}
	defer func() { own.Log(k.Close()) }()
	n, err := ocl.Info[uint32](p.api.GetKernelInfo, k.handle, ocl.KernelNumArgs)
	if err != nil {
		return nil, err
	}
	params := make([]abi.Param, n)
	for i := range n {
		if params[i], err = k.param(i); err != nil {
			return nil, err
		}
	}
	return params, nil
}

func (k *kernel) param(index uint32) (abi.Param, error) {
	query := ocl.For(k.api.GetKernelArgInfo, index)
	name, err1 := ocl.InfoString(query, k.handle, ocl.KernelArgName)
	typeName, err2 := ocl.InfoString(query, k.handle, ocl.KernelArgTypeName)
	space, err3 := ocl.Info[ocl.KernelArgAddressQualifier](query, k.handle, ocl.InfoKernelArgAddressQualifier)
	access, err4 := ocl.Info[ocl.KernelArgAccessQualifier](query, k.handle, ocl.InfoKernelArgAccessQualifier)
	qualifiers, err5 := ocl.Info[ocl.KernelArgTypeQualifier](query, k.handle, ocl.InfoKernelArgTypeQualifier)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return abi.Param{}, err
	}
	p := abi.Param{Name: name, Type: typeName}
	switch {
	case access != ocl.KernelArgAccessNone || typeName == "sampler_t" || typeName == "queue_t":
		return p, nil // only images and pipes have an access qualifier
	case space == ocl.KernelArgAddressPrivate:
		p.Kind = abi.Value
	case space == ocl.KernelArgAddressLocal:
		p.Kind = abi.Local
	default:
		p.Kind = abi.Global
		p.ReadOnly = space == ocl.KernelArgAddressConstant || qualifiers&ocl.KernelArgTypeConst != 0
	}
	bare := strings.TrimSpace(strings.TrimSuffix(typeName, "*"))
	if i := slices.IndexFunc(builtins, func(b builtin) bool { return b.name == bare }); i >= 0 {
		builtins[i].describe(&p)
	}
	return p, nil
}

// measure finds what the structs and typedefs among the parameters are. OpenCL gives only their names, and
// PoCL accepts a value of any size for them.
func (p *program) measure(kernels []abi.Kernel) error {
	if len(p.units) == 1 {
		return p.probe(0, unsized(kernels...))
	}
	// One name may be two types in two units, so a kernel's are measured in a unit that declares the kernel.
	for _, k := range kernels {
		params := unsized(k)
		if len(params) == 0 {
			continue
		}
		unit, err := p.unitThatDeclares(k.Name)
		if err == nil {
			err = p.probe(unit, params)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unitThatDeclares finds a unit in which the name is taken. OpenCL C has no other way to mention a function than to call it.
func (p *program) unitThatDeclares(name string) (int, error) {
	for i, unit := range p.units {
		if unit.Language != backend.OpenCLC {
			continue
		}
		unit.Code = slices.Concat(unit.Code, []byte("\n\nenum { "+name+" };"))
		_, err := p.Compile(unit)
		if _, taken := errors.AsType[*buildlog.Error](err); taken {
			return i, nil
		} else if err != nil {
			return 0, err
		}
	}
	return 0, fmt.Errorf("no unit declares %s", name)
}

func unsized(kernels ...abi.Kernel) (params []*abi.Param) {
	for _, k := range kernels {
		for i := range k.Params {
			if k.Params[i].Kind == abi.Value && k.Params[i].Size == 0 {
				params = append(params, &k.Params[i])
			}
		}
	}
	return params
}

// probe makes the program once more, with an empty kernel added to one unit for each type. Its
// required group size holds the answer: its size, and which built-in type it is, if any.
func (p *program) probe(unit int, params []*abi.Param) error {
	if len(params) == 0 {
		return nil
	}
	var types []string
	var probes strings.Builder
	probes.WriteString("\n\n#line 1 \"gosycl-probe\"\n")
	for _, param := range params {
		if slices.Contains(types, param.Type) {
			continue
		}
		fmt.Fprintf(&probes, "typedef %s gosycl_type_%d;\n", param.Type, len(types))
		fmt.Fprintf(&probes, "__kernel __attribute__((reqd_work_group_size(sizeof(gosycl_type_%d), 1", len(types))
		for i, b := range builtins {
			if !b.scalar.Float || b.scalar.Size == 4 || b.scalar.Size == 8 && p.info.Float64 {
				fmt.Fprintf(&probes, " + %d * __builtin_types_compatible_p(gosycl_type_%d, %s)", i+1, len(types), b.name)
			}
		}
		fmt.Fprintf(&probes, ", 1))) void gosycl_probe_%d(int unused) {}\n", len(types))
		types = append(types, param.Type)
	}
	units := slices.Clone(p.units)
	units[unit].Code, units[unit].Object = slices.Concat(units[unit].Code, []byte(probes.String())), nil
	var probed *program
	var err error
	if len(units) == 1 {
		probed, err = p.build(units[0])
	} else {
		probed, err = p.link(units)
	}
	if err != nil {
		return err
	}
	defer probed.drop()
	for _, param := range params {
		k, err := probed.newKernel("gosycl_probe_" + strconv.Itoa(slices.Index(types, param.Type)))
		if err != nil {
			return err
		}
		own.Log(k.Close())
		param.Size = k.limits.RequiredGroup[0]
		if i := k.limits.RequiredGroup[1] - 2; i >= 0 && i < len(builtins) {
			builtins[i].describe(param)
		}
	}
	return nil
}
