// Package spell finds what a misspelled word was meant to be, and helps to word messages.
package spell

import (
	"fmt"
	"strings"
)

// Nearest returns the candidate that word is most likely a typo of: one that differs only in letter case,
// or by about one edit in four letters.
func Nearest(word string, candidates ...string) (string, bool) {
	return Within(min(max(len(word)/4, 1), 4), word, candidates...)
}

// Within returns the first of the closest candidates that are at most the given number of edits from word.
func Within(edits int, word string, candidates ...string) (string, bool) {
	best, found := "", false
	for _, c := range candidates {
		if len(c) > len(word)+edits || len(word) > len(c)+edits {
			continue
		}
		if d := Distance(word, c); d <= edits {
			best, found = c, true
			edits = d - 1 // a later candidate must be closer
		}
	}
	return best, found
}

// Distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b, ignoring case.
func Distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, last, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := last[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}

// Count gives "1 node" or "3 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List gives "a, b and c", with the conjunction asked for. A long list is cut short.
func List(items []string, conjunction string) string {
	const maxItems = 8
	if len(items) > maxItems {
		items = append(items[:maxItems-1:maxItems-1], fmt.Sprintf("%d more", len(items)-maxItems+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// Quote puts the user's text in double quotes, cut short if it is long.
func Quote(text string) string {
	const maxBytes = 80
	if len(text) > maxBytes {
		text = strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
