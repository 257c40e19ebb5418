// Package buildlog holds the one error for a program that does not build. The public packages alias it,
// so that one errors.As serves every language and driver.
package buildlog
