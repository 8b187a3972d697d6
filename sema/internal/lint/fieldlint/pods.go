package fieldlint

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const addTopologyKey = "add topologyKey: kubernetes.io/hostname for nodes, or topology.kubernetes.io/zone for zones"

func (l *linter) weightedPodTerm(n tree.Node) {
	l.weight(n)
	if n.Get("podAffinityTerm").Kind() == tree.Null {
		l.refuse(n.Key("podAffinityTerm"), "add podAffinityTerm, with a labelSelector and a topologyKey", "a preferred term with no podAffinityTerm")
	}
}

func (l *linter) podTerm(n tree.Node) {
	if key := n.Get("topologyKey"); key.Str() == "" {
		l.refuse(at(n, "topologyKey"), addTopologyKey, "a pod term with no topologyKey")
	} else {
		l.labelKey(key)
		l.use(key, topology)
	}
	for _, name := range n.Get("namespaces").Items() {
		if len(validation.IsDNS1123Label(name.Str())) > 0 {
			l.refuse(name, `a namespace's name has lower-case letters, digits and "-"; for all of them, write namespaceSelector: {}`,
				"the namespace %s", spell.Quote(name.Str()))
		}
	}
	if l.labelKeys(n) {
		l.missingSelector(n, "this term has no labelSelector, so it matches no pod")
	}
	l.negativeSelectors(n)
}

func (l *linter) spread(n tree.Node) {
	l.use(n.Get("topologyKey"), topology)
	if l.partial() { // a patch's constraint is merged with its base's
		return
	}
	if skew, _ := n.Get("maxSkew").Int(); skew < 1 {
		l.refuse(at(n, "maxSkew"), "write maxSkew: 1 for the most even spread", "a spread constraint without a maxSkew of 1 or more")
	}
	if n.Get("topologyKey").Str() == "" {
		l.refuse(at(n, "topologyKey"), addTopologyKey, "a spread constraint with no topologyKey")
	}
	soft := l.oneOf(n, "whenUnsatisfiable", "DoNotSchedule", "ScheduleAnyway") && n.Get("whenUnsatisfiable").Text() == "ScheduleAnyway"
	if domains, given := n.Get("minDomains").Int(); given && domains < 1 {
		l.refuse(n.Get("minDomains"), "remove it, or give 1 or more", "a minDomains of %d", domains)
	} else if given && soft {
		l.refuse(n.Key("minDomains"), "remove it, or use DoNotSchedule", "minDomains with ScheduleAnyway")
	}
	for _, policy := range []string{"nodeAffinityPolicy", "nodeTaintsPolicy"} {
		if n.Get(policy).Kind() != tree.Null {
			l.oneOf(n, policy, "Honor", "Ignore")
		}
	}
	if l.labelKeys(n) {
		l.missingSelector(n, "this spread constraint has no labelSelector, so it counts no pods and spreads nothing")
	}
	l.emptySpreadSelector(n)
}

func (l *linter) repeatedSpreads(list tree.Node) {
	first := map[[2]string]tree.Node{}
	for _, n := range list.Items() {
		id := [2]string{n.Get("topologyKey").Str(), n.Get("whenUnsatisfiable").Str()}
		if l.stale(n) || id[0] == "" || id[1] == "" {
			continue
		}
		if earlier, again := first[id]; again {
			l.found.Add(code.Refused.Error(n.Get("topologyKey").Span(), "the API server refuses two spread constraints with the same topologyKey and whenUnsatisfiable").
				WithRelated(earlier.Span(), "the first one").WithHelp("keep one, or make one DoNotSchedule and the other ScheduleAnyway"))
		} else {
			first[id] = n.Get("topologyKey")
		}
	}
}

// labelKeys checks matchLabelKeys and mismatchLabelKeys. It reports false if they lack their selector.
func (l *linter) labelKeys(n tree.Node) bool {
	for _, name := range []string{"matchLabelKeys", "mismatchLabelKeys"} {
		if n.Get(name).Len() > 0 && n.Get("labelSelector").Kind() == tree.Null {
			l.refuse(n.Key(name), "add a labelSelector, if only labelSelector: {}", "%s without a labelSelector", name)
			return false
		}
		for _, key := range n.Get(name).Items() {
			l.labelKey(key)
		}
	}
	for _, key := range n.Get("matchLabelKeys").Items() {
		if count(n.Get("mismatchLabelKeys"), key.Str()) > 0 {
			l.refuse(key, "remove it from one of them", "the key %s in both matchLabelKeys and mismatchLabelKeys", spell.Quote(key.Str()))
		} else if l.usesOnPod(n, key.Str()) > 1 {
			l.refuse(key, "name the key once: in matchLabelKeys, or in the labelSelector",
				"each pod, even where it accepts the pods' owner: matchLabelKeys adds %s to a selector that has it already", spell.Quote(key.Str()))
			break
		}
	}
	return true
}

// usesOnPod counts how often a term's selector names a key once the API server has merged matchLabelKeys into it,
// which it does for the labels that the pod has.
func (l *linter) usesOnPod(term tree.Node, key string) (uses int) {
	if term.Get("labelSelector", "matchLabels", key).Exists() {
		uses++
	}
	for _, e := range term.Get("labelSelector", "matchExpressions").Items() {
		if e.Get("key").Str() == key {
			uses++
		}
	}
	t := l.template
	if t == nil || t.IsLivePod() { // a pod from a cluster has had its merge
		return uses
	}
	if _, has := t.Labels.Get(key); has || t.Kind.Adds(key) {
		uses += count(term.Get("matchLabelKeys"), key)
	}
	return uses
}

func count(list tree.Node, text string) (n int) {
	for _, item := range list.Items() {
		if item.Str() == text {
			n++
		}
	}
	return n
}
