// Package native is the part of sycljit that runs in the worker: it loads libsycl-jit, calls it, and copies
// and frees what it returns. The worker is taken over while this package is initialised, so it imports little.
package native
