#!/usr/bin/env bash
# Lints both modules, and checks that they compile, tests included, where there are no drivers.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

scripts/setup.sh lint
linter=$(find_linter)

for module in . bench; do
	(cd $module && run "$linter" run --allow-parallel-runners ./...)
	for platform in linux/amd64 windows/amd64 darwin/arm64 linux/arm64; do
		run env CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go -C $module vet ./...
	done
done
