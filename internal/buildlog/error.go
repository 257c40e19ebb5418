package buildlog

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	summaryLines = 5
	summaryWidth = 300
)

// errorLine matches the diagnostics of clang ("a.cl:1:2: error: ..."), of linkers and of LLVM, and not
// the source lines that clang quotes under them.
var errorLine = regexp.MustCompile(`(?i)^(\S.*: )?(fatal |llvm )?error\b[^:]{0,20}:`)

// Error reports a program that a compiler rejected. It holds the whole log and prints the first errors.
type Error struct {
	// Compiler names who rejected the program, such as "ocloc" or a device.
	Compiler string
	// Log is all that the compiler wrote.
	Log string
	// Err is the status that came with the log. It may be nil.
	Err error
}

// Error returns the first error lines of the log, or its first lines if none looks like an error.
func (e *Error) Error() string {
	text := "build failed"
	if e.Compiler != "" {
		text = e.Compiler + ": " + text
	}
	if e.Err != nil {
		text += " (" + e.Err.Error() + ")"
	}
	lines, more := firstLines(e.Log, errorLine.MatchString)
	if len(lines) == 0 {
		lines, more = firstLines(e.Log, func(line string) bool { return line != "" })
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more in the log", more))
	}
	switch len(lines) {
	case 0:
		return text + ", with an empty log"
	case 1:
		return text + ": " + lines[0]
	}
	return text + ":\n\t" + strings.Join(lines, "\n\t")
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

func firstLines(log string, wanted func(string) bool) (lines []string, more int) {
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \t\r\n\x00")
		if len(line) > summaryWidth {
			line = strings.ToValidUTF8(line[:summaryWidth], "") + "..."
		}
		switch {
		case !wanted(line):
		case len(lines) < summaryLines:
			lines = append(lines, line)
		default:
			more++
		}
	}
	return lines, more
}
