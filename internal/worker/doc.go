// Package worker runs compilers in a child process. They never unmap, keep hundreds of megabytes and end
// the process on some inputs, so ending a child is the only real unload.
//
// The child is the program's own executable, or the gosycl binary that GOSYCL_WORKER names. A package
// declares its job with [Register] while it is initialised. In a process that was started for that job,
// Register serves requests and never returns, so neither main nor the init of any package that imports
// the job's package runs there. Go initialises whatever else is ready in the order of import paths: a
// package that does not import the job's may run first, and the fewer imports a job's package has, the
// fewer do.
//
// A [Pool] starts workers on demand and ends them on Close, when they idle, grow or hang, and when a job
// is cancelled. A worker also ends with its parent.
package worker
