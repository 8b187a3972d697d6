package spell

import "testing"

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"reqiured": "required", "REQUIRED": "required", "prefrred": "preferred", "zone": "", "": ""} {
		if got, ok := Nearest(word, "required", "preferred"); ok != (want != "") || ok && got != want {
			t.Errorf("Nearest(%q) = %q, %t; want %q", word, got, ok, want)
		}
	}
}

func TestDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{{"", "ab"}: 2, {"ab", "ba"}: 1, {"Ab", "aB"}: 0, {"kitten", "sitting"}: 3} {
		if got := Distance(pair[0], pair[1]); got != want {
			t.Errorf("Distance%q = %d, want %d", pair, got, want)
		}
	}
}
