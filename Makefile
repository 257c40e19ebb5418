.PHONY: help demo test lint dist test-install bench bench-build setup setup-bench test-hardware soak

# A file's name stays text, whatever it holds.
override IMAGE := $(value IMAGE)
export IMAGE

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

demo: ## Filter an image (IMAGE=photo.jpg, or a drawn one) and time the GEMM; installs a driver if there is none
	@scripts/demo.sh

test: setup ## Run the tests without cgo, and with cgo under the race detector
	@scripts/test.sh

soak: setup ## Mix all the work for ten minutes on each back end, then fail each driver call in turn
	@go test -v -count=1 -timeout=0 -parallel=4 ./internal/soak -soak=10m

lint: ## Run golangci-lint, and vet the code for every platform
	@scripts/lint.sh

dist: ## Make a release archive in out/dist (PLATFORMS="darwin/arm64 ...", or linux/amd64)
	@scripts/dist.sh $(PLATFORMS)

test-install: ## Run gosycl from an archive and from a new module, and make the other platforms' archives
	@scripts/test-install.sh windows/amd64 darwin/arm64 linux/arm64

bench: bench-build ## Run the benchmarks (ONLY="gemm launch", or all) into docs/results; see setup-bench
	@out/bench/all $(ONLY)

bench-build: ## Build the benchmarks into out/bench, whose program `all` runs them without Go
	@scripts/build-bench.sh $(ONLY)

setup: ## Install the drivers and tools that the tests use
	@scripts/setup.sh test

setup-bench: ## Install the libraries that the benchmarks compare with
	@scripts/setup.sh bench

test-hardware: ## Run the tests that need a GPU
	@scripts/test-hardware.sh
