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
