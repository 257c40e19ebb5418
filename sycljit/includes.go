package sycljit

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// Includes says what a compile took from disk. A path is relative, to the working directory, only if a flag or
// the source's Dir was. It may hold "..", which must not be cleaned away, since it may follow a link.
type Includes struct {
	// Files are all that were included, at any depth, with system and SYCL headers.
	Files []string
	// Dirs are the folders that were searched, followed by those that would be if they existed. A file that
	// appears in one of them, or beside one of Files, may change the result.
	Dirs []string
}

var (
	makeWord    = regexp.MustCompile(`(?:\\ |\S)+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
	searchList  = regexp.MustCompile(`(?ms)^#include "\.\.\." search starts here:$(.*)^End of search list\.$`)
	searched    = regexp.MustCompile(`(?m)^ (.+)$`)
	nonexistent = regexp.MustCompile(`(?m)^ignoring nonexistent directory "(.+)"$`)
)

// readIncludes reads the compiler's rule for make and its output for -v. It returns nil if they are not whole.
func readIncludes(rule, verbose string) *Includes {
	_, rule, ok := strings.Cut(strings.ReplaceAll(rule, " \\\n", " "), ": ")
	list := searchList.FindStringSubmatch(verbose)
	if !ok || list == nil {
		return nil
	}
	add := func(paths []string, path string) []string {
		if strings.HasPrefix(path, memoryRoot) {
			return paths
		}
		return append(paths, path)
	}
	var in Includes
	for _, word := range makeWord.FindAllString(rule, -1) {
		in.Files = add(in.Files, makeEscapes.Replace(word))
	}
	for _, path := range in.Files {
		if _, err := os.Stat(path); err != nil {
			return nil // make cannot spell every name
		}
	}
	for _, m := range slices.Concat(searched.FindAllStringSubmatch(list[1], -1), nonexistent.FindAllStringSubmatch(verbose, -1)) {
		in.Dirs = add(in.Dirs, m[1])
	}
	seen := map[string]bool{}
	in.Dirs = slices.DeleteFunc(in.Dirs, func(dir string) (twice bool) {
		twice, seen[dir] = seen[dir], true
		return twice
	})
	return &in
}
