// Package prom gives the snapshots of package metrics to Prometheus. It is the only part of gosycl that imports
// the client library. The series are listed in docs/observability.md.
package prom
