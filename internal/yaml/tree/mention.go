package tree

import "strings"

// Mentions counts the times that a word follows a "#" on its line, which is at least as often as comments have it.
// It needs no tree, and is far quicker than a search of the whole text, since few lines have a "#".
func Mentions(text, word string) (count int) {
	for {
		_, rest, found := strings.Cut(text, "#")
		if !found {
			return count
		}
		var comment string
		comment, text, _ = strings.Cut(rest, "\n")
		count += strings.Count(comment, word)
	}
}
