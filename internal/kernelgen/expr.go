package kernelgen

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The limits keep an expression far from what overflows the stack of a driver's compiler.
const (
	maxExprBytes = 4096
	maxDepth     = 100
)

// Expr is a user's expression that has been checked. It computes a value from its operands and the index
// alone: it has no way to reach memory, to change anything, or to end its place in the source.
type Expr struct {
	text string
	// code is one line of OpenCL C, in which the operands are a0, a1 and so on.
	code string
	// places has an entry for each token.
	places []place
}

type place struct{ inCode, inText int }

// ExprError is a mistake in an expression.
type ExprError struct {
	Expr string
	// Offset is that of the mistake, in bytes.
	Offset  int
	Message string
	// Err is the compiler's error, if it was the compiler that found the mistake.
	Err error
}

// Error shows the expression around the mistake, with a mark under it.
func (e *ExprError) Error() string {
	const reach = 60
	low := max(0, e.Offset-reach)
	shown := strings.Map(func(r rune) rune { return max(r, ' ') }, e.Expr[low:min(len(e.Expr), e.Offset+reach)])
	return fmt.Sprintf("expression, column %d: %s\n\t%s\n\t%*s", e.Offset+1, e.Message, shown, e.Offset-low+1, "^")
}

// Unwrap returns Err.
func (e *ExprError) Unwrap() error { return e.Err }

const integerNames = `u?(char|short|int|long)`

var (
	// token takes a number as C's preprocessor does, with all that sticks to it.
	token      = regexp.MustCompile(`^(?s:[A-Za-z_]\w*|\.?\d(?:[eEpP][+-]|[\w.])*|<<|>>|[<>=!]=|&&|\|\||\+\+|--|//|/\*|.)`)
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	integer    = regexp.MustCompile(`^(?i:(0x[\da-f]+|\d+)(u|l|ul|lu)?)$`)
	fraction   = regexp.MustCompile(`^(?i:((\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+|0x[\da-f]*\.?[\da-f]*p[+-]?\d+)(f?))$`)
	typeName   = regexp.MustCompile(`^(` + integerNames + `|float|double)$`)
	constant   = regexp.MustCompile(`^(true|false|INFINITY|NAN|MAXFLOAT|(FLT|DBL)_(MAX|MIN|EPSILON)|(CHAR|SHRT|INT|LONG)_(MAX|MIN)|` +
		`U(CHAR|SHRT|INT|LONG)_MAX|M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2)(_F)?)$`)
	// function matches the built-ins of OpenCL C 1.2 that take scalars and have no effect.
	function = regexp.MustCompile(`^((as|convert)_(` + integerNames + `|float|double)(_sat)?(_rt[enpz])?|` +
		`a?(cos|sin|tan)(h|pi)?|atan2(pi)?|(native_|half_)?(cos|sin|tan|exp|exp2|exp10|log|log2|log10|powr|r?sqrt)|(native|half)_(divide|recip)|` +
		`cbrt|ceil|copysign|erfc?|expm1|fabs|fdim|floor|fma|fmax|fmin|fmod|hypot|i?logb|ldexp|[lt]gamma|log1p|mad|(max|min)(mag)?|nan|` +
		`nextafter|pown?|remainder|rint|rootn|round|trunc|clamp|degrees|radians|mix|(smooth)?step|sign|signbit|(bit)?select|` +
		`abs(_diff)?|(add|sub|mad)_sat|r?hadd|clz|(mad|mul)(_hi|24)|rotate|upsample|popcount|is(finite|inf|nan|normal|ordered|unordered))$`)

	unary  = strings.Fields("+ - ! ~")
	binary = strings.Fields("+ - * / % << >> < > <= >= == != & ^ | && ||")
)

// Parse checks an expression over the named operands. Unless doubles is set or the text names that type, a
// literal such as 0.5 is a float, where C would take the whole calculation to double precision.
func Parse(text string, names []string, doubles bool) (*Expr, error) {
	for i, name := range names {
		if !identifier.MatchString(name) || typeName.MatchString(name) {
			return nil, fmt.Errorf("%q cannot be the name of an operand", name)
		}
		if slices.Index(names, name) < i {
			return nil, fmt.Errorf("two operands have the name %q", name)
		}
	}
	if len(text) > maxExprBytes {
		return nil, fmt.Errorf("the expression has %d bytes, and the limit is %d", len(text), maxExprBytes)
	}
	p := &parser{Expr: Expr{text: text}, names: names}
	for at := len(text) - len(strings.TrimPrefix(text, "\ufeff")); ; {
		at = len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
		t := token.FindString(text[at:])
		p.tokens, p.places = append(p.tokens, t), append(p.places, place{inText: at})
		if at += len(t); t == "" {
			break
		}
		doubles = doubles || strings.Contains(t, "double") && !slices.Contains(names, t)
	}
	p.doubles = doubles
	p.expression(0)
	p.expect("", "an operator")
	if p.err != nil {
		return nil, p.err
	}
	p.code = p.out.String()
	return new(p.Expr), nil
}

