package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func encodePNG(t *testing.T, img image.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, png.Encode(&b, img))
	return b.Bytes()
}

func encodeJPEG(t *testing.T, img image.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, jpeg.Encode(&b, img, &jpeg.Options{Quality: 100}))
	return b.Bytes()
}

// halves paints the left and the right of an image.
func halves(img draw.Image, left, right color.Color) image.Image {
	size := img.Bounds().Size()
	for i := range size.X * size.Y {
		img.Set(i%size.X, i/size.X, []color.Color{left, right}[2*(i%size.X)/size.X])
	}
	return img
}

// filter runs the program on a file, checks that the file is left alone, and returns the result.
func filter(t *testing.T, selector, name string, content []byte) image.Image {
	t.Helper()
	dir := t.TempDir()
	input := filepath.Join(dir, name+".img")
	require.NoError(t, os.WriteFile(input, content, 0o600))
	require.NoError(t, run(t.Context(), io.Discard, selector, input, dir))
	require.Equal(t, content, Must(os.ReadFile(input))(t))
	return Must(png.Decode(bytes.NewReader(Must(os.ReadFile(filepath.Join(dir, name+"-blurred.png")))(t))))(t)
}

func requireColour(t *testing.T, want, got color.Color, tolerance float64) {
	t.Helper()
	channels := func(c color.Color) []uint32 { r, g, b, a := c.RGBA(); return []uint32{r, g, b, a} }
	require.InDeltaSlice(t, channels(want), channels(got), tolerance)
}

func TestKindsOfImage(t *testing.T) {
	const lossy = 0x400
	size := image.Rect(0, 0, 37, 11)
	red, blue := color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}
	dark, light := color.Gray{Y: 30}, color.Gray{Y: 200}
	deepGrey, deepColour := color.Gray16{Y: 0x1234}, color.RGBA64{R: 0x0102, G: 0x0304, B: 0x0506, A: 0xffff}
	faint := color.NRGBA{G: 255, A: 100}
	kinds := []struct {
		name        string
		content     []byte
		left, right color.Color
		tolerance   float64
	}{
		{"été 写真 $(x) 'a'", encodePNG(t, halves(image.NewRGBA(size), red, blue)), red, blue, 0},
		{"grey", encodePNG(t, halves(image.NewGray(size), dark, light)), dark, light, 0},
		{"paletted", encodePNG(t, halves(image.NewPaletted(size, palette.WebSafe), red, blue)), red, blue, 0},
		{"16-bit grey", encodePNG(t, halves(image.NewGray16(size), deepGrey, light)), deepGrey, light, 0},
		{"16-bit colour", encodePNG(t, halves(image.NewRGBA64(size), deepColour, red)), deepColour, red, 0},
		{"alpha", encodePNG(t, halves(image.NewNRGBA(size), faint, color.Transparent)), faint, color.Transparent, 0},
		{"JPEG", encodeJPEG(t, halves(image.NewRGBA(size), red, blue)), red, blue, lossy},
		{"grey JPEG", encodeJPEG(t, halves(image.NewGray(size), dark, light)), dark, light, lossy},
		{"CMYK JPEG", Must(os.ReadFile("testdata/cmyk.jpg"))(t), red, blue, lossy},
	}
	Each(t, func(r Rig) {
		for _, kind := range kinds {
			r.Run(kind.name, func(t *testing.T) {
				out := filter(t, r.Info.ID, kind.name, kind.content)
				require.Equal(t, size, out.Bounds())
				requireColour(t, kind.left, out.At(0, 0), kind.tolerance)
				requireColour(t, kind.right, out.At(36, 10), kind.tolerance)
				require.NotEqual(t, out.At(0, 5), out.At(18, 5), "the edge is blurred")
			})
		}
	})
}

func TestOnePointSpreadsIntoTheWindow(t *testing.T) {
	Each(t, func(r Rig) {
		in := picture{width: 13, height: 11, pixels: make([]pixel, 13*11)}
		in.pixels[5*13+6][0] = 0xffff
		out := Must(blurOnDevice(r.Context(), r.Device, blurSource, in))(r)
		for offset, weight := range []int{70, 56, 28, 8, 1, 0} {
			require.InDelta(r, 70*weight, out.pixels[5*13+6-offset][0], 1)
			require.InDelta(r, 70*weight, out.pixels[(5+offset)*13+6][0], 1)
		}
	})
}

func TestOddSizes(t *testing.T) { Each(t, oddSizes) }

func oddSizes(r Rig) {
	for _, size := range [][2]int{{1, 1}, {1, 67}, {67, 1}, {16, 32}, {53, 17}} {
		in := rings(size[0], size[1])
		require.Equal(r, blurOnHost(in), Must(blurOnDevice(r.Context(), r.Device, blurSource, in))(r))
	}
}

func TestHiddenColourDoesNotBleed(t *testing.T) {
	img := halves(image.NewNRGBA(image.Rect(0, 0, 20, 3)), color.NRGBA{G: 255, A: 255}, color.NRGBA{R: 255})
	edge := filter(t, Find(t, "pocl").ID, "logo", encodePNG(t, img)).At(10, 1).(color.NRGBA)
	require.Equal(t, color.NRGBA{G: 255, A: 93}, edge)
}

func TestPhotographIsTurnedUpright(t *testing.T) {
	plain := encodeJPEG(t, halves(image.NewGray(image.Rect(0, 0, 32, 8)), color.Black, color.White))
	// An EXIF segment whose one tag says to turn the image a quarter clockwise.
	exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00")
	out := filter(t, Find(t, "pocl").ID, "photo", slices.Concat(plain[:2], exif, plain[2:]))
	require.Equal(t, image.Rect(0, 0, 8, 32), out.Bounds())
	requireColour(t, color.Black, out.At(7, 0), 0x400)
}

func TestDrawsAnImage(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var report bytes.Buffer
	require.NoError(t, run(t.Context(), &report, Find(t, "pocl").ID, "", dir))
	require.Contains(t, report.String(), filepath.Join(dir, "rings-blurred.png"))
	require.Equal(t, 960, Must(load(filepath.Join(dir, "rings-blurred.png")))(t).width)
}

func TestRefuses(t *testing.T) {
	good := encodePNG(t, image.NewGray(image.Rect(0, 0, 9, 9)))
	huge := slices.Clone(good)
	binary.BigEndian.PutUint64(huge[16:], 100000<<32|100000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for want, content := range map[string][]byte{
		"as a PNG or JPEG":  []byte("some text"),
		"unexpected EOF":    good[:len(good)-6],
		"100000×100000":     huge,
		"link to the input": good,
	} {
		dir := t.TempDir()
		input := filepath.Join(dir, "a.png")
		require.NoError(t, os.WriteFile(input, content, 0o600))
		require.NoError(t, os.Link(input, filepath.Join(dir, "a-blurred.png")))
		require.ErrorContains(t, run(t.Context(), io.Discard, "", input, dir), want)
		require.Equal(t, content, Must(os.ReadFile(input))(t))
	}
}
