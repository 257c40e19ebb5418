// Package bench holds the side-by-side benchmarks. Each folder is a program that times gosycl beside its
// peers in one run and prints a Markdown table. It is a module of its own, so that the peers stay out of
// the dependencies of those who import gosycl.
package bench
