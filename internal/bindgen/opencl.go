package main

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

var openCL = &dialect{
	pkg:     "ocl",
	source:  "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl.h>\n#include <CL/cl_ext.h>\n",
	headers: []string{"cl.h", "cl_ext.h"},
	release: "the OpenCL headers of 2023.02.06",
	digest:  "92144b5a6d5a",
	status:  "cl_int",
	goName: func(c string) string {
		if c == "cl_platform_id" || c == "cl_device_id" {
			c = strings.TrimSuffix(c, "_id")
		}
		return exported(c[len("cl"):])
	},
	wantType: func(d *cc.Declarator) bool {
		return fileOf(d) == "cl.h" && d.Name() != "cl_bitfield" && d.Name() != "cl_properties"
	},
	sameAs:       func(*header, string) string { return "" },
	macroType:    openCLMacroType,
	wantConstant: regexp.MustCompile(`^CL_`).MatchString,
	place:        placeOpenCL,
}

var (
	openCLHeading = regexp.MustCompile(`^/\* *(cl_\w+|Error Codes|command execution status)`)
	openCLSince   = regexp.MustCompile(`CL_API_SUFFIX__VERSION_(\d_\d)(_DEPRECATED)?`)
	usmFunction   = regexp.MustCompile(`^cl(\w+MemAlloc|Mem\w*Free|GetMemAllocInfo|SetKernelArgMemPointer|Enqueue(MemFill|Memcpy|MemAdvise|MigrateMem))INTEL$`)
	// Of cl_khr_command_buffer itself, without the extensions that build on it.
	commandBufferFunction = regexp.MustCompile(`^cl(Command(Barrier|Copy|Fill|NDRange)\w+|(Create|Finalize|Retain|Release|Enqueue|Get)CommandBuffer(Info)?)KHR$`)
)

// openCLMacroType reads a constant's type from the comment above its group, the only place that has it.
// Many groups of cl_ext.h have none; its error codes and device queries are known by their ranges.
func openCLMacroType(h *header, m *cc.Macro, value *big.Int) string {
	name, core := m.Name.SrcStr(), fileOf(m) == "cl.h"
	if !core && value.Cmp(big.NewInt(-1000)) <= 0 {
		return "cl_int"
	}
	if strings.HasPrefix(name, "CL_VERSION_") {
		return "" // numbers of bits and masks, under the heading cl_version
	}
	before, _ := h.around(m)
	for _, line := range slices.Backward(before) {
		if match := openCLHeading.FindStringSubmatch(line); match != nil {
			if core && match[1] == "Error Codes" {
				return "cl_int"
			}
			if match[1] == "cl_mem_alloc_info_intel" {
				return "cl_mem_info_intel" // the type's real name
			}
			if h.typedef(match[1]) != nil {
				return match[1]
			}
			break
		}
		if !core && (strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "typedef")) {
			break
		}
	}
	if strings.HasPrefix(name, "CL_DEVICE_") && value.Cmp(big.NewInt(0x1000)) >= 0 {
		return "cl_device_info"
	}
	return ""
}

func placeOpenCL(h *header, d *cc.Declarator, f *function) {
	switch {
	case usmFunction.MatchString(f.c):
		f.table = "USM"
		f.optional = f.c == "clEnqueueMigrateMemINTEL" || f.c == "clEnqueueMemAdviseINTEL"
	case commandBufferFunction.MatchString(f.c):
		f.table = "CommandBuffer"
		if strings.HasPrefix(f.c, "clCommand") && f.c != "clCommandNDRangeKernelKHR" {
			f.padIf, f.padAt = "a.takesProperties", 2
		}
	case fileOf(d) == "cl.h":
		_, rest := h.around(d)
		since := openCLSince.FindStringSubmatch(strings.Join(rest, "\n"))
		if version, deprecated := since[1], since[2] != ""; version >= "1_2" || !deprecated {
			f.table, f.optional = "API", version > "1_2"
		}
		if slot, ok := map[string]string{"clCreateContext": "4", "clCreateContextFromType": "5"}[f.c]; ok {
			f.callee = "a.dispatch(%s, " + slot + ", properties)"
		}
	}
}
