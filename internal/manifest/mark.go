package manifest

import "strings"

// Mark is the comment that says which compile wrote a list item. A hand-written item has the empty Mark.
type Mark string

const (
	generated = "sclc:generated"
	owned     = generated + " owner="
)

// MarkOf returns the mark of an owner, who may be nameless.
func MarkOf(owner string) Mark {
	if owner == "" {
		return generated
	}
	return Mark(owned + owner)
}

// ParseMark reads the comment on an item's first line. A remark of the user's may stand before the mark.
func ParseMark(comment string) Mark {
	comment = strings.TrimSpace(comment[strings.LastIndexByte(comment, '#')+1:])
	if comment == generated || strings.HasPrefix(comment, owned) {
		return Mark(comment)
	}
	return ""
}
