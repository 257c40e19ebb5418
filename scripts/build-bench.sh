#!/usr/bin/env bash
# Builds every program under bench/ into out/bench, without cgo. That folder runs wherever there is gcc.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

rm -rf out/bench
revision=$(git describe --tags --always --dirty 2>/dev/null || echo unknown)
run env CGO_ENABLED=0 go -C bench build -buildvcs=false -ldflags "-s -w -X main.revision=$revision" -o ../out/bench/ ./...
