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

// directive starts the comments that sclc reads. Outside the items of a List, they are about all of it.
const directive = "sclc:"

// Mentions is that function, for a word that starts with "sclc:". Most documents have none, and are searched only once.
func (d *Doc) Mentions(word string) int {
	if d.noDirective {
		return 0
	}
	return Mentions(d.Text, word)
}
