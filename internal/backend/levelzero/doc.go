// Package levelzero is the back end for Level Zero GPU drivers. docs/level-zero.md gives the reasons for
// the way in which it uses them.
package levelzero

//go:generate ocloc compile -q -file fill.cl -device tgllp -spv_only -output fill -output_no_suffix
