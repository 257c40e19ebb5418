package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"os"

	"github.com/disintegration/imaging"
)

// maxPixels is the most that an image may have: about 134 million, which take 1 GiB on the device, twice.
const maxPixels = 1 << 27

// pixel is red, green, blue and alpha, and a ushort4 to the kernel. The colours are multiplied by alpha, so
// that the hidden colour of a transparent pixel does not bleed into its neighbours.
type pixel [4]uint16

type picture struct {
	width, height int
	pixels        []pixel
	// deep pictures are written with 16 bits a channel.
	deep bool
}

// load reads an image of any colour model, and turns a photograph upright as its EXIF data says.
func load(path string) (picture, error) {
	file, err := os.Open(path)
	if err != nil {
		return picture{}, err
	}
	defer file.Close()
	var header bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(file, &header))
	if err != nil {
		return picture{}, fmt.Errorf("read %s as a PNG or JPEG: %w", path, err)
	}
	if n := config.Width * config.Height; n == 0 || n > maxPixels {
		return picture{}, fmt.Errorf("%s has %d×%d pixels, and the filter takes 1 to %d", path, config.Width, config.Height, maxPixels)
	}
	img, err := imaging.Decode(io.MultiReader(&header, file), imaging.AutoOrientation(true))
	if err != nil {
		return picture{}, fmt.Errorf("read %s: %w", path, err)
	}
	return fromImage(img), nil
}

func fromImage(img image.Image) picture {
	bounds := img.Bounds()
	p := picture{width: bounds.Dx(), height: bounds.Dy(), pixels: make([]pixel, bounds.Dx()*bounds.Dy())}
	switch img.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		p.deep = true
	}
	for i := range p.pixels {
		r, g, b, a := img.At(bounds.Min.X+i%p.width, bounds.Min.Y+i/p.width).RGBA()
		p.pixels[i] = pixel{uint16(r), uint16(g), uint16(b), uint16(a)}
	}
	return p
}

func (p picture) save(path string) error {
	var img draw.RGBA64Image = image.NewNRGBA(image.Rect(0, 0, p.width, p.height))
	if p.deep {
		img = image.NewNRGBA64(img.Bounds())
	}
	for i, c := range p.pixels {
		img.SetRGBA64(i%p.width, i/p.width, color.RGBA64{R: c[0], G: c[1], B: c[2], A: c[3]})
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

// rings draws rings that get finer outwards, so that the blur shows as a fading.
func rings(width, height int) picture {
	p := picture{width: width, height: height, pixels: make([]pixel, width*height)}
	for i := range p.pixels {
		x, y := i%width-width/2, i/width-height/2
		p.pixels[i] = pixel{0x1000, 0x3000, 0x7000, 0xffff}
		if math.Sin(float64(x*x+y*y)/600) > 0 {
			p.pixels[i] = pixel{0xffff, 0xc000, 0x3000, 0xffff}
		}
	}
	return p
}
