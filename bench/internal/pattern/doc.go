// Package pattern has the allocation patterns that the memory benchmarks plan, and the two yardsticks that a
// plan is held against. The yardsticks use none of the planner's code, and take quadratic time or more.
package pattern
