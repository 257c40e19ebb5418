package cgo_test

import (
	"fmt"
	"log"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
)

func ExampleOpen() {
	var strlen cgo.Func
	libc, err := cgo.Open(cgo.Spec{Sonames: []string{"libc.so.6"}}, cgo.Symbol{Name: "strlen", Func: &strlen})
	if err != nil {
		log.Fatal(err)
	}
	defer libc.Close()

	text := []byte("kernel\x00")
	fmt.Println(strlen.Call(uintptr(unsafe.Pointer(&text[0]))))
	// Output: 6 <nil>
}
