package main

import (
	"math/big"
	"regexp"
	"strings"

	"modernc.org/cc/v4"
)

var levelZero = &dialect{
	pkg:     "ze",
	source:  "#include <level_zero/ze_api.h>\n#include <level_zero/zes_api.h>\n#include \"later.h\"\n",
	headers: []string{"ze_api.h", "zes_api.h", "later.h"},
	release: "the Level Zero headers of version 1.4 (libze-dev 1.8.12)",
	digest:  "3dcae991360a",
	status:  "ze_result_t",
	goName:  levelZeroName,
	wantType: func(d *cc.Declarator) bool {
		return fileOf(d) != "zes_api.h" && d.Name() != "ze_result_t" && !tracingType.MatchString(d.Name())
	},
	// The bits of x_flags_t are the enumerators of x_flag_t.
	sameAs: func(h *header, c string) string {
		if stem, ok := strings.CutSuffix(c, "_flag_t"); ok && h.typedef(stem+"_flags_t") != nil {
			return stem + "_flags_t"
		}
		return ""
	},
	macroType: func(_ *header, m *cc.Macro, _ *big.Int) string {
		if fileOf(m) != "later.h" {
			return ""
		}
		return m.ReplacementList()[2].SrcStr() // after two parentheses
	},
	wantConstant: func(c string) bool { return strings.HasPrefix(c, "ZE") && !notAValue.MatchString(c) },
	place: func(_ *header, d *cc.Declarator, f *function) {
		sysman := strings.HasPrefix(f.c, "zes")
		// The two that open an IPC handle take a struct by value.
		if strings.HasSuffix(f.c, "OpenIpcHandle") || sysman && !usedOfSysman.MatchString(f.c) {
			return
		}
		f.table = "API"
		f.optional = sysman || fileOf(d) == "later.h" || strings.HasSuffix(f.c, "Ext") || strings.HasSuffix(f.c, "Exp")
	},
}

var (
	tracingType  = regexp.MustCompile(`(_params_t|_callbacks_t|Cb_t)$`)
	notAValue    = regexp.MustCompile(`_FORCE_UINT32$|_CURRENT$|^ZES_(MAX|STRING|FAN|DIAG|SCHED)_`)
	usedOfSysman = regexp.MustCompile(`^zes(Init|DriverGet|DeviceGet|DeviceGetProperties|` +
		`DeviceEnum(MemoryModules|TemperatureSensors|PowerDomains|EngineGroups)|MemoryGetState|TemperatureGetState|` +
		`PowerGet(Properties|EnergyCounter)|EngineGet(Properties|Activity))$`)
	resultPrefix = regexp.MustCompile(`^ZE_RESULT(_EXP)?(_ERROR)?`)
	twoNumbers   = regexp.MustCompile(`_\d+_\d+$`)
)

func levelZeroName(c string) string {
	if c = strings.TrimSuffix(c, "_t"); !strings.Contains(c, "_ipc_") {
		c = strings.TrimSuffix(c, "_handle")
	}
	c = resultPrefix.ReplaceAllString(c, "ZE")[len("ze"):]
	if c[0] == 's' || strings.HasPrefix(c, "S_") {
		c = "sysman_" + c[1:]
	}
	version := twoNumbers.FindString(c)
	return strings.ReplaceAll(exported(strings.TrimSuffix(c, version)), "EXT", "Ext") + strings.TrimPrefix(version, "_")
}
