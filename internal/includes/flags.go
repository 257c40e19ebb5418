package includes

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// options is what flags mean for the search.
type options struct {
	dirs []string
	// prelude holds the directives that -D and -include stand for.
	prelude string
}

type effect int

const (
	addsDir effect = iota
	addsFile
	defines
	none
)

// valued lists the flags that take a value, joined or as the next argument.
var valued = []struct {
	name   string
	effect effect
}{
	{"-I", addsDir}, {"--include-directory", addsDir}, {"-isystem", addsDir}, {"-iquote", addsDir}, {"-idirafter", addsDir},
	{"-include", addsFile}, {"--include", addsFile}, {"-imacros", addsFile}, {"--imacros", addsFile},
	{"-D", defines}, {"--define-macro", defines}, {"-U", none}, {"--undefine-macro", none}, {"-x", none},
}

// harmless matches the flags that read no file and leave the search alone.
var harmless = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-(` + strings.Join([]string{
		`(cl|ze)-[\w=.,+-]+`, `-?std=[\w+]+`, `spir-std=[\d.]+`, `Xs`, `create-library`, `enable-link-options`,
		`O(\d|s|z|g|fast)?`, `g(\d|line-tables-only)?`, `w`, `W[\w=+#-]*`, `pedantic(-errors)?`, `trigraphs`, `nostdinc(\+\+)?`,
		`fno-[\w=,-]+`, `f(fast-math|finite-math-only|unsafe-math-optimizations|reciprocal-math|associative-math|approx-func)`,
		`f(unroll-loops|vectorize|slp-vectorize|inline-functions|strict-aliasing|wrapv|signed-char|unsigned-char|trigraphs)`,
		`f(fp|denormal-fp|constexpr|template|bracket|error|diagnostics|offload-fp32)-[\w=,-]+`,
		`fsycl(-(device-code-split|id-queries-fit-in-int|dead-args-optimization|early-optimizations|unnamed-lambda|fp32-prec-sqrt)(=\w+)?)?`,
	}, "|") + `)$`)
})

func parseFlags(args []string) (options, error) {
	var o options
	var prelude strings.Builder
	for len(args) > 0 {
		flag := args[0]
		args = args[1:]
		if harmless().MatchString(flag) {
			continue
		}
		effect, value, ok := cutValued(flag)
		if ok && value == "" && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		// A leading "-" makes another flag, such as -include-pch; "=" and "$" stand for the sysroot; "@" names a
		// file of flags; drivers differ on quoting.
		if !ok || value == "" || strings.ContainsAny(value[:1], "-=$@") ||
			(effect == addsDir || effect == addsFile) && strings.ContainsAny(value, `'"\`) {
			return o, fmt.Errorf("the flag %q may change what is included", flag)
		}
		switch effect {
		case addsDir:
			o.dirs = append(o.dirs, value)
		case addsFile:
			prelude.WriteString(`#include "` + value + "\"\n")
		case defines:
			// The compiler reads each definition by itself: the second line ends a splice or a comment left open.
			prelude.WriteString("#define " + strings.Replace(value, "=", " ", 1) + "\n/**/\n")
		}
	}
	o.prelude = prelude.String()
	return o, nil
}

func cutValued(flag string) (_ effect, value string, ok bool) {
	for _, v := range valued {
		value, ok := strings.CutPrefix(flag, v.name)
		if ok && value != "" && strings.HasPrefix(v.name, "--") {
			value, ok = strings.CutPrefix(value, "=")
		}
		if ok {
			return v.effect, value, true
		}
	}
	return none, "", false
}

var optionWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"[^"]*"|\S)+`) })

// splitOptions splits a driver's options at white space outside double quotes, and drops the quotes.
func splitOptions(text string) ([]string, error) {
	words := optionWord().FindAllString(text, -1)
	for i, word := range words {
		for _, piece := range strings.Fields(word)[1:] {
			if piece[0] == '-' || piece[0] == '@' {
				return nil, fmt.Errorf("drivers differ on whether %s is one flag", word)
			}
		}
		words[i] = strings.ReplaceAll(word, `"`, "")
	}
	return words, nil
}
