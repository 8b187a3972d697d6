package conflict_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func TestVerdictsOnTheScheduler(t *testing.T) {
	c := twoZones(t)
	for _, row := range []struct {
		rules            string
		manifests, wrong bool
	}{
		{rules: "a & b; a ^ b", wrong: true},
		{rules: "a & b; b ^ a", wrong: true},
		{rules: "a & b; b & c; a ^ c", wrong: true},
		{rules: "a & b; a & c", wrong: true},
		{rules: "a & app:b; a & tier:db"},
		{rules: "a & app:c; a & tier:db", manifests: true, wrong: true},
		{rules: "a & b; b & a", wrong: true},
		{rules: "a, b & a, b"},
		{rules: "a & b, c; a ^ b, c", wrong: true},
		{rules: "a & b, c; a ^ c, d"},
		{rules: "a & b; a ^ b per zone", wrong: true},
		{rules: "a & b per zone; a ^ b"},
		{rules: "a & a; a ^ a"},
		{rules: "a & a, b; a ^ b"},
		{rules: "a @ disk:ssd; b @ disk:hdd; a & b", wrong: true},
		{rules: "a ^ b"},
		{rules: "a & b; b & c, d; c & b per zone; a ^ d"},
	} {
		var rules []rule
		for text := range strings.SplitSeq(row.rules, "; ") {
			rules = append(rules, readRule(text))
		}
		var manifests []sema.Manifest
		if row.manifests {
			manifests = everyPod()
		}
		if found := conflicts(check(t, source(rules), manifests)); len(found) > 0 != row.wrong || stuck(rules) != 0 != row.wrong {
			t.Errorf("%s: the prover says %v, and the oracle finds %04b stuck", row.rules, found, stuck(rules))
		}
		replay(t, c, rules)
	}
}

func TestOracleOnTheScheduler(t *testing.T) {
	c := twoZones(t)
	for seed := range 48 {
		replay(t, c, ruleSets("&^&^@", true).Example(seed))
	}
}

func nodeName(node int) string { return fmt.Sprint("n", node) }

func twoZones(t *testing.T) *testcluster.Cluster {
	c := testcluster.Get(t)
	for node := range len(cluster{}) {
		c.AddNodes(testcluster.Node{Name: nodeName(node), Labels: map[string]string{corev1.LabelTopologyZone: zoneOf(node), "disk": diskOf(node)}})
	}
	return c
}

// replay creates the oracle's longest witness, and then offers every pod to the whole cluster, and again to the
// first node. The scheduler must agree with the oracle at each step, and leave Pending what it calls stuck.
func replay(t *testing.T, c *testcluster.Cluster, rules []rule) {
	t.Helper()
	var moves []move
	for kind := range len(names) {
		if w := witness(rules, kind, 1); len(w) > len(moves) {
			moves = w
		}
	}
	for kind := len(names) - 1; kind >= 0; kind-- { // partners tend to come later in the alphabet
		moves = append(moves, move{kind, -1})
	}
	moves = append(moves, move{0, 0}, move{1, 0})

	var model cluster
	never := stuck(rules)
	namespace := fmt.Sprintf("case-%x", sha256.Sum256([]byte(t.Name()+source(rules))))[:20] // pods see only their own
	for i, m := range moves {
		offer, fits := "", false
		for node := range model {
			if node == m.node {
				offer = nodeName(node)
			}
			fits = fits || (m.node < 0 || node == m.node) && model.fits(rules, m.kind, node)
		}
		got := c.Schedule(plainPods.podOf(rules, m.kind, namespace), offer)
		if got.Bound() != fits || got.Bound() && never.has(m.kind) {
			t.Fatalf("step %d of %v: the scheduler says %+v, and the oracle %v, under:\n%s", i, moves, got, fits, source(rules))
		}
		for node := range model {
			if got.Node == nodeName(node) {
				if !model.fits(rules, m.kind, node) {
					t.Fatalf("step %d of %v: the oracle forbids %s under:\n%s", i, moves, got.Node, source(rules))
				}
				model[node] |= 1 << m.kind
			}
		}
	}
}

// For each feature, the scheduler is asked about pods whose fate the oracle says that the feature decides.
func TestFeaturesOnTheScheduler(t *testing.T) {
	c := twoZones(t)
	for name, team := range teams {
		c.AddNamespace(name, map[string]string{"team": team})
	}
	wanted := map[string]int{"max false": 6}
	for _, feature := range []string{"same", "other", "in", "self"} {
		wanted[feature+" true"], wanted[feature+" false"] = 4, 4
	}
	for seed := 0; len(wanted) > 0; seed++ {
		if seed == 5000 {
			t.Fatalf("too few cases were drawn in which a feature decides whether a pod fits; still wanted: %v", wanted)
		}
		s := scenarios.Example(seed)
		pods := s.showingAll().pods()
		rules := pods.readRules(s.rules)
		if slices.ContainsFunc(rules, func(r rule) bool { return r.relation == "&" && r.target == "not self" }) {
			continue // one term cannot say that of a selector with two labels
		}
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var model cluster
		var moves []move
		for range 12 {
			m := move{random.IntN(len(pods)), []int{0, 0, 0, 1, rack, 2 * rack}[random.IntN(6)]}
			if model[m.node].has(m.kind) {
				continue
			}
			fits, decided := model.fits(rules, m.kind, m.node), false
			for _, feature := range features {
				key := fmt.Sprint(feature, " ", fits)
				if wanted[key] > 0 && len(moves) > 0 && model.fits(pods.readRules(without(feature, rules)), m.kind, m.node) != fits {
					wanted[key]--
					decided = true
				}
			}
			if decided {
				confirm(t, c, s, append(moves, m), fits)
				maps.DeleteFunc(wanted, func(_ string, left int) bool { return left == 0 })
				break
			}
			if fits {
				model[m.node] |= 1 << m.kind
				moves = append(moves, m)
			}
		}
	}
}

