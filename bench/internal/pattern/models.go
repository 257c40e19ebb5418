package pattern

import (
	"math"
	"math/rand/v2"
)

// Family is a kind of program. Its dimensions are drawn at random.
type Family struct {
	Name  string
	Mixed bool // random sizes on a chain, so both of its graphs order the steps alike
	draw  func(*Program, *rand.Rand)
}

// New returns the family's program for a seed.
func (f Family) New(seed uint64) *Program {
	p := new(Program)
	f.draw(p, rand.New(rand.NewPCG(seed, 0)))
	return p
}

// Families returns every kind of program.
func Families() []Family {
	return []Family{
		{"MLP", false, mlp},
		{"MLP with backward pass", false, training},
		{"ResNet", false, resNet},
		{"U-Net", false, uNet},
		{"Transformer block", false, transformer},
		{"Image pyramid", false, pyramid},
		{"Random graph, 300, 1 kB to 16 MB", false, randomGraph},
		{"Mixed, 100, 1 kB to 16 MB", true, mixed(100, 20, logUniform)},
		{"Mixed, 500, 1 kB to 16 MB", true, mixed(500, 60, logUniform)},
		{"Mixed, 2000, 1 kB to 16 MB", true, mixed(2000, 200, logUniform)},
		{"Mixed, 300, uniform to 4 MB", true, mixed(300, 40, uniform)},
	}
}

func pick(r *rand.Rand, choices ...int) int { return choices[r.IntN(len(choices))] }

// forward adds dense layers and returns their activations, the input first.
func forward(p *Program, r *rand.Rand) []int {
	batch := pick(r, 1, 32, 100, 256)
	xs := []int{p.op(batch * 784)}
	for range 4 + r.IntN(12) {
		width := pick(r, 128, 256, 300, 512, 1000, 1024, 2048, 4096)
		xs = append(xs, p.like(p.op(batch*width, xs[len(xs)-1])))
	}
	return append(xs, p.op(batch*10, xs[len(xs)-1]))
}

func mlp(p *Program, r *rand.Rand) { forward(p, r) }

func training(p *Program, r *rand.Rand) {
	xs := forward(p, r)
	gradient := p.like(xs[len(xs)-1])
	for i := len(xs) - 2; i >= 0; i-- {
		gradient = p.like(p.like(xs[i], gradient), xs[i])
	}
}

func resNet(p *Program, r *rand.Rand) {
	batch, side := pick(r, 1, 8, 32), pick(r, 160, 224, 256, 320)
	conv := func(x, side, channels int) int { return p.like(p.op(batch*side*side*channels, x)) }
	x := conv(p.op(batch*side*side*3), side/2, 64)
	side /= 4
	x = p.op(batch*side*side*64, x)
	for stage, blocks := range []int{3, 4, pick(r, 6, 23, 36), 3} {
		channels := 64 << stage
		for i := range blocks {
			y := conv(x, side, channels)
			if i == 0 && stage > 0 {
				side /= 2
			}
			y = conv(conv(y, side, channels), side, 4*channels)
			if i == 0 {
				x = conv(x, side, 4*channels)
			}
			x = p.like(y, x)
		}
	}
	p.op(batch*1000, p.op(batch*2048, x))
}

func uNet(p *Program, r *rand.Rand) {
	side, channels := pick(r, 256, 384, 512, 640), pick(r, 16, 32, 48, 64)
	shrink := pick(r, 0, 2) // without padding, a convolution loses its border
	convs := func(x int) int {
		for range 2 {
			side -= shrink
			x = p.like(p.op(side*side*channels, x))
		}
		return x
	}
	x := p.op(side * side * 3)
	var skips []int
	for range 3 + r.IntN(3) {
		x = convs(x)
		skips = append(skips, x)
		side /= 2
		x = p.op(side*side*channels, x)
		channels *= 2
	}
	x = convs(x)
	for i := range skips {
		side, channels = 2*side, channels/2
		x = convs(p.op(2*side*side*channels, p.op(side*side*channels, x), skips[len(skips)-1-i]))
	}
	p.op(side*side*2, x)
}

func transformer(p *Program, r *rand.Rand) {
	length, heads := pick(r, 77, 128, 197, 512, 1024, 2048), pick(r, 8, 12, 16, 32)
	values := length * heads * 64
	x := p.op(values)
	for range pick(r, 1, 2, 12) {
		normal := p.like(x)
		q, k, v := p.like(normal), p.like(normal), p.like(normal)
		attention := p.like(p.op(heads*length*length, q, k))
		x = p.like(x, p.like(p.op(values, attention, v)))
		hidden := p.like(p.op(4*values, p.like(x)))
		x = p.like(x, p.op(values, hidden))
	}
}

// pyramid builds a Laplacian pyramid and collapses it again.
func pyramid(p *Program, r *rand.Rand) {
	w, h, channels := pick(r, 640, 1280, 1920, 4032), pick(r, 480, 720, 1080, 3024), pick(r, 1, 3, 4)
	x := p.op(w * h * channels)
	var details []int
	for range 4 + r.IntN(4) {
		fine := w * h * channels
		blurred := p.like(p.like(x))
		w, h = (w+1)/2, (h+1)/2
		coarse := p.op(w*h*channels, blurred)
		details = append(details, p.like(x, p.op(fine, coarse)))
		x = coarse
	}
	for i := range details {
		detail := details[len(details)-1-i]
		x = p.like(detail, p.op(int(p.Sizes[detail]/4), x))
	}
}

func logUniform(r *rand.Rand) int { return int(math.Exp2(8 + 14*r.Float64())) }
func uniform(r *rand.Rand) int    { return 1 + r.IntN(1<<20) }

// mixed draws a chain of steps whose results live for up to life steps, and one in twenty for any time.
func mixed(steps, life int, floats func(*rand.Rand) int) func(*Program, *rand.Rand) {
	return func(p *Program, r *rand.Rand) {
		reads := make([][]int, steps+1)
		for i := range steps {
			b := p.op(floats(r), reads[i]...)
			last := i + 1 + r.IntN(life)
			if r.IntN(20) == 0 {
				last = i + 1 + r.IntN(steps)
			}
			reads[i+1] = append(reads[i+1], b)
			if last = min(last, steps); last > i+1 {
				reads[last] = append(reads[last], b)
			}
		}
		p.op(1, reads[steps]...)
	}
}

// randomGraph draws steps that read recent results. Each result is read, and about six steps can run at once.
func randomGraph(p *Program, r *rand.Rand) {
	const width = 6
	p.op(logUniform(r))
	for i := 1; i < 300; i++ {
		p.op(logUniform(r), max(0, i-width), max(0, i-1-r.IntN(3*width)))
	}
}
