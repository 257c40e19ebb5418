package spirv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/abi"
)

func (d *declarations) kernels() ([]abi.Kernel, error) {
	var kernels []abi.Kernel
	symbols, names := map[string]bool{}, map[string]bool{}
	// Entry points may share a function, which is read once.
	read := map[uint32][]abi.Param{}
	for _, in := range d.entryPoints {
		symbol, _ := text(in[3:])
		name := cmp.Or(d.declared[symbol].Name, symbol)
		if in[1] != modelKernel {
			return nil, fmt.Errorf("not an OpenCL module: the entry point %q is a shader", symbol)
		}
		if symbols[symbol] || names[name] {
			return nil, fmt.Errorf("two kernels are called %q", name)
		}
		symbols[symbol], names[name] = true, true
		params, ok := read[in[2]]
		if !ok {
			var err error
			if params, err = d.params(d.functions[in[2]]); err != nil {
				return nil, fmt.Errorf("kernel %q: %w", name, err)
			}
			read[in[2]] = params
		}
		if types := d.declared[symbol].Types; len(types) == len(params) {
			params = withTypes(params, types)
		}
		kernels = append(kernels, abi.Kernel{Name: name, Symbol: symbol, Params: params})
	}
	return kernels, nil
}

func (d *declarations) params(f *function) ([]abi.Param, error) {
	if f == nil || !f.hasBody {
		return nil, errors.New("it is not a function with a body")
	}
	signature, ok := d.definition(f.signature, opTypeFunction)
	if !ok || !slices.EqualFunc(signature[3:], f.params, func(id uint32, p instruction) bool { return id == p[1] }) {
		return nil, errors.New("its parameters are not those of its type")
	}
	var params []abi.Param
	for _, in := range f.params {
		p := d.param(d.types[in[1]], d.decorations[in[2]])
		// DPC++ calls the parameter x of a kernel __arg_x, and clang marks one whose type it has changed.
		p.Name = strings.TrimSuffix(strings.TrimPrefix(d.names[in[2]], "__arg_"), ".coerce")
		params = append(params, p)
	}
	return params, nil
}

func (d *declarations) param(t dataType, decorated decorations) abi.Param {
	if !t.pointer {
		return valueParam(t)
	}
	pointee := d.types[t.pointee]
	if decorated.byValue && t.storage == storageFunction {
		return valueParam(pointee)
	}
	p := abi.Param{Type: t.name}
	switch t.storage {
	case storageGlobal, storageDeviceOnly, storageHostOnly, storageConstant:
		p.Kind, p.ReadOnly = abi.Global, decorated.readOnly || t.storage == storageConstant
	case storageWorkgroup:
		p.Kind = abi.Local
	default:
		return p
	}
	// The translator guesses a pointer's type from its uses: a float* that is only copied through becomes an
	// int*. Every producer writes void* as a pointer to bytes.
	if d.words[generatorWord]>>16 == llvmTranslator {
		p.Type = "pointer"
	} else if pointee.size > 1 {
		p.Scalar, p.Lanes = pointee.scalar, pointee.lanes
	}
	return p
}

// withTypes returns params with the types that the source gave them.
func withTypes(params []abi.Param, types []string) []abi.Param {
	params = slices.Clone(params)
	for i, name := range types {
		p := &params[i]
		p.Type = name
		if pointee, ok := strings.CutSuffix(name, "*"); ok && (p.Kind == abi.Global || p.Kind == abi.Local) {
			p.Scalar, p.Lanes = numberNamed(pointee)
		}
	}
	return params
}

func valueParam(t dataType) abi.Param {
	if t.size == 0 {
		return abi.Param{Type: cmp.Or(t.name, "opaque")}
	}
	return abi.Param{Type: t.name, Kind: abi.Value, Size: int(t.size), Scalar: t.scalar, Lanes: t.lanes}
}
