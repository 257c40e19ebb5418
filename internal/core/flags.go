package core

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// splitFlags returns one whole flag an element, however the user grouped them: "-DA=1 -DB=2" is two, and
// "-D", "A=1" is one. A flag starts at a dash and a letter that follow white space outside quotes, so
// values may hold spaces.
func splitFlags(given []string) ([]string, error) {
	var flags []string
	add := func(flag string) {
		flag = strings.TrimSpace(flag)
		if len(flag) > 2 && takesValue(flag[:2]) {
			flag = flag[:2] + strings.TrimSpace(flag[2:])
		}
		switch last := len(flags) - 1; {
		case flag == "":
		case last >= 0 && takesValue(flags[last]):
			flags[last] += flag
		default:
			flags = append(flags, flag)
		}
	}
	for _, text := range given {
		if strings.ContainsAny(text, "\x00\r\n") {
			return nil, fmt.Errorf("the flag %q holds a line break or a NUL", text)
		}
		start, quoted := 0, false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\\':
				i++
			case c == '"':
				quoted = !quoted
			case !quoted && (c == ' ' || c == '\t') && startsFlag(text[i+1:]):
				add(text[start:i])
				start = i
			}
		}
		add(text[start:])
	}
	if i := slices.IndexFunc(flags, takesValue); i >= 0 {
		return nil, fmt.Errorf("the flag %s lacks its value", flags[i])
	}
	for i, flag := range flags {
		if dir, ok := strings.CutPrefix(flag, `-I"`); ok {
			flags[i] = "-I" + strings.TrimSuffix(dir, `"`)
		}
	}
	return flags, nil
}

func takesValue(flag string) bool { return flag == "-D" || flag == "-U" || flag == "-I" }

func startsFlag(text string) bool {
	name := strings.TrimLeft(text, "-")
	return len(name) < len(text) && name != "" && unicode.IsLetter(rune(name[0]))
}

// forDriver reports whether a flag means anything to the compiler that makes native code of SPIR-V.
func forDriver(flag string) bool {
	option, _, _ := strings.Cut(flag, "=")
	switch option {
	case "-cl-std", "-cl-ext", "-cl-kernel-arg-info", "-cl-single-precision-constant":
		return false
	}
	return strings.HasPrefix(flag, "-cl-") || strings.HasPrefix(flag, "-ze-")
}

// driverFlags returns the flags that still count once a source has been compiled.
func driverFlags(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !forDriver(flag) && flag != "-g" })
}

// arguments returns whole flags as a command line has them, where "-include a.h" is two.
func arguments(flags []string) (args []string) {
	for _, flag := range flags {
		if option, value, ok := strings.Cut(flag, " "); ok && !forPreprocessor(flag) {
			args = append(args, option, strings.Trim(value, ` "`))
		} else {
			args = append(args, flag)
		}
	}
	return args
}

func forPreprocessor(flag string) bool { return takesValue(flag[:min(2, len(flag))]) }
