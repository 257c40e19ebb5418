module github.com/gosycl/gosycl/bench

go 1.26.0

require github.com/gosycl/gosycl v0.0.0

replace github.com/gosycl/gosycl => ../