// without rewrites the rules as one would read them who had missed a feature.
func without(feature string, rules []rule) (texts []string) {
	for _, r := range rules {
		clause := map[string]string{"same": r.same, "other": r.other, "in": r.in}[feature]
		switch {
		case clause != "":
			texts = append(texts, strings.Replace(r.text, " "+feature+" "+clause, "", 1))
		case feature == "self":
			texts = append(texts, strings.Replace(r.text, "self", "a", 1))
		case feature != r.relation:
			texts = append(texts, r.text)
		}
	}
	return texts
}

// confirm makes the moves, of which all but the last must succeed, and then empties the cluster.
func confirm(t *testing.T, c *testcluster.Cluster, s scenario, moves []move, lastFits bool) {
	t.Helper()
	pods := s.pods()
	for i, m := range moves {
		got := c.Schedule(pods.podOf(pods.readRules(s.rules), m.kind, pods[m.kind].namespace), nodeName(m.node))
		if fits := i < len(moves)-1 || lastFits; got.Bound() != fits {
			t.Fatalf("step %d of %v: the scheduler says %+v, and the oracle %v, for:\n%v", i, moves, got, fits, s)
		}
		if got.Bound() {
			defer c.Delete(got.Path)
		}
	}
}

// podOf writes the rules of a pod as a person would by hand.
func (pods population) podOf(rules []rule, kind int, namespace string) *corev1.Pod {
	var affinity, antiAffinity []corev1.PodAffinityTerm
	var nodes []corev1.NodeSelectorRequirement
	var spec corev1.PodSpec
	for _, r := range rules {
		switch {
		case !r.primary.has(kind):
		case r.relation == "&":
			affinity = append(affinity, pods[kind].termsOf(r)...)
		case r.relation == "^":
			antiAffinity = append(antiAffinity, pods[kind].termsOf(r)...)
		case r.relation == "max":
			term := pods[kind].termsOf(r)[0]
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
				MaxSkew: int32(r.most), MinDomains: new(int32(math.MaxInt32)), WhenUnsatisfiable: corev1.DoNotSchedule,
				TopologyKey: term.TopologyKey, LabelSelector: term.LabelSelector, MatchLabelKeys: term.MatchLabelKeys,
			})
		default:
			key, _, _ := strings.Cut(r.target, ":")
			values := strings.Split(strings.ReplaceAll(r.target, key+":", ""), ", ")
			key = strings.Replace(key, "zone", corev1.LabelTopologyZone, 1)
			nodes = append(nodes, corev1.NodeSelectorRequirement{Key: key, Operator: "In", Values: values})
		}
	}
	spec.Affinity = &corev1.Affinity{
		PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: affinity},
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: antiAffinity},
	}
	if nodes != nil {
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: nodes}},
		}}
	}
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: pods[kind].podLabels}, Spec: spec}
}

func (p replica) termsOf(r rule) (terms []corev1.PodAffinityTerm) {
	for _, selector := range p.selectorsOf(r.target) {
		term := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: selector}
		if r.perZone {
			term.TopologyKey = corev1.LabelTopologyZone
		}
		if key := p.labelKey(r.same); key != "" && selector.MatchLabels[key] == "" { // the API server refuses a key in both
			term.MatchLabelKeys = []string{key}
		}
		if key := p.labelKey(r.other); key != "" {
			term.MismatchLabelKeys = []string{key}
		}
		switch r.in {
		case "":
		case "*":
			term.NamespaceSelector = &metav1.LabelSelector{}
		case "team:data":
			term.NamespaceSelector = expression("team", "In", "data")
		case "not shop":
			term.NamespaceSelector = expression(corev1.LabelMetadataName, "NotIn", "shop")
		default:
			term.Namespaces = strings.Split(r.in, ", ")
		}
		terms = append(terms, term)
	}
	return terms
}

func (p replica) selectorsOf(target string) (selectors []*metav1.LabelSelector) {
	switch key, values, isLabel := strings.Cut(target, ":"); {
	case target == "self":
		return append(selectors, &metav1.LabelSelector{MatchLabels: p.selector})
	case target == "not self":
		for _, key := range slices.Sorted(maps.Keys(p.selector)) {
			selectors = append(selectors, expression(key, "NotIn", p.selector[key]))
		}
		return selectors
	case strings.HasPrefix(target, "self, "):
		return append(p.selectorsOf("self"), p.selectorsOf(strings.TrimPrefix(target, "self, "))...)
	case isLabel:
		return append(selectors, expression(key, "In", values))
	}
	return append(selectors, expression("app", "In", strings.Split(target, ", ")...))
}

func expression(key string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
}
