package srctext

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// MaxSize is the most bytes that one source or header may have.
const MaxSize = 64 << 20

// Clean returns text without its byte order mark, which compilers skip only at the very start of a file.
// A NUL is an error, since C would drop the rest. The name is for errors.
func Clean(name, text string) (string, error) {
	if len(text) > MaxSize {
		return "", fmt.Errorf("%s has more than the %d MiB that a source may have", name, MaxSize>>20)
	}
	if i := strings.IndexByte(text, 0); i >= 0 {
		line := 1 + strings.Count(text[:i], "\n")
		return "", fmt.Errorf("%s:%d: the source holds a NUL byte; if it is UTF-16, save it as UTF-8", name, line)
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

// Header is a file that #include finds in memory.
type Header struct{ Name, Text string }

// Headers cleans in-memory headers, given by the name that #include uses, and sorts them by name. A name
// is a relative path that stays inside its folder; it is returned in its shortest form.
func Headers(headers map[string]string) ([]Header, error) {
	clean := make(map[string]string, len(headers))
	for _, given := range slices.Sorted(maps.Keys(headers)) {
		name := path.Clean(given)
		if strings.ContainsAny(name, "\x00\r\n") {
			return nil, fmt.Errorf("the header name %q holds a NUL or a line break", given)
		}
		if path.IsAbs(name) || name == "." || name == ".." || strings.HasPrefix(name, "../") {
			return nil, fmt.Errorf("the header name %q is not a relative path inside the source's folder", given)
		}
		if _, twice := clean[name]; twice {
			return nil, fmt.Errorf("two headers are named %q", name)
		}
		text, err := Clean(name, headers[given])
		if err != nil {
			return nil, err
		}
		clean[name] = text
	}
	var sorted []Header
	for _, name := range slices.Sorted(maps.Keys(clean)) {
		sorted = append(sorted, Header{name, clean[name]})
	}
	return sorted, nil
}
