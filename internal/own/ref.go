package own

// Ref is a Handle together with the value whose life it governs. The public types are defined as Refs, so
// that any package of the module can convert one back and nobody outside can.
type Ref[T any] struct {
	handle *Handle
	value  *T
}

// NewRef takes over one reference to o, which is embedded in value.
func NewRef[T any](o *Object, value *T) *Ref[T] { return &Ref[T]{NewHandle(o), value} }

// Acquire returns the value with a reference that the caller must drop. A nil Ref counts as closed.
func (r *Ref[T]) Acquire() (*T, error) {
	if r == nil {
		return nil, ErrClosed
	}
	if err := r.handle.Acquire(); err != nil {
		return nil, err
	}
	return r.value, nil
}

// Peek returns the value, open or closed, for what it knows without the driver. A nil Ref gives a zero value.
func (r *Ref[T]) Peek() *T {
	if r == nil || r.value == nil {
		return new(T)
	}
	return r.value
}

// Close drops the user's reference. Later calls do nothing.
func (r *Ref[T]) Close() error {
	if r == nil {
		return nil
	}
	return r.handle.Close()
}
