package includes

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// lexer splits C or C++ into just enough tokens to tell directives from comments and literals. Its text has LF
// line ends and no splices.
type lexer struct {
	rest string
	cpp  bool // raw strings and digit separators
	// usedCPP is set once either has been met.
	usedCPP bool
}

// next returns a token, which is "\n" at the end of a line and of the text.
func (l *lexer) next() string {
	l.skipSpace()
	switch {
	case l.rest == "":
		return "\n"
	case l.rest[0] == '"' || l.rest[0] == '\'':
		return l.take(literalLength(l.rest))
	case strings.HasPrefix(l.rest, "%:"):
		return l.take(2)
	case !isWord(l.rest[0]):
		return l.take(1)
	}
	number := l.cpp && '0' <= l.rest[0] && l.rest[0] <= '9'
	n := 1
	for n < len(l.rest) && (isWord(l.rest[n]) || number && l.rest[n] == '\'' && n+1 < len(l.rest) && isWord(l.rest[n+1])) {
		n++
	}
	l.usedCPP = l.usedCPP || number && strings.Contains(l.rest[:n], "'")
	switch l.rest[:n] {
	case "R", "LR", "uR", "UR", "u8R":
		if l.cpp {
			raw := rawLength(l.rest[n:])
			n, l.usedCPP = n+raw, l.usedCPP || raw > 0
		}
	}
	return l.take(n)
}

// headerName reads "name" or <name>, in which neither escapes nor comments count.
func (l *lexer) headerName() reference {
	l.skipSpace()
	quoted := strings.HasPrefix(l.rest, `"`)
	stop := "\"\n"
	if !quoted {
		if !strings.HasPrefix(l.rest, "<") {
			return reference{}
		}
		stop = ">\n"
	}
	n := strings.IndexAny(l.rest[1:], stop) + 1
	if n == 0 || l.rest[n] == '\n' {
		return reference{}
	}
	return reference{name: strings.Clone(l.take(n + 1)[1:n]), quoted: quoted}
}

func (l *lexer) skipSpace() {
	for l.rest != "" && l.rest[0] != '\n' {
		r, size := utf8.DecodeRuneInString(l.rest)
		switch {
		case r == 0 || r == '\u180e' || unicode.IsSpace(r): // Clang passes over all of these, with a warning
			l.take(size)
		case r != '/':
			return
		case strings.HasPrefix(l.rest, "/*"):
			_, l.rest, _ = strings.Cut(l.rest[2:], "*/")
		case strings.HasPrefix(l.rest, "//"):
			comment, _, _ := strings.Cut(l.rest, "\n")
			l.take(len(comment))
		default:
			return
		}
	}
}

func (l *lexer) take(n int) string {
	token := l.rest[:n]
	l.rest = l.rest[n:]
	return token
}

// literalLength ends an unclosed literal with its line, as Clang does for an apostrophe in skipped text.
func literalLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\n':
			return i
		case s[i] == s[0]:
			return i + 1
		case s[i] == '\\' && !strings.HasPrefix(s[i+1:], "\n"):
			i++
		}
	}
	return len(s)
}

// rawLength returns the length of the raw string at the start of s, less its prefix, or 0 if there is none.
func rawLength(s string) int {
	const maxDelimiter = 16
	open := strings.IndexByte(s[:min(len(s), maxDelimiter+2)], '(')
	if open < 1 || s[0] != '"' || strings.ContainsAny(s[1:open], " \t\n\\)") {
		return 0
	}
	_, after, _ := strings.Cut(s[open:], ")"+s[1:open]+`"`)
	return len(s) - len(after)
}

func isWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
