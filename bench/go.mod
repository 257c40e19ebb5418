module github.com/gosycl/gosycl/bench

go 1.26.0

require (
	github.com/gosycl/gosycl v0.0.0
	github.com/klauspost/cpuid/v2 v2.4.2
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.17.0
)

require github.com/ebitengine/purego v0.11.3 // indirect

require (
	github.com/google/renameio/v2 v2.0.2 // indirect
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
	go.uber.org/goleak v1.3.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sync v0.25.0 // indirect
)

replace github.com/gosycl/gosycl => ../
