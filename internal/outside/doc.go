// Package outside tests gosycl as its users get it: from another module, built without cgo.
package outside
