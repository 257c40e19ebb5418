package core

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gosycl/gosycl/abi"
)

// Local is an argument that asks for a work-group's local memory.
type Local struct {
	Elements, ElementSize int
}

// Arg is a checked kernel argument. The field that counts follows from the parameter's kind.
type Arg struct {
	// View holds a reference.
	View       *View
	LocalBytes int
	Value      []byte
	// accepted is the latest Go type that passed the parameter's checks, which need not run for it again.
	accepted *Type
}

// decode checks values and stores them in args, which has a place for each parameter and is released by
// the caller whatever happens. With a used args it allocates nothing.
func (k *Kernel) decode(args []Arg, values []any) error {
	params := k.Signature.Params
	if len(values) != len(params) {
		return k.errorf("takes %d arguments, got %d", len(params), len(values))
	}
	for i := range values {
		if err := k.decodeOne(&args[i], &params[i], &values[i]); err != nil {
			return k.argumentError(i, err)
		}
	}
	return k.checkLocal(args)
}

func (k *Kernel) checkLocal(args []Arg) error {
	localBytes := k.limits.LocalBytes
	for i := range args {
		localBytes += args[i].LocalBytes
	}
	if limit := k.context.Info.LocalMemory; localBytes > limit {
		return k.errorf("needs %d bytes of local memory, and the device has %d", localBytes, limit)
	}
	return nil
}

func (k *Kernel) argumentError(i int, err error) error {
	p := k.Signature.Params[i]
	if p.Name != "" {
		p.Type += " " + p.Name
	}
	return k.errorf("argument %d (%s): %w", i, p.Type, err)
}

func (k *Kernel) decodeOne(arg *Arg, p *abi.Param, value *any) error {
	if goType := reflect.TypeOf(*value); arg.accepted == nil || arg.accepted.Go != goType {
		if goType == nil {
			return errors.New("got nil")
		}
		t := TypeOf(goType)
		if err := checkType(p, t); err != nil {
			return err
		}
		arg.accepted = t
	}
	switch p.Kind {
	case abi.Global:
		v, err := bufferRef(value).Acquire()
		if err != nil {
			return err
		}
		arg.View = v
		return k.checkView(p, v)
	case abi.Local:
		l, limit := (*value).(Local), k.context.Info.LocalMemory
		if l.Elements <= 0 || l.ElementSize <= 0 || l.Elements > limit/l.ElementSize {
			return fmt.Errorf("got %d elements of %d bytes; local memory takes from 1 to %d bytes", l.Elements, l.ElementSize, limit)
		}
		arg.LocalBytes = l.Elements * l.ElementSize
	default:
		if arg.Value == nil {
			arg.Value = make([]byte, p.Size)
		}
		n := copy(arg.Value, plainBytes(value, arg.accepted))
		clear(arg.Value[n:]) // the fourth lane of a vector of three
	}
	return nil
}

func checkType(p *abi.Param, t *Type) error {
	isLocal := t.Go == reflect.TypeFor[Local]()
	switch {
	case p.Kind == abi.Opaque:
		return fmt.Errorf("a parameter of this type cannot be passed: %w", errors.ErrUnsupported)
	case p.Kind == abi.Global && !t.isBuffer:
		return fmt.Errorf("want a *sycl.Buffer, got %v", t.Go)
	case p.Kind == abi.Local && !isLocal:
		return fmt.Errorf("want sycl.Local, got %v", t.Go)
	case p.Kind != abi.Value:
		return nil
	case t.isBuffer:
		return fmt.Errorf("want %s, got a buffer", goSpelling(p))
	case isLocal:
		return fmt.Errorf("want %s, got local memory", goSpelling(p))
	}
	if err := t.checkPlain(); err != nil {
		return err
	}
	fits := t.Size == p.Size
	if p.Lanes > 0 {
		fits = t.Scalar == p.Scalar && (fits || t.Lanes == p.Lanes)
	}
	if !fits {
		return fmt.Errorf("want %s, got %v of %d bytes", goSpelling(p), t.Go, t.Size)
	}
	return nil
}

func goSpelling(p *abi.Param) string {
	switch p.Lanes {
	case 0:
		return fmt.Sprintf("a struct of %d bytes", p.Size)
	case 1:
		return p.Scalar.String()
	}
	return fmt.Sprintf("[%d]%v", p.Lanes, p.Scalar)
}

func (k *Kernel) checkView(p *abi.Param, v *View) error {
	if err := v.CheckOwner(k.context); err != nil {
		return err
	}
	if !holds(v.Element.Scalar, p.Scalar) {
		return fmt.Errorf("want a buffer of %v, got one of %v; sycl.As changes the element type", p.Scalar, v.Element.Go)
	}
	if alignment := k.context.Info.ViewAlignment; v.offset != 0 && v.Size != 0 && v.offset%alignment != 0 {
		return fmt.Errorf("the view starts at byte %d, and this device passes only those at multiples of %d: %w",
			v.offset, alignment, errors.ErrUnsupported)
	}
	return nil
}

// holds reports whether a kernel may read the one kind of number as the other. Bytes and structs stand for
// anything, and Go keeps halves in 16-bit integers.
func holds(buffer, pointee abi.Scalar) bool {
	return buffer == pointee || buffer.Size <= 1 || pointee.Size <= 1 || buffer.Size == 2 && pointee.Size == 2
}
