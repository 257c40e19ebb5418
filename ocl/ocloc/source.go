package ocloc

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/gosycl/gosycl/internal/srctext"
)

// Source is OpenCL C.
type Source struct {
	// Name is the file's name in diagnostics, "source.cl" by default. #include looks in its folder first.
	Name string
	Text string
	// Headers are found by #include under their keys, as if they lay beside the source.
	Headers map[string]string
	// Flags are OpenCL's build options, one argument each. The value of -D may hold anything but a line
	// break, and that of -I may hold spaces. A flag that cannot reach the compiler unchanged is an error.
	Flags []string
}

// input is the name of the one file on ocloc's command line. With ".cl" in it, ocloc would read further
// options from files in the working directory.
const input = "input"

// invocation returns the command that compiles s, without a target.
func (s Source) invocation() (in invocation, err error) {
	name := cmp.Or(s.Name, "source.cl")
	if err := checkPath(name); err != nil {
		return in, err
	}
	text, err := srctext.Clean(name, s.Text)
	if err != nil {
		return in, err
	}
	flags, err := parseFlags(s.Flags)
	if err != nil {
		return in, err
	}
	text = flags.macros + `#line 1 "` + name + "\"\n" + text
	if strings.Contains(text, `R"===(`) {
		return in, fmt.Errorf(`%s holds R"===(, and ocloc would drop all that stands before it`, name)
	}
	headers, err := srctext.Headers(s.Headers)
	if err != nil {
		return in, err
	}
	dir := path.Dir(name)
	for _, h := range headers {
		in.Headers = append(in.Headers, file{path.Join(dir, h.Name), terminated(h.Text)})
	}
	options := append([]string{"-s", quote(name), "-I", quote(dir)}, flags.includes...)
	in.Args = []string{"compile", "-file", input, "-options", strings.Join(append(options, flags.others...), " ")}
	in.Sources = []file{{input, terminated(text)}}
	return in, nil
}

// terminated returns text as ocloc wants it, with a NUL that counts towards the length.
func terminated(text string) []byte { return append([]byte(text), 0) }

// flags are build options, sorted by the way in which they reach the compiler. All go to ocloc as one
// string, which has no way to escape a quote, so -D and -U become directives before the source.
type flags struct {
	macros           string
	includes, others []string
}

var macroName = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\([\pL\pN_$,. ]*\))?$`)

func parseFlags(given []string) (f flags, err error) {
	var macros strings.Builder
	for i := 0; i < len(given); i++ {
		flag := given[i]
		kind, value := flag[:min(2, len(flag))], flag[min(2, len(flag)):]
		if kind != "-D" && kind != "-U" && kind != "-I" {
			if flag == "" || strings.ContainsAny(flag, " \t\r\n\x00\"'\\") {
				return f, fmt.Errorf("ocloc cannot take the flag %q: give each argument apart, without quotes", flag)
			}
			f.others = append(f.others, flag)
			continue
		}
		if value == "" && i+1 < len(given) {
			i++
			value = given[i]
		}
		if value == "" {
			return f, fmt.Errorf("the flag %s lacks its value", kind)
		}
		if kind == "-I" {
			err = checkPath(value)
			f.includes = append(f.includes, kind, quote(value))
		} else {
			value, err = directive(kind, value)
			macros.WriteString(value)
		}
		if err != nil {
			return f, err
		}
	}
	if macros.Len() > 0 {
		f.macros = "#line 1 \"<command line>\"\n" + macros.String()
	}
	return f, nil
}

// literalsAndComments matches the closed ones in a line of C.
var literalsAndComments = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|/\*.*?\*/|//.*`)

// directive returns the line that does what -D or -U does with its argument.
func directive(kind, argument string) (string, error) {
	name, value, hasValue := strings.Cut(argument, "=")
	end := strings.TrimRight(value, " \t\f\v")
	switch {
	case !macroName.MatchString(name) || kind == "-U" && hasValue:
		return "", fmt.Errorf("the flag %q does not name a macro", kind+argument)
	case strings.ContainsAny(value, "\r\n\x00") || strings.HasSuffix(end, `\`) || strings.HasSuffix(end, "??/") ||
		strings.Contains(literalsAndComments.ReplaceAllString(value, " "), "/*"):
		return "", fmt.Errorf("the value in the flag %q does not end within its line", kind+argument)
	case kind == "-U":
		return "#undef " + name + "\n", nil
	case !hasValue:
		value = "1"
	}
	return "#define " + name + " " + value + "\n", nil
}

func checkPath(path string) error {
	if strings.ContainsAny(path, "\"\\\r\n\x00") {
		return fmt.Errorf("ocloc cannot take the path %q, which holds a quote, a backslash or a line break", path)
	}
	return nil
}

// quote returns a path as one word of ocloc's options. IGC 1.0 finds options such as -cmc anywhere in the
// string, even inside quotes, so a pair of quotes, which clang drops, follows each hyphen.
func quote(path string) string { return `"` + strings.ReplaceAll(path, "-", `-""`) + `"` }
