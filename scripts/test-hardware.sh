#!/usr/bin/env bash
# Runs the conformance suite on this machine's GPUs, and fails if it has none. Standard output is a summary in
# Markdown, for a bug report. Arguments, such as -short, go to `go test`.
set -euo pipefail
cd "$(dirname "$0")/.."

exec go run ./internal/devtest/hardware "$@"
