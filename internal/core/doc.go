// Package core holds the rules of the runtime, untyped and written once for every back end: who keeps
// what alive, what is checked before a driver sees it, and how work is waited for. Package sycl is its
// typed face. It is apart from sycl so that package graph can build on it without sycl exporting it.
//
// Every object embeds an own.Object. A function that returns one returns a reference, and a caller holds a
// reference to each object that it passes.
package core
