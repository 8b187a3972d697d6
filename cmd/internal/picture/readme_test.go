package picture_test

import (
	"bytes"
	"flag"
	"image/png"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

var update = flag.Bool("update", false, "take docs/picture.png anew")

// Fonts differ between machines, so this holds the screenshot only to its size.
func TestScreenshot(t *testing.T) {
	const path, width, height, mostBytes = "../../../docs/picture.png", 1200, 872, 150_000
	if *update {
		b := newTab(t)
		b.resize(width, height)
		b.load(shop("--lose", "zone", "--lose", "node").page(t)).click("#losses button", "zone-a")
		shot, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(t, err)
		must(t, os.WriteFile(path, shot, 0o644))
	}
	shot, err := os.ReadFile(path)
	must(t, err)
	size, err := png.DecodeConfig(bytes.NewReader(shot))
	if err != nil || size.Width != width || size.Height != height || len(shot) > mostBytes {
		t.Errorf("%s is %d by %d in %d bytes: %v", path, size.Width, size.Height, len(shot), err)
	}
}
