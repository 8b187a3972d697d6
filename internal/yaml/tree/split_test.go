package tree

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestDashLinesAreFoundAtAnyOffset(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n---", "\n", "-", "--", ",", "a", strings.Repeat("b", 7), strings.Repeat(" ", 33)})
	testenv.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 10, 60).Draw(t, "pieces"), "")
		var want []int
		for i := range len(text) {
			if strings.HasPrefix(("\n" + text)[i:], "\n---") {
				want = append(want, i)
			}
		}
		for cut := range len(text) {
			if got := append(dashLines(text, 0, cut), dashLines(text, cut, len(text))...); !slices.Equal(got, want) {
				t.Fatalf("%q, cut at %d: got %v, want %v", text, cut, got, want)
			}
		}
	})
}
