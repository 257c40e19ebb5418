#!/usr/bin/env bash
# Builds the benchmarks that the arguments start with, or every program under bench/, into out/bench. That folder
# runs wherever there are glibc and gcc.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

programs=(./...)
if (($#)); then
	programs=(./all)
	for command; do programs+=("./${command%% *}"); done
fi

rm -rf out/bench
revision=$(git describe --tags --always --dirty 2>/dev/null || echo unknown)
run env CGO_ENABLED=0 go -C bench build -buildvcs=false -ldflags "-s -w -X main.revision=$revision" -o ../out/bench/ "${programs[@]}"
