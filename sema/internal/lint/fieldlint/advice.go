package fieldlint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (l *linter) missingSelector(n tree.Node, message string) {
	if n.Kind() == tree.Map && n.Get("labelSelector").Kind() == tree.Null {
		l.advise(code.NoSelector.Warning(n.Key("labelSelector").Span(), "%s", message).WithHelp("%s", l.selectorHelp()))
	}
}

func (l *linter) emptySpreadSelector(n tree.Node) {
	s := n.Get("labelSelector")
	if s.Kind() == tree.Map && s.Get("matchLabels").Len()+s.Get("matchExpressions").Len()+n.Get("matchLabelKeys").Len() == 0 {
		l.advise(code.NoSelector.Warning(n.Key("labelSelector").Span(), "in a spread constraint an empty labelSelector counts no pods, so this spreads nothing").
			WithHelp("%s", l.selectorHelp()))
	}
}

func (l *linter) selectorHelp() string {
	if l.template != nil {
		if own := l.template.Self.Known(); len(own) > 0 {
			var labels []tree.Value
			for _, label := range own {
				labels = append(labels, tree.Text(label.Value).As(label.Key))
			}
			return "say which pods are meant; for this workload's own, labelSelector: {matchLabels: " + string(tree.MapOf(labels...).AppendFlow(nil)) + "}"
		}
	}
	return "say which pods are meant, under labelSelector.matchLabels"
}

func (l *linter) negativeSelectors(term tree.Node) {
	if operator, only := onlyExcludes(term.Get("labelSelector")); only && l.inside("podAffinity") && term.Get("matchLabelKeys").Len() == 0 {
		l.advise(code.NegativeAffinity.Warning(operator.Span(), "podAffinity with only %s draws the pod to any other pod, and keeps it away from none", operator.Text()).
			WithHelp("to keep away from those pods, move the term to podAntiAffinity, with In for NotIn and Exists for DoesNotExist"))
	}
	if operator, only := onlyExcludes(term.Get("namespaceSelector")); only {
		l.advise(code.NegativeAffinity.Warning(operator.Span(), "the scheduler lets a namespaceSelector with only %s match every namespace, even those it leaves out", operator.Text()).
			WithHelp("add the expression {key: kubernetes.io/metadata.name, operator: Exists}"))
	}
}

// onlyExcludes returns the first operator of a label selector that has nothing but NotIn and DoesNotExist.
func onlyExcludes(s tree.Node) (tree.Node, bool) {
	expressions := s.Get("matchExpressions")
	for _, e := range expressions.Items() {
		if !excludes(e) {
			return tree.Node{}, false
		}
	}
	first := expressions.Index(0).Get("operator")
	return first, first.Exists() && s.Get("matchLabels").Len() == 0
}

func excludes(expression tree.Node) bool {
	operator := expression.Get("operator").Text()
	return operator == "NotIn" || operator == "DoesNotExist"
}

// mostTerms bounds the search for split exclusions, which compares every pair of terms.
const mostTerms = 64

// splitExclusions reports required node terms that each let in what another excludes.
func (l *linter) splitExclusions(items []manifest.Item) {
	if len(items) < 2 {
		return
	}
	terms := slices.DeleteFunc(slices.Clone(items), func(term manifest.Item) bool {
		return term.Mark != "" || term.Constraint == nil || len(term.HandWritten) != 1 || !slices.ContainsFunc(term.HandWritten[0], isExclusion)
	})
	terms = terms[:min(len(terms), mostTerms)]
	const fix = "terms are alternatives: put the exclusions in one term's matchExpressions, where all must hold"
	for i, later := range terms {
		for _, earlier := range terms[:i] {
			if undoes(later.HandWritten[0], earlier.HandWritten[0]) {
				l.advice.Guess(ir.Guess{Kind: ir.SplitExclusions, Origin: terms[0].Constraint.Origin, Diagnostic: code.SplitExclusions.Warning(later.Node.Span(), "this term lets in the nodes that an earlier one excludes, and that one lets in the nodes that this excludes").
					WithRelated(earlier.Node.Span(), "the earlier term").WithHelp(fix)})
				return
			}
		}
	}
	// On different labels this could be meant, as "not both".
	terms = slices.DeleteFunc(terms, func(term manifest.Item) bool {
		return slices.ContainsFunc(term.HandWritten[0], func(r selector.Req) bool { return !isExclusion(r) })
	})
	if len(terms) > 1 && !terms[0].HandWritten.Within(terms[1].HandWritten) && !terms[1].HandWritten.Within(terms[0].HandWritten) {
		l.advice.Guess(ir.Guess{Kind: ir.SplitExclusions, Origin: terms[0].Constraint.Origin, Diagnostic: code.SplitExclusions.Note(terms[1].Node.Span(), "a node is kept out only if both this term and an earlier one exclude it").
			WithRelated(terms[0].Node.Span(), "the earlier term").WithHelp(fix)})
	}
}

func isExclusion(r selector.Req) bool { return r.Absent && (!r.Except || len(r.Values) > 0) }

// undoes reports whether two terms exclude by one key, and together let in all that they would without it.
func undoes(a, b selector.Term) bool {
	both := selector.Set{a, b}
	return slices.ContainsFunc(a, func(r selector.Req) bool {
		return isExclusion(r) && isExclusion(b.Get(r.Key)) && both.Covers(a.Without(r.Key)) && both.Covers(b.Without(r.Key))
	})
}
