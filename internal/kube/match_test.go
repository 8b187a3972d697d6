package kube_test

import (
	"maps"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/test/testenv"
)

var keys = []string{"app", "tier", "hash"}

// everyLabelSet has a value that no selector names, so it shows all the ways in which a selector can treat labels.
func everyLabelSet() []labels.Set {
	all := []labels.Set{{}}
	for _, key := range keys {
		for _, without := range all {
			for _, value := range []string{"a", "b", "unnamed"} {
				all = append(all, labels.Merge(without, labels.Set{key: value}))
			}
		}
	}
	return all
}

func drawSelector(t *rapid.T) *metav1.LabelSelector {
	s := &metav1.LabelSelector{}
	for range rapid.IntRange(0, 2).Draw(t, "expressions") {
		e := metav1.LabelSelectorRequirement{
			Key:      rapid.SampledFrom(keys).Draw(t, "key"),
			Operator: rapid.SampledFrom([]metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"}).Draw(t, "operator"),
		}
		if e.Operator == "In" || e.Operator == "NotIn" {
			e.Values = rapid.SampledFrom([][]string{{"a"}, {"b"}, {"a", "b"}}).Draw(t, "values")
		}
		s.MatchExpressions = append(s.MatchExpressions, e)
	}
	return s
}

func matches(s *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(s)
	return err == nil && parsed.Matches(set)
}

// drawLabels returns partly known labels, and every label set that they could stand for.
func drawLabels(t *rapid.T) (kube.Labels, []labels.Set) {
	template := rapid.MapOf(rapid.SampledFrom(keys[:2]), rapid.SampledFrom([]string{"a", "b"})).Draw(t, "template")
	var known selector.Labels
	for _, key := range slices.Sorted(maps.Keys(template)) {
		known = append(known, selector.Label{Key: key, Value: template[key]})
	}
	where := func(keep func(labels.Set) bool) []labels.Set {
		return slices.DeleteFunc(everyLabelSet(), func(set labels.Set) bool { return !keep(set) })
	}
	hasTemplate := labels.SelectorFromSet(template).Matches
	switch rapid.SampledFrom([]string{"exact", "template", "custom", "symbolic"}).Draw(t, "knowledge") {
	case "template":
		return kube.FromTemplate(&kube.Kind{RevisionLabel: "hash"}, known, false), where(func(set labels.Set) bool {
			return hasTemplate(set) && (len(set) == len(template) || len(set) == len(template)+1 && set.Has("hash"))
		})
	case "custom":
		return kube.FromTemplate(&kube.Kind{Custom: true}, known, false), where(func(set labels.Set) bool { return hasTemplate(set) })
	case "symbolic":
		s := drawSelector(t)
		if term, _ := selector.FromLabelSelector(s); len(term) == 1 {
			return kube.Satisfying(term[0]), where(func(set labels.Set) bool { return matches(s, set) })
		}
	}
	return kube.Exactly(known), []labels.Set{template}
}

// merged does to a selector what the API server does when it creates a pod.
func merged(s *metav1.LabelSelector, term kube.Term, owner labels.Set) *metav1.LabelSelector {
	s = s.DeepCopy()
	for operator, keys := range map[metav1.LabelSelectorOperator][]string{"In": term.MatchLabelKeys, "NotIn": term.MismatchLabelKeys} {
		for _, key := range keys {
			if owner.Has(key) {
				s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{owner[key]}})
			}
		}
	}
	return s
}

// Yes must hold for every pair of pods that the two could be, and No for none. Maybe must not be said where the answer is
// the same for all, unless the term takes a value from its own pod that is unknown.
func TestSelectsAgainstEveryPossiblePod(t *testing.T) {
	answers := map[kube.Match]int{}
	testenv.Check(t, func(t *rapid.T) {
		for range 10 {
			s := drawSelector(t)
			someKeys := rapid.SliceOfN(rapid.SampledFrom(keys), 0, 1)
			term := kube.Term{MatchLabelKeys: someKeys.Draw(t, "same"), MismatchLabelKeys: someKeys.Draw(t, "other")}
			term.Selector, _ = selector.FromLabelSelector(s)
			ownLabels, owners := drawLabels(t)
			otherLabels, others := drawLabels(t)

			outcomes := map[bool]bool{}
			for _, owner := range owners {
				inPod, _ := metav1.LabelSelectorAsSelector(merged(s, term, owner))
				for _, other := range others {
					outcomes[inPod.Matches(other)] = true
				}
			}
			selection := term.Affinity(&kube.Pod{Labels: ownLabels})
			got := selection.Selects(&kube.Pod{Labels: otherLabels})
			answers[got]++
			if got == kube.Yes && outcomes[false] || got == kube.No && outcomes[true] || got == kube.Maybe && selection.Exact && len(outcomes) < 2 {
				t.Fatalf("got %d, where the outcomes are %v, for %+v", got, outcomes, term)
			}
		}
	})
	if min(answers[kube.No], answers[kube.Maybe], answers[kube.Yes]) < 50 {
		t.Errorf("too few of some answer: %v", answers)
	}
}

