package tree

import "testing"

func TestMentions(t *testing.T) {
	for text, want := range map[string]int{
		"":                               0,
		"a: word\n":                      0,
		"word: 1 # other\nword: 2\n":     0,
		"a: 1 # word":                    1,
		"# word, word # word\r\n#word\n": 4,
		"a: '#' # word\nb: word\n":       1,
	} {
		if got := Mentions(text, "word"); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
