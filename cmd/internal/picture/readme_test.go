package picture_test

import (
	"bytes"
	"cmp"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

var update = flag.Bool("update", false, "take docs/picture.png anew")

// Fonts differ between machines, so this holds the screenshot only to its size.
func TestScreenshot(t *testing.T) {
	const path, width, height, mostBytes = "../../../docs/picture.png", 1200, 968, 150_000
	if *update {
		b := newTab(t)
		b.resize(width, height)
		b.load(shop("--lose", "zone").page(t)).click("#losses button", "zone-a")
		shot, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(t, err)
		full, err := png.Decode(bytes.NewReader(shot))
		must(t, err)
		var small bytes.Buffer
		must(t, png.Encode(&small, paletted(full)))
		must(t, os.WriteFile(path, small.Bytes(), 0o644))
	}
	shot, err := os.ReadFile(path)
	must(t, err)
	size, err := png.DecodeConfig(bytes.NewReader(shot))
	if err != nil || size.Width != width || size.Height != height || len(shot) > mostBytes {
		t.Errorf("%s is %d by %d in %d bytes: %v", path, size.Width, size.Height, len(shot), err)
	}
}

// paletted keeps 256 colours, which more than halves the file: the commonest, and then those unlike any that it has.
func paletted(full image.Image) image.Image {
	box, uses := full.Bounds(), map[color.RGBA]int{}
	for i := range box.Dx() * box.Dy() {
		uses[color.RGBAModel.Convert(full.At(i%box.Dx(), i/box.Dx())).(color.RGBA)]++
	}
	var palette color.Palette
	cells := map[[3]uint8]bool{}
	for _, c := range slices.SortedFunc(maps.Keys(uses), func(a, b color.RGBA) int { return cmp.Compare(uses[b], uses[a]) }) {
		if cell := [3]uint8{c.R / 20, c.G / 20, c.B / 20}; len(palette) < 32 || len(palette) < 256 && !cells[cell] {
			palette, cells[cell] = append(palette, c), true
		}
	}
	small := image.NewPaletted(box, palette)
	draw.Draw(small, box, full, box.Min, draw.Src)
	return small
}
