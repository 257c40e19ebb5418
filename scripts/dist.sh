#!/usr/bin/env bash
# Makes a release archive in out/dist for each platform that is named, as windows/amd64; by default linux/amd64.
# The same files and the same Go give the same bytes. VERSION and SOURCE_DATE_EPOCH replace what git says.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

version=${VERSION:-$(git describe --tags --always --dirty)}
epoch=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
if [[ ! $version =~ ^[A-Za-z0-9][A-Za-z0-9.+_-]*$ ]]; then
	echo "The version '$version' cannot be part of a file's name. Set VERSION to one such as v1.2.3." >&2
	exit 2
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0 GOFLAGS='-trimpath -buildvcs=false' GOAMD64=v1 GOARM64=v8.0 GOWORK=off LC_ALL=C

# copy_notices FROM TO
copy_notices() {
	mkdir -p "$2"
	find "$1/" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\|patents\)[^/]*' -exec cp -t "$2" {} +
	if [[ -z $(ls "$2") ]]; then
		echo "$1 has no licence to ship." >&2
		return 1
	fi
}

archive() {
	local name=gosycl-$version-$GOOS-$GOARCH programs=(./cmd/gosycl) module dir
	local root=$work/$name
	mkdir -p "$root/bin"
	if [[ $GOOS/$GOARCH == linux/amd64 ]]; then # the only platform with drivers
		programs+=(./examples/filter)
		cp --parents scripts/common.sh scripts/setup.sh include/gosycl/*.hpp include/gosycl/*/*.hpp "$root"
	fi
	go build -ldflags "-s -w -X main.version=$version" -o "$root/bin/" "${programs[@]}"
	cp -r LICENSE docs "$root"
	if [[ -f README.md ]]; then cp README.md "$root"; fi

	copy_notices "$(go env GOROOT)" "$root/licenses/go"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "${programs[@]}" | sort -u |
		while read -r module dir; do copy_notices "$dir" "$root/licenses/$module"; done

	chmod -R u=rwX,go=rX,a-s "$root"
	tar -C "$work" --format=gnu --sort=name --mtime="@$epoch" --owner=0 --group=0 --numeric-owner -c "$name" | gzip -9n >"$root.tar.gz"
	mv "$root.tar.gz" out/dist/
	(cd out/dist && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
	echo "out/dist/$name.tar.gz"
}

mkdir -p out/dist
for platform in "${@:-linux/amd64}"; do
	GOOS=${platform%/*} GOARCH=${platform#*/} archive
done