// parser checks the form of an expression and copies it. Precedence and types are left to the compiler.
type parser struct {
	Expr
	names   []string
	doubles bool
	// tokens end with an empty one.
	tokens []string
	next   int
	out    strings.Builder
	err    error
}

// peek returns a token to come. After a mistake there are none, which ends every loop.
func (p *parser) peek(ahead int) string {
	if p.err != nil || p.next+ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[p.next+ahead]
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = &ExprError{Expr: p.text, Offset: p.places[p.next].inText, Message: fmt.Sprintf(format, args...)}
	}
}

// emit passes the next token. The space keeps two tokens from becoming another.
func (p *parser) emit(code string) {
	p.places[p.next].inCode = p.out.Len()
	p.out.WriteString(code + " ")
	p.next++
}

func (p *parser) accept(tokens ...string) bool {
	found := p.err == nil && slices.Contains(tokens, p.peek(0))
	if found {
		p.emit(p.peek(0))
	}
	return found
}

func (p *parser) expect(token, description string) {
	if !p.accept(token) {
		p.unexpected(description)
	}
}

func (p *parser) unexpected(want string) {
	if t := p.peek(0); t != "" {
		p.fail("want %s, got %q", want, t)
	} else {
		p.fail("want %s, got the end", want)
	}
}

func (p *parser) expression(depth int) {
	p.operand(depth)
	for p.accept(binary...) {
		p.operand(depth)
	}
	if p.accept("?") {
		p.expression(depth + 1)
		p.expect(":", `an operator or ":"`)
		p.expression(depth + 1)
	}
}

func (p *parser) operand(depth int) {
	switch t := p.peek(0); {
	case depth > maxDepth:
		p.fail("it is nested more than %d deep", maxDepth)
	case p.accept(unary...):
		p.operand(depth + 1)
	case t == "(" && typeName.MatchString(p.peek(1)):
		p.emit(t)
		p.emit(p.peek(0))
		p.expect(")", `")"`)
		p.operand(depth + 1)
	case p.accept("("):
		p.expression(depth + 1)
		p.expect(")", `an operator or ")"`)
	case integer.MatchString(t):
		p.emit(t)
	case fraction.MatchString(t):
		if !p.doubles {
			t = strings.TrimRight(t, "fF") + "f"
		}
		p.emit(t)
	case !identifier.MatchString(t):
		p.unexpected("a value")
	case p.peek(1) == "(":
		p.call(depth)
	case slices.Contains(p.names, t):
		p.emit("a" + strconv.Itoa(slices.Index(p.names, t)))
	case t == "i" || constant.MatchString(t):
		p.emit(t)
	default:
		p.fail("%q is not among the operands %q", t, p.names)
	}
}

func (p *parser) call(depth int) {
	if name := p.peek(0); !function.MatchString(name) {
		p.fail("%q is not a function that an expression can call", name)
		return
	}
	p.emit(p.peek(0))
	p.emit("(")
	for more := true; more; more = p.accept(",") {
		p.expression(depth + 1)
	}
	p.expect(")", `an operator, "," or ")"`)
}

// exprFile is the name that compilers give the line of an expression.
const exprFile = "expression"

var diagnostic = regexp.MustCompile(`(?:\b` + exprFile + `:1|(<kernel>):\d+):(\d+)[^:]*: (?:error: )?(.*)`)

// Explain returns err as an *ExprError if the compiler's log has an error in the expression, and else as it is.
func (e *Expr) Explain(err error, log string) error {
	lines := strings.Split(log+"\n", "\n")
	for i, line := range lines {
		m := diagnostic.FindStringSubmatch(line)
		// NVIDIA's driver 580 ignores #line, but quotes the line under the message.
		if m == nil || !strings.Contains(line, "error") || m[1] != "" && strings.TrimSpace(lines[i+1]) != strings.TrimSpace(e.code) {
			continue
		}
		column, _ := strconv.Atoi(m[2])
		mistake := &ExprError{Expr: e.text, Message: strings.TrimSpace(m[3]), Err: err}
		for _, p := range e.places {
			if p.inCode < column {
				mistake.Offset = p.inText
			}
		}
		return mistake
	}
	return err
}
