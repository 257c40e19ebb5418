#!/usr/bin/env bash
# Proves both ways to install, outside the checkout: the release archive, and a new module that depends on a git
# URL. Then makes the archives of the platforms that are named. It needs a device, and changes no setting of git or Go.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GOSYCL_CACHE_DIR=$work/cache VERSION=v0.0.0-test SOURCE_DATE_EPOCH=1700000000 CGO_ENABLED=0 GOWORK=off
PATH=$(go env GOROOT)/bin:$PATH # a Go that was downloaded is not fetched again
checkout=$PWD name=gosycl-$VERSION-linux-amd64

# expect CODE PATTERN COMMAND...
expect() {
	local output code=0
	output=$("${@:3}" 2>&1) || code=$?
	if [[ $code != "$1" || ! $output =~ $2 ]]; then
		printf '%s: want exit code %s and /%s/, got %s and:\n%s\n' "${*:3}" "$1" "$2" "$code" "$output" >&2
		exit 1
	fi
	echo "ok: ${*:3}"
}

# Two copies of the files as they are now. One becomes the repository to depend on.
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - -f "$work/files.tar"
mkdir "$work/repository" "$work/another copy" "$work/user" "$work/service"
tar -x -f "$work/files.tar" -C "$work/repository"
(umask 077 && tar -x -m --no-same-permissions -f "$work/files.tar" -C "$work/another copy")
export GIT_CONFIG_GLOBAL=$work/gitconfig
git -C "$work/repository" init -q -b main
git -C "$work/repository" add -A
git -C "$work/repository" -c user.name=test -c user.email=test@example.invalid commit -q -m 'The files under test'

echo "== The archive"
"$work/repository/scripts/dist.sh"
"$work/another copy/scripts/dist.sh"
run cmp {"$work/repository","$work/another copy"}"/out/dist/$name.tar.gz"
(cd "$work/repository/out/dist" && sha256sum -c "$name.tar.gz.sha256")
cd "$work/user"
tar -xzf "$work/repository/out/dist/$name.tar.gz"
go version -m "$name"/bin/* | while read -r kind module _; do
	if [[ $kind == dep ]]; then ls "$name/licenses/$module"/* >/dev/null; fi
done
(
	PATH=$PWD/$name/bin:/usr/bin:/bin
	echo 'kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }' >twice.cl
	expect 0 "version $VERSION" gosycl --version
	expect 0 'Examples:.*devices' gosycl --help
	expect 2 'unknown command' gosycl nonsense
	expect 1 'missing.spv' gosycl inspect missing.spv
	expect 0 'complete .*gosycl' gosycl completion bash
	expect 0 'opencl:|level_zero:' gosycl devices
	expect 0 "equals the CPU's" filter
	expect 0 '64' gosycl bench gemm --time 10ms 64x64x64
	expect 0 '' gosycl compile twice.cl
	expect 0 'twice' gosycl inspect twice.spv
	expect 2 'usage' "$name/scripts/setup.sh"
)

echo "== A new module"
cd "$work/service"
cp "$checkout/internal/outside/testdata/main.go" .
# A module cache of its own, filled from the usual one, which so keeps nothing of this repository.
GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
export GOPROXY
(
	export GOMODCACHE=$work/modules GOBIN=$work/bin GOFLAGS='-trimpath -modcacherw' GIT_ALLOW_PROTOCOL=file
	url=file://$work/repository

	# The commands of docs/deploying.md.
	git config --global url."$url".insteadOf https://github.com/gosycl/gosycl
	export GOPRIVATE=github.com/gosycl/gosycl
	go mod init example.com/service
	go get github.com/gosycl/gosycl@main
	go mod tidy
	go install github.com/gosycl/gosycl/cmd/gosycl@main

	expect 0 'saxpy \[2 4 6\].*graph \[12 24 36\]' go run . '*:*' 'OpenCL C'
	expect 0 'version v0\.0\.0-[0-9]{14}-' "$GOBIN/gosycl" --version
)

if (($#)); then
	echo "== Other platforms"
	"$work/repository/scripts/dist.sh" "$@"
fi
