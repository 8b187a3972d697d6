package codegen_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// placementAside returns a document's data without what a compile may change.
func placementAside(t failer, text string) any {
	return without(object(t, text), "affinity", "tolerations", "topologySpreadConstraints", "status")
}

// sameEffect compares the pod specs of two documents by what they ask of each pod and node that their words can tell apart.
// It goes by apimachinery's selectors, and knows nothing of the compiler's.
func sameEffect(t failer, got, want string) {
	t.Helper()
	a, b := specsIn(t, object(t, got)), specsIn(t, object(t, want))
	if len(a) != len(b) {
		t.Fatalf("other pods have placement in:\n%s\nthan in:\n%s", got, want)
	}
	for i := range a {
		these, those := demandsOf(t, a[i]), demandsOf(t, b[i])
		for _, name := range slices.Concat(slices.Collect(maps.Keys(these)), slices.Collect(maps.Keys(those))) {
			for _, l := range labelsFor(slices.Concat(these[name].selectors, those[name].selectors)) {
				if these[name].on(l) != those[name].on(l) {
					t.Fatalf("%s differs for %v; got:\n%s\nwant:\n%s", name, l, got, want)
				}
			}
		}
	}
}

func specsIn(t failer, data any) (specs []corev1.PodSpec) {
	switch data := data.(type) {
	case map[string]any:
		if without(data["affinity"]) != nil || without(data["tolerations"]) != nil || data["topologySpreadConstraints"] != nil {
			var spec corev1.PodSpec
			text, _ := json.Marshal(map[string]any{"affinity": data["affinity"], "tolerations": data["tolerations"], "topologySpreadConstraints": data["topologySpreadConstraints"]})
			if err := json.Unmarshal(text, &spec); err != nil {
				t.Fatalf("%v in %s", err, text)
			}
			return []corev1.PodSpec{spec}
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			specs = append(specs, specsIn(t, data[key])...)
		}
	case []any:
		for _, item := range data {
			specs = append(specs, specsIn(t, item)...)
		}
	}
	return specs
}

// demand is the items of one list that differ only in what they select.
type demand struct {
	selectors []labels.Selector
	weights   []int32
	join      string // "any", "all" or "sum"
}

func (d demand) on(l labels.Set) (score int32) {
	for i, s := range d.selectors {
		if s.Matches(l) {
			score += d.weights[i]
		}
	}
	switch d.join {
	case "any":
		return min(score, 1)
	case "all":
		return score / int32(len(d.selectors))
	}
	return score
}

func demandsOf(t failer, spec corev1.PodSpec) map[string]demand {
	all := map[string]demand{}
	add := func(name, join string, weight int32, selectors ...labels.Selector) {
		for _, s := range selectors {
			all[name] = demand{append(all[name].selectors, s), append(all[name].weights, weight), join}
		}
	}
	takeOut := func(field **metav1.LabelSelector) labels.Selector {
		s, err := metav1.LabelSelectorAsSelector(*field)
		if err != nil {
			t.Fatalf("%v", err)
		}
		*field = nil
		return s
	}
	addPods := func(name, join string, weight int32, term corev1.PodAffinityTerm) {
		s := takeOut(&term.LabelSelector)
		add(name+term.String(), join, weight, s)
	}
	addTerms := func(name, join string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for _, term := range required {
			addPods("required "+name, join, 1, term)
		}
		for _, term := range preferred {
			addPods("preferred "+name, "sum", term.Weight, term.PodAffinityTerm)
		}
	}
	for _, toleration := range spec.Tolerations {
		add(toleration.String(), "any", 1, labels.Everything())
	}
	for _, spread := range spec.TopologySpreadConstraints {
		s := takeOut(&spread.LabelSelector)
		add(spread.String(), "sum", 1, s)
	}
	if spec.Affinity == nil {
		return all
	}
	if a := spec.Affinity.PodAffinity; a != nil {
		addTerms("affinity", "all", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity.PodAntiAffinity; a != nil {
		addTerms("anti-affinity", "any", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity.NodeAffinity; a != nil {
		for _, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
			add("preferred nodes", "sum", term.Weight, nodeSelectors(t, term.Preference)...)
		}
		if required := a.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
			for _, term := range required.NodeSelectorTerms {
				term.MatchExpressions = slices.Concat(term.MatchExpressions, term.MatchFields)
				add("required nodes", "any", 1, nodeSelectors(t, term)...)
			}
		}
	}
	return all
}

// labelsFor returns every combination of the values that some selectors name, of one more, and of none.
func labelsFor(selectors []labels.Selector) []labels.Set {
	values := map[string]map[string]bool{}
	for _, s := range selectors {
		requirements, _ := s.Requirements()
		for _, r := range requirements {
			if values[r.Key()] == nil {
				values[r.Key()] = map[string]bool{"other": true}
			}
			for _, value := range r.ValuesUnsorted() {
				values[r.Key()][value] = true
			}
			if r.Operator() == "gt" || r.Operator() == "lt" {
				for n := range 6 {
					values[r.Key()][fmt.Sprint(n)] = true
				}
			}
		}
	}
	all := []labels.Set{{}}
	for key := range values {
		for _, l := range slices.Clone(all) {
			for value := range values[key] {
				all = append(all, labels.Merge(l, labels.Set{key: value}))
			}
		}
	}
	return all
}