func TestAlternativesCanMatchBetweenThem(t *testing.T) {
	pod := kube.Satisfying(selector.Term{selector.In("app", "a", "b")})
	a, b := selector.Term{selector.In("app", "a")}, selector.Term{selector.In("app", "b")}
	if pod.Match(selector.Set{a}) != kube.Maybe || pod.Match(selector.Set{a, b}) != kube.Yes {
		t.Error("want Maybe for one of its two values, and Yes for both")
	}
}

func TestLooksIn(t *testing.T) {
	prod, dev, unnamed := kube.Namespace{Name: "prod"}, kube.Namespace{Name: "dev"}, kube.Namespace{}
	teamX := selector.Of(selector.In("team", "x"))
	someTeamX := kube.NamespaceSatisfying(teamX[0])
	notProd := kube.NamespaceSatisfying(selector.Term{selector.NotIn("kubernetes.io/metadata.name", "prod")})
	for name, c := range map[string]struct {
		in          selector.Set
		own, target kube.Namespace
		want        kube.Match
	}{
		"its own":                           {nil, prod, prod, kube.Yes},
		"another":                           {nil, prod, dev, kube.No},
		"both name none":                    {nil, unnamed, unnamed, kube.Yes},
		"one names none":                    {nil, prod, unnamed, kube.Maybe},
		"two that are known only by labels": {nil, someTeamX, someTeamX, kube.Maybe},
		"one whose labels rule it out":      {nil, prod, notProd, kube.No},
		"by name":                           {selector.Of(selector.In("kubernetes.io/metadata.name", "dev")), prod, dev, kube.Yes},
		"by labels that are unknown":        {teamX, prod, dev, kube.Maybe},
		"by labels that it lacks":           {teamX, prod, kube.NamespaceWith("dev", nil), kube.No},
		"by labels that it has":             {teamX, prod, someTeamX, kube.Yes},
	} {
		term := kube.Term{CrossNamespace: c.in != nil, Namespaces: c.in}
		selection := term.Affinity(&kube.Pod{Namespace: c.own})
		if got := selection.LooksIn(c.target); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAnEmptySelectorCountsNoPodsInASpread(t *testing.T) {
	pod := &kube.Pod{Labels: kube.Exactly(selector.Labels{{Key: "app", Value: "a"}})}
	for key, want := range map[string]kube.Match{"app": kube.Yes, "lacking": kube.No} {
		term := kube.Term{Selector: selector.All(), MatchLabelKeys: []string{key}}
		spread, affinity := term.Spread(pod), term.Affinity(pod)
		if spread.Selects(pod) != want || affinity.Selects(pod) != kube.Yes {
			t.Errorf("with the key %s, a spread gives %d and an affinity %d", key, spread.Selects(pod), affinity.Selects(pod))
		}
	}
}

func TestSelectsOwnReplicas(t *testing.T) {
	own := selector.Labels{{Key: "app", Value: "db"}}
	for _, known := range []kube.Labels{kube.FromTemplate(kindNamed(t, "StatefulSet"), own, false), kube.Satisfying(own.Term())} {
		for key, want := range map[string]bool{"app": true, "controller-revision-hash": true, "apps.kubernetes.io/pod-index": false} {
			pod, term := &kube.Pod{Labels: known}, kube.Term{Selector: selector.Set{own.Term()}, MatchLabelKeys: []string{key}}
			if selection := term.Affinity(pod); selection.SelectsOwnReplicas(pod) != want {
				t.Errorf("with the same %s, want %t", key, want)
			}
		}
	}
}
