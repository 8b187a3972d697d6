package textfile

import (
	"unicode"

	"golang.org/x/text/width"
)

// Width returns the columns that text takes on a terminal, where Chinese and full-width characters take two.
// It does not depend on the locale.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		case !unicode.In(r, unicode.Mn, unicode.Cf):
			columns++
		}
	}
	return columns
}
