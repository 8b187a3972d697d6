package conflict_test

import (
	"testing"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
	"github.com/sclc/sclc/sema/internal/conflict"
)

// Wherever the budget runs out, the conflict is either reported or owned up to, and none is invented.
func TestEveryBudgetIsHonest(t *testing.T) {
	const chain = "required: a & b\nrequired: b & c, d\nrequired: c & e\nrequired: d & e\n"
	for text, wrong := range map[string]bool{chain + "required: a ^ e": true, chain + "required: a ^ f": false} {
		file, _ := parser.Parse("SCFile", []byte(text))
		program, _ := sema.Analyze(file)
		const ample = 300
		for steps := range ample + 1 {
			result := conflict.ProveWithin(t.Context(), (*ir.Program)(program), nil, steps)
			said := map[code.Code]bool{code.Conflict: len(result.Conflicts) > 0}
			for _, d := range result.Warnings {
				said[code.Code(d.Code)] = true
			}
			conflict, gaveUp := said[code.Conflict], said[code.Budget]
			if conflict && !wrong || wrong && !conflict && !gaveUp || steps == 0 && !gaveUp || steps == ample && gaveUp {
				t.Errorf("%d steps give %v for:\n%s", steps, said, text)
			}
		}
	}
}
