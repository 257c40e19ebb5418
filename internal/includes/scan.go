package includes

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// reference is a header that a text names. The name is empty if a macro supplies it.
type reference struct {
	name   string
	quoted bool
}

var (
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	trigraphs = strings.NewReplacer("??=", "#", "??/", `\`, "??'", "^", "??(", "[", "??)", "]", "??!", "|", "??<", "{", "??>", "}", "??-", "~")
	// Clang allows white space after the backslash, and takes LF CR as one line end there.
	splice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[ \t\f\v]*(\r\n|\n\r|\n|\r)`) })
)

// scan returns the references in text. Whether trigraphs, raw strings and digit separators count depends on the
// language and the driver, so it reads the text in each way.
func scan(text string) ([]reference, error) {
	readings := []string{strings.TrimPrefix(text, "\ufeff")}
	if strings.Contains(text, "??") {
		readings = append(readings, trigraphs.Replace(readings[0]))
	}
	s := scanner{seen: map[reference]bool{}}
	for _, reading := range readings {
		reading = lineEnds.Replace(splice().ReplaceAllLiteralString(reading, ""))
		for _, cpp := range []bool{true, false} {
			s.lexer = lexer{rest: reading, cpp: cpp}
			for s.rest != "" {
				if err := s.line(); err != nil {
					return nil, err
				}
			}
			if !s.usedCPP {
				break // C reads it the same
			}
		}
	}
	return s.found, nil
}

type scanner struct {
	lexer
	found []reference
	seen  map[reference]bool
}

func (s *scanner) line() error {
	var directive, previous string
	token := s.next()
	if token == "#" || token == "%:" {
		directive = s.next()
		token = directive
	}
	_, nextLine, _ := strings.Cut(s.rest, "\n")
	message := directive == "error" || directive == "warning" ||
		directive == "pragma" && strings.HasPrefix(strings.TrimLeft(s.rest, " \t"), "mark")
	switch directive {
	case "include", "include_next", "import", "embed", "__include_macros":
		s.add(s.headerName())
	}
	for ; token != "\n"; token = s.next() {
		switch token {
		case "__DATE__", "__TIME__", "__TIMESTAMP__":
			return fmt.Errorf("uses %s", token)
		case "__has_include", "__has_include_next", "__has_embed":
			if err := s.probe(directive, previous); err != nil {
				return err
			}
		}
		if token[len(token)-1] == '"' && strings.Contains(token, ".incbin") {
			return errors.New("has the assembler read a file")
		}
		if token != "(" {
			previous = token
		}
	}
	// A message is plain text where it takes effect, but can open a comment where it is skipped.
	if message && len(s.rest) != len(nextLine) {
		return fmt.Errorf("has a comment that runs on from #%s", directive)
	}
	return nil
}

// probe reads what follows __has_include.
func (s *scanner) probe(directive, previous string) error {
	switch previous {
	case "defined", "ifdef", "ifndef", "elifdef", "elifndef", "define", "undef":
		return nil
	}
	var r reference
	if s.next() == "(" {
		r = s.headerName()
	}
	// In a macro, a quoted name is looked for beside whichever file uses it.
	if r.name == "" || r.quoted && directive == "define" {
		return errors.New("uses __has_include through a macro")
	}
	s.add(r)
	return nil
}

func (s *scanner) add(r reference) {
	if !s.seen[r] {
		s.seen[r] = true
		s.found = append(s.found, r)
	}
}
