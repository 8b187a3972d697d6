package conflict_test

import (
	"crypto/sha256"
	"fmt"
	"os"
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
		got := c.Schedule(podOf(rules, m.kind, namespace), offer)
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

// podOf writes the rules of a pod as a person would by hand.
func podOf(rules []rule, kind int, namespace string) *corev1.Pod {
	var near, apart []corev1.PodAffinityTerm
	var nodes []corev1.NodeSelectorRequirement
	for _, r := range rules {
		key, values, ok := strings.Cut(r.target, ":")
		if !ok {
			key, values = "app", r.target
		}
		term := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: "In", Values: strings.Split(values, ", ")}},
		}}
		if r.perZone {
			term.TopologyKey = corev1.LabelTopologyZone
		}
		switch {
		case !r.primary.has(kind):
		case r.relation == "&":
			near = append(near, term)
		case r.relation == "^":
			apart = append(apart, term)
		default:
			key = strings.Replace(key, "zone", corev1.LabelTopologyZone, 1)
			nodes = append(nodes, corev1.NodeSelectorRequirement{Key: key, Operator: "In", Values: []string{values}})
		}
	}
	affinity := &corev1.Affinity{
		PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: near},
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: apart},
	}
	if nodes != nil {
		affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: nodes}},
		}}
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: map[string]string{"app": names[kind : kind+1], "tier": tiers[kind]}},
		Spec:       corev1.PodSpec{Affinity: affinity},
	}
}
