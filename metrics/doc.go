// Package metrics takes one snapshot of all that gosycl holds and has done in this process. Nothing has to be
// registered or switched on. Package prom gives the same figures to Prometheus. The manual is docs/observability.md.
package metrics
