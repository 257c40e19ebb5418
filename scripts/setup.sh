#!/usr/bin/env bash
# Installs what is missing for one purpose, and says what that is first. What cannot be installed is
# reported and left out: the tests that need it then skip, unless GOSYCL_REQUIRE names it.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

oneapi=2025.3.2

# The plan: Debian's packages, and lines of a prefix's name and its conda-forge packages.
debs=()
prefixes=()

conda=
for tool in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
	if [[ -z $conda ]] && have "$tool"; then conda=$tool; fi
done

warn() { printf '%s\n' "$@" >&2; }

installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

offered() { [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]; }

# Before the first `apt-get update`, any package may turn out to be offered.
lists_fetched() { compgen -G '/var/lib/apt/lists/*_Packages*' >/dev/null; }

want_debs() {
	local name
	for name; do
		if installed "$name"; then
			continue
		elif have apt-get && lists_fetched && ! offered "$name"; then
			warn "This system's package lists have no $name."
		else
			debs+=("$name")
		fi
	done
}

# want_prefix NAME PACKAGE[=VERSION]...
want_prefix() {
	local package pattern
	for package in "${@:2}"; do
		case $package in
		*=*) pattern="${package/=/-}-*.json" ;;
		*) pattern="$package-[0-9]*.json" ;;
		esac
		if ! (cd "$setup_dir/$1/conda-meta" && compgen -G "$pattern") >/dev/null 2>&1; then
			prefixes+=("$*")
			return
		fi
	done
}

# Succeeds if the user's own oneAPI serves. One named by GOSYCL_PREFIX hides ours in any case.
own_oneapi() {
	local root
	if [[ -n ${GOSYCL_PREFIX:-} ]]; then return; fi
	for root in "${ONEAPI_ROOT:-}" /opt/intel/oneapi; do
		if [[ $root == /* ]] && grep -qsaE 'Compiler 2025\.[23]' "$root/compiler/latest/lib/libsycl-jit.so"; then return; fi
	done
	return 1
}

install_debs() {
	local name sudo=() found=()
	if ! have apt-get; then
		warn "This is not Debian or Ubuntu. Install your system's counterparts of: ${debs[*]}"
		return 1
	fi
	if [[ $(id -u) != 0 ]]; then
		if ! have sudo || ! sudo true; then
			warn "Only root can install these. Have an administrator run:" "  apt-get install ${debs[*]}"
			return 1
		fi
		sudo=(sudo)
	fi
	run "${sudo[@]}" apt-get -qq update || warn "Going on with the package lists as they are."
	# Later releases split the compiler and the Level Zero driver from Intel's OpenCL driver.
	if [[ " ${debs[*]} " == *" intel-opencl-icd "* ]]; then
		for name in intel-ocloc libze-intel-gpu1; do
			if offered "$name"; then debs+=("$name"); fi
		done
	fi
	for name in "${debs[@]}"; do
		if offered "$name"; then found+=("$name"); else warn "This system's package lists have no $name."; fi
	done
	((${#found[@]})) && run "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install "${found[@]}"
}

# install_prefix NAME PACKAGE...
install_prefix() {
	local verb=create
	if [[ -z $conda ]]; then
		warn "Left out, for lack of micromamba, mamba or conda: ${*:2}." "  Install one of those and run this again; see docs/drivers.md."
		return 1
	fi
	if [[ -d $setup_dir/$1/conda-meta ]]; then verb=install; fi
	run "$conda" "$verb" -q -y -p "$setup_dir/$1" --override-channels -c conda-forge "${@:2}"
}

# Says what is planned and installs it. Fails if a part could not be installed.
install_plan() {
	local line words status=0
	if ((${#debs[@]} + ${#prefixes[@]} == 0)); then return; fi
	echo "To be installed:"
	if ((${#debs[@]})); then echo "  with apt-get: ${debs[*]}"; fi
	for line in "${prefixes[@]}"; do
		echo "  from conda-forge, into $setup_dir/${line%% *}: ${line#* }"
	done
	if [[ ${prefixes[*]} =~ intel-|mkl ]]; then echo "Intel's packages come under Intel's own licences."; fi
	if ((${#debs[@]})); then install_debs || status=1; fi
	for line in "${prefixes[@]}"; do
		read -ra words <<<"$line"
		install_prefix "${words[@]}" || status=1
	done
	debs=() prefixes=()
	return $status
}

if [[ ${1:-} != lint && $(uname -sm) != "Linux x86_64" ]]; then
	warn "Nothing to install: gosycl loads drivers on Linux on x86-64 only."
	exit 0
fi

case ${1:-} in
demo)
	want_debs ocl-icd-libopencl1 pocl-opencl-icd
	if ! install_plan && [[ -n $conda ]] && ! own_oneapi; then
		echo "Intel's CPU driver needs no root, and takes the place of PoCL."
		want_prefix oneapi intel-opencl-rt=$oneapi
	fi
	;;
test)
	want_debs gcc g++ binutils libc6-dev ocl-icd-opencl-dev pocl-opencl-icd intel-opencl-icd libze-dev oclgrind spirv-tools
	own_oneapi || want_prefix oneapi intel-sycl-rt=$oneapi dpcpp_impl_linux-64=$oneapi intel-opencl-rt=$oneapi level-zero=1.33.1
	want_prefix oneapi-2025.2 intel-sycl-rt=2025.2.0
	;;
bench)
	want_debs gcc libc6-dev libxsmm-dev libclblast-dev
	want_prefix peers mkl onednn libopenblas blis
	;;
lint)
	if find_linter >/dev/null; then exit; fi
	if [[ -n $conda ]]; then want_prefix lint golangci-lint=$lint_version; fi
	if ! install_plan || ! find_linter >/dev/null; then
		run env GOBIN="$setup_dir/lint/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version
	fi
	;;
*)
	warn "usage: $0 demo|test|bench|lint"
	exit 2
	;;
esac
install_plan || warn "The set-up is incomplete, and what needs the missing parts is skipped."
