# shellcheck shell=bash disable=SC2034
# What the scripts share. They run from the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The same folder as cgo.SetupDir.
case ${XDG_DATA_HOME:-} in
/*) setup_dir=$XDG_DATA_HOME/gosycl ;;
*) setup_dir=$HOME/.local/share/gosycl ;;
esac

lint_version=2.12.2

have() { command -v "$1" >/dev/null; }

# Prints a command and runs it.
run() {
	printf '+ %s\n' "$*"
	"$@"
}

# Prints the path of the pinned golangci-lint, or fails.
find_linter() {
	local path
	# conda-forge's build does not know its own version.
	if compgen -G "$setup_dir/lint/conda-meta/golangci-lint-$lint_version-*.json" >/dev/null; then
		echo "$setup_dir/lint/bin/golangci-lint"
		return
	fi
	for path in "$setup_dir/lint/bin/golangci-lint" "$(command -v golangci-lint)"; do
		if [[ -x $path && $("$path" version --short) == "$lint_version" ]]; then
			echo "$path"
			return
		fi
	done
	return 1
}
