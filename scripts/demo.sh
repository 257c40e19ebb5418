#!/usr/bin/env bash
# Blurs the image that IMAGE names, or a drawn one, on the best device, and then times the GEMM.
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

CGO_ENABLED=0 go build -o out/ ./cmd/gosycl ./examples/filter

# No driver is installed just because the user's selector hides the devices.
ONEAPI_DEVICE_SELECTOR='' out/gosycl devices >/dev/null 2>&1 || scripts/setup.sh demo

status=0
if out/gosycl devices; then
	echo
	out/filter -dir out -- ${IMAGE:+"$IMAGE"} || status=$?
else
	echo "The image filter needs a device, and is left out. The GEMM needs none."
fi
echo
out/gosycl bench gemm
exit $status
