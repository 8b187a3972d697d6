package ir

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Block is placement for pods of which nothing is known, such as Helm values hold. It is only linted.
type Block struct {
	At    diag.Span // where a comment would declare its pods
	Text  diag.Span
	Names string // of its keys, its object and its file
}

// Likeness grows with the signs that the block is for the pods which a term selects.
func (b Block) Likeness(pods selector.Term) (score int) {
	for _, label := range pods.FixedLabels() {
		if label.Value != "" && strings.Contains(b.Names, label.Value) {
			score += 2
		}
		if label.Value != "" && strings.Contains(b.Text.Text(), label.Value) {
			score++
		}
	}
	return score
}
