// Package cache builds each program once. It knows no driver.
//
// [Memory] shares counted values within a process, and frees them when a driver runs out of resources.
// [Disk] keeps bytes between processes under a [Key]. An entry of either may carry [Files], the record of what
// its build read from the file system, and is served only while that record holds.
//
// docs/cache.md describes the folder and the format of its entries.
package cache
