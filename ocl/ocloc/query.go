package ocloc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Unknown is the answer to a query that the installed ocloc does not have.
const Unknown = "unknown"

// Version returns the release of ocloc, such as "22.43.24595", or [Unknown].
func (c *Compiler) Version(ctx context.Context) (string, error) {
	return c.Query(ctx, "OCL_DRIVER_VERSION", "")
}

var queryName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// Query returns the answer to `ocloc query`, or [Unknown]. The device may be "". Release 22.43 answers
// OCL_DRIVER_VERSION and NEO_REVISION; later ones also CL_DEVICE_EXTENSIONS, CL_DEVICE_PROFILE and others.
func (c *Compiler) Query(ctx context.Context, name, device string) (string, error) {
	if !queryName.MatchString(name) {
		return "", fmt.Errorf("%q is not the name of a query", name)
	}
	in := invocation{Args: []string{"query", name}}
	if device != "" {
		if err := checkDevices(device); err != nil {
			return "", err
		}
		in.Args = append(in.Args, "-device", device)
	}
	out, err := c.pool.Do(ctx, in)
	switch {
	case err != nil:
		return "", err
	case out.Status != 0 && out.Status != statusInvalidCommandLine:
		return "", fmt.Errorf("querying %s of %q: %w", name, device, out.err())
	}
	if answer, ok := out.text(name); ok {
		return answer, nil
	}
	return Unknown, nil
}

// Support says whether a device has a capability.
type Support string

// The answers of [Compiler.Supports], besides [Unknown].
const (
	Yes Support = "yes"
	No  Support = "no"
)

// Supports reports whether a device has an OpenCL extension, such as cl_khr_fp64. The answer is [Unknown]
// from a release that cannot tell, such as 22.43.
func (c *Compiler) Supports(ctx context.Context, device, extension string) (Support, error) {
	extensions, err := c.Query(ctx, "CL_DEVICE_EXTENSIONS", device)
	switch {
	case err != nil || extensions == Unknown:
		return Unknown, err
	case slices.Contains(strings.Fields(extensions), extension):
		return Yes, nil
	}
	return No, nil
}

var acronyms = regexp.MustCompile(`All supported acronyms: (.*)\.`)

// Devices returns the names of the devices and families that ocloc compiles for, or nil if it does not say.
func (c *Compiler) Devices(ctx context.Context) ([]string, error) {
	out, err := c.pool.Do(ctx, invocation{Args: []string{"ids", "--help"}})
	if match := acronyms.FindStringSubmatch(out.log()); match != nil {
		return strings.Split(match[1], ", "), nil
	}
	return nil, err
}
