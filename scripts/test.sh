#!/usr/bin/env bash
# Runs every test without cgo, and the short ones again with cgo under the race detector. The tests that
# compare layouts with the C compiler's are in the second run.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

run env CGO_ENABLED=0 go test ./...
run env CGO_ENABLED=0 go -C bench test ./...

read -r compiler _ < <(go env CC)
if have "$compiler" || [[ ,${GOSYCL_REQUIRE:-}, == *,cc,* ]]; then
	run env CGO_ENABLED=1 go test -race -short ./...
else
	echo "The run with cgo and the race detector is left out: it needs $compiler." >&2
fi
