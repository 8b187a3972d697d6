package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
)

const splitExclusions code.Code = "split-exclusions"

var splitExclusionsCheck = Check{Codes: []code.Code{splitExclusions}, Fields: checkSplitExclusions, Offers: offerLate(splitExclusions, (*fixer).joinExclusions)}

// checkSplitExclusions reports required node terms that each let in what another excludes.
func checkSplitExclusions(f *fields) {
	terms := slices.DeleteFunc(slices.Clone(f.template.Items[ir.RequiredNodeAffinity]), func(term manifest.Item) bool {
		return term.Mark != "" || term.Constraint == nil || len(term.HandWritten) != 1 || !slices.ContainsFunc(term.HandWritten[0], isExclusion)
	})
	if len(terms) > limit.ExclusionTerms { // every pair is compared
		f.log.Found.Add(code.Budget.Note(terms[limit.ExclusionTerms].Node.Span(), "only the first %d terms that exclude nodes are searched for split exclusions", limit.ExclusionTerms).
			WithHelp("give the nodes a label that they share, and select by that"))
		terms = terms[:limit.ExclusionTerms]
	}
	report := func(severity diag.Severity, earlier, later manifest.Item, message string) {
		d := splitExclusions.At(severity, later.Node.Span(), "%s", message).WithRelated(earlier.Node.Span(), "the earlier term").
			WithHelp("terms are alternatives: put the exclusions in one term's matchExpressions, where all must hold")
		f.log.Guess(ir.Guess{Diagnostic: d, Kind: ir.SplitExclusions, Origin: terms[0].Constraint.Origin})
	}
	for i, later := range terms {
		for _, earlier := range terms[:i] {
			if cancelOut(later.HandWritten[0], earlier.HandWritten[0]) {
				report(diag.Warning, earlier, later, "this term lets in the nodes that an earlier one excludes, and that one lets in the nodes that this excludes")
				return
			}
		}
	}
	// On different labels this could be meant, as "not both".
	terms = slices.DeleteFunc(terms, func(term manifest.Item) bool {
		return !hasOnlyExclusions(term.HandWritten[0])
	})
	if len(terms) > 1 && !terms[0].HandWritten.SubsetOf(terms[1].HandWritten) && !terms[1].HandWritten.SubsetOf(terms[0].HandWritten) {
		report(diag.Note, terms[0], terms[1], "a node is kept out only if both this term and an earlier one exclude it")
	}
}

func isExclusion(r selector.Req) bool { return r.Absent && (!r.Except || len(r.Values) > 0) }

func hasOnlyExclusions(t selector.Term) bool {
	return len(t) > 0 && !slices.ContainsFunc(t, func(r selector.Req) bool { return !isExclusion(r) })
}

// cancelOut reports whether two terms exclude by one key, and together let in all that they would without it.
func cancelOut(a, b selector.Term) bool {
	both := selector.Set{a, b}
	return slices.ContainsFunc(a, func(r selector.Req) bool {
		return isExclusion(r) && isExclusion(b.Get(r.Key)) && both.Covers(a.Without(r.Key)) && both.Covers(b.Without(r.Key))
	})
}
