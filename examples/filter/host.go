package main

// blurOnHost does what blur.cl does, to check the device by.
func blurOnHost(p picture) picture {
	for _, axis := range [][2]int{{1, 0}, {0, 1}} {
		out := make([]pixel, len(p.pixels))
		for at := range out {
			sum := [4]uint32{128, 128, 128, 128}
			for i, weight := range [...]uint32{1, 8, 28, 56, 70, 56, 28, 8, 1} {
				x := min(max(at%p.width+(i-4)*axis[0], 0), p.width-1)
				y := min(max(at/p.width+(i-4)*axis[1], 0), p.height-1)
				for channel, value := range p.pixels[y*p.width+x] {
					sum[channel] += weight * uint32(value)
				}
			}
			for channel := range sum {
				out[at][channel] = uint16(sum[channel] / 256)
			}
		}
		p.pixels = out
	}
	return p
}
