package lint

import (
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const negativeAffinity code.Code = "negative-affinity"

var negativeAffinityCheck = Check{Codes: []code.Code{negativeAffinity}, Fields: checkNegativeAffinity}

func checkNegativeAffinity(f *fields) {
	for _, m := range f.sound {
		if m.shape != &podTerm || m.generated {
			continue
		}
		if operator, only := onlyExcludes(m.Get("labelSelector")); only && m.inside("podAffinity") && m.Get("matchLabelKeys").Len() == 0 {
			f.log.Found.Add(negativeAffinity.Warning(operator.Span(), "podAffinity with only %s draws the pod to any other pod, and keeps it away from none", operator.Text()).
				WithHelp("to keep away from those pods, move the term to podAntiAffinity, with In for NotIn and Exists for DoesNotExist"))
		}
		if operator, only := onlyExcludes(m.Get("namespaceSelector")); only {
			f.log.Found.Add(negativeAffinity.Warning(operator.Span(), "the scheduler lets a namespaceSelector with only %s match every namespace, even those it leaves out", operator.Text()).
				WithHelp("add the expression {key: kubernetes.io/metadata.name, operator: Exists}"))
		}
	}
}

// onlyExcludes returns the first operator of a label selector that has nothing but NotIn and DoesNotExist.
func onlyExcludes(s tree.Node) (tree.Node, bool) {
	expressions := s.Get("matchExpressions")
	for _, e := range expressions.Items() {
		if operator := e.Get("operator").Text(); operator != "NotIn" && operator != "DoesNotExist" {
			return tree.Node{}, false
		}
	}
	first := expressions.Index(0).Get("operator")
	return first, first.Exists() && s.Get("matchLabels").Len() == 0
}
