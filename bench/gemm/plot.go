//go:build linux

package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
)

// plot draws each shape's ratio to the best peer as a dot on a logarithmic axis, with a row for each series.
func plot(title string, all []series) []byte {
	const left, width, top, pitch = 160.0, 560.0, 64.0, 24.0
	all = slices.DeleteFunc(slices.Clone(all), func(s series) bool { return len(s.ranked()) == 0 })
	low, high := -1.0, 2.0
	for _, s := range all {
		for _, r := range s.ranked() {
			low, high = min(low, math.Floor(math.Log2(r.ratio()))), max(high, math.Ceil(math.Log2(r.ratio())))
		}
	}
	x := func(ratio float64) float64 { return left + width*(math.Log2(ratio)-low)/(high-low) }
	bottom := top + pitch*float64(len(all))

	var b bytes.Buffer
	add := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" font-family="sans-serif" font-size="13">`, left+width+70, bottom+32)
	add(`<rect width="100%%" height="100%%" fill="white"/>`)
	add(`<text x="12" y="24" font-size="15" font-weight="bold">%s</text>`, html.EscapeString(title))
	add(`<text x="12" y="44" fill="#555">Speed over that of the best peer. A dot is a shape, and a bar the geometric mean.</text>`)
	for power := low; power <= high; power++ {
		colour := "#ddd"
		if power == 0 {
			colour = "#555"
		}
		add(`<path d="M%.1f %gV%g" stroke="%s"/>`, x(math.Exp2(power)), top, bottom, colour)
		add(`<text x="%.1f" y="%g" text-anchor="middle">%g×</text>`, x(math.Exp2(power)), bottom+20, math.Exp2(power))
	}
	for i, s := range all {
		y := top + pitch*(float64(i)+0.5)
		add(`<text x="12" y="%g">%s, %s</text>`, y+4, s.name, s.element)
		for _, r := range s.ranked() {
			add(`<circle cx="%.1f" cy="%g" r="4" fill="%s" fill-opacity="0.5"><title>%v</title></circle>`,
				x(r.ratio()), y, map[string]string{"float32": "#0072b2", "float64": "#d55e00"}[s.element], r.shape)
		}
		ratio := mean(s.ranked(), result.ratio)
		add(`<path d="M%.1f %gv18" stroke="black" stroke-width="2.5"/>`, x(ratio), y-9)
		add(`<text x="%g" y="%g">%.2f×</text>`, left+width+16, y+4, ratio)
	}
	add(`</svg>`)
	return b.Bytes()
}
