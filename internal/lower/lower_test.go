package lower_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/lower"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type failer interface{ Fatalf(string, ...any) }

func constraint(r relation.Kind, topologyKey string, s selector.Set) ir.Constraint {
	return ir.Constraint{Origin: &ir.Origin{FromRule: true}, Relation: r, TopologyKey: topologyKey, Term: kube.Term{Selector: s}}
}

func is(key string, values ...string) selector.Set { return selector.Of(selector.In(key, values...)) }

func bind(constraints []ir.Constraint) (bound []lower.Bound) {
	for i, c := range constraints {
		r := &ir.Rule{Constraint: c, Number: i}
		bound = append(bound, lower.Bound{Rule: r, Constraint: &r.Constraint})
	}
	return bound
}

// merge lowers constraints into a pod, and returns its text and how many generated items went.
func merge(t failer, text, owner string, constraints ...ir.Constraint) (string, int) {
	root, fault := tree.ParseText("pod.yaml", text)
	if fault != nil {
		t.Fatalf("%v in:\n%s", fault, text)
	}
	var patch edit.Patch
	var log ir.Log
	merger := lower.Merger{Mark: manifest.MarkOf(owner)}
	pod := new(manifest.Reader).Objects(root, &patch)[0].Templates[0]
	pod.ReadFields(merger.Mark)
	removed := len(merger.Merge(pod, bind(constraints), &log).Removed)
	if found := append(log.Found, patch.Resolve(root)...); len(found) > 0 {
		t.Fatalf("%v in:\n%s", found, text)
	}
	return patch.Apply(root.Value()).YAML(), removed
}

func specOf(t failer, text string) corev1.PodSpec {
	var pod corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(text), &pod); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return pod.Spec
}

const emptyPod = "apiVersion: v1\nkind: Pod\nspec:\n  containers: []\n"

// Every row of the table of relations must reach a field of the Kubernetes types, and read back as itself.
func TestEveryRelationIsLoweredAndReadBack(t *testing.T) {
	for kind, row := range relation.All() {
		for _, preferred := range []bool{false, true} {
			c := constraint(relation.Kind(kind), "", is("k", "v"))
			switch {
			case preferred && row.Preference == relation.RequiredOnly:
				continue
			case row.Operand == relation.Taints:
				c.Selector, c.Toleration = nil, &corev1.Toleration{Key: "k", Operator: "Exists"}
			case c.Relation.IsSpread():
				c.TopologyKey, c.MaxSkew, c.IgnoreAffinity = "rack", 2, c.Relation == relation.Max
			case c.Relation.IsPodTerm():
				c.TopologyKey = "rack"
			}
			c.Preferred = preferred
			if preferred && row.Preference == relation.Weighted {
				c.Weight = 7
			}
			text, _ := merge(t, emptyPod, "", c)
			specOf(t, text)
			root, _ := tree.ParseText("pod.yaml", text)
			pod := new(manifest.Reader).Objects(root, &edit.Patch{})[0].Templates[0]
			if pod.ReadFields(""); len(pod.Constraints) != 1 || pod.Constraints[0].ID() != c.ID() {
				t.Errorf("%q reads back otherwise from:\n%s", row.Keyword, text)
			}
		}
	}
}

func TestCombine(t *testing.T) {
	apart := func(key string, s selector.Set) ir.Constraint { return constraint(relation.PodAntiAffinity, key, s) }
	near := func(key string, s selector.Set) ir.Constraint { return constraint(relation.PodAffinity, key, s) }
	capped := func(most int32, s selector.Set) ir.Constraint {
		c := constraint(relation.Max, "n", s)
		c.MaxSkew = most
		return c
	}
	either := selector.Set{is("a", "x")[0], is("b", "x")[0]}
	preferred := near("n", either)
	preferred.Preferred = true
	for name, c := range map[string]struct {
		given []ir.Constraint
		want  string
	}{
		"anti-affinity joins":       {[]ir.Constraint{apart("n", is("a", "x")), apart("n", is("a", "y"))}, "a:x, a:y"},
		"but not across keys":       {[]ir.Constraint{apart("n", is("a", "x")), apart("z", is("a", "x"))}, "a:x; a:x"},
		"and splits on labels":      {[]ir.Constraint{apart("n", either)}, "a:x; b:x"},
		"affinity intersects":       {[]ir.Constraint{near("n", is("a", "x", "y")), near("n", is("a", "y", "z"))}, "a:y"},
		"unless nothing is left":    {[]ir.Constraint{near("n", is("a", "x")), near("n", is("a", "y"))}, "a:x; a:y"},
		"preferences score once":    {[]ir.Constraint{preferred}, "a:x; not a:x and b:x"},
		"the stricter cap stays":    {[]ir.Constraint{capped(3, is("a", "x")), capped(2, is("a", "x"))}, "a:x 2"},
		"two caps on one key clash": {[]ir.Constraint{capped(3, is("a", "x")), capped(2, is("a", "y"))}, "a:x 3; spread-clash"},
	} {
		var given []*ir.Constraint
		for i := range c.given {
			given = append(given, &c.given[i])
		}
		var log ir.Log
		var got []string
		for _, item := range lower.Combine(given[0].List(), given, &log) {
			got = append(got, strings.TrimSuffix(fmt.Sprint(selector.Spelling{}.Set(item.Selector), " ", item.MaxSkew), " 0"))
		}
		for _, d := range log.Found {
			got = append(got, d.Code)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestMergeReplacesOnlyItsOwnItems(t *testing.T) {
	tolerate := func(key string) ir.Constraint {
		c := constraint(relation.Toleration, "", nil)
		c.Toleration = &corev1.Toleration{Key: key, Operator: "Exists"}
		return c
	}
	text, _ := merge(t, emptyPod+"  tolerations:\n  - {key: hand, operator: Exists}\n", "ops", tolerate("theirs"))
	text, _ = merge(t, text, "", tolerate("old"))
	text, removed := merge(t, text, "", tolerate("hand"), tolerate("new"))
	var keys []string
	for _, toleration := range specOf(t, text).Tolerations {
		keys = append(keys, toleration.Key)
	}
	if strings.Join(keys, " ") != "hand theirs new" || removed != 1 {
		t.Errorf("removed %d, and left:\n%s", removed, text)
	}
}

// allows evaluates required node affinity, of the operator In alone, as the scheduler does.
func allows(spec corev1.PodSpec, node map[string]string) bool {
	if spec.Affinity == nil {
		return true
	}
	for _, term := range spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		holds := len(term.MatchExpressions) > 0
		for _, e := range term.MatchExpressions {
			holds = holds && strings.Contains(strings.Join(e.Values, ""), node[e.Key])
		}
		if holds {
			return true
		}
	}
	return false
}

// Node terms are alternatives, so the owners' rules are multiplied into them. After any series of compiles, a node
// must pass exactly if it passes the hand-written terms and each owner's latest rule.
func TestOwnersShareTheNodeTerms(t *testing.T) {
	keys := []string{"a", "b", "c"}
	testenv.Check(t, func(t *rapid.T) {
		alternatives := rapid.MapOfN(rapid.SampledFrom(keys), rapid.SampledFrom([]string{"p", "q"}), 0, 2)
		wanted := map[string]map[string]string{"hand": alternatives.Draw(t, "hand")}
		text := emptyPod
		if len(wanted["hand"]) > 0 {
			text += "  affinity:\n    nodeAffinity:\n      " + ir.RequiredKey + ":\n        nodeSelectorTerms:\n"
		}
		for _, key := range keys {
			if value, ok := wanted["hand"][key]; ok {
				text += "        - matchExpressions:\n          - {key: " + key + ", operator: In, values: [" + value + "]}\n"
			}
		}
		for range rapid.IntRange(1, 4).Draw(t, "compiles") {
			owner := rapid.SampledFrom([]string{"dev", "ops"}).Draw(t, "owner")
			wanted[owner] = alternatives.Draw(t, "rule")
			var rules []ir.Constraint
			var nodes selector.Set
			for _, key := range keys {
				if value, ok := wanted[owner][key]; ok {
					nodes = append(nodes, is(key, value)...)
					rules = []ir.Constraint{constraint(relation.NodeAffinity, "", nodes)}
				}
			}
			text, _ = merge(t, text, owner, rules...)
		}
		for n := range 8 {
			node := map[string]string{"a": "pq"[n&1:][:1], "b": "pq"[n>>1&1:][:1], "c": "pq"[n>>2:][:1]}
			want := true
			for _, one := range wanted {
				want = want && (len(one) == 0 || one["a"] == node["a"] || one["b"] == node["b"] || one["c"] == node["c"])
			}
			if allows(specOf(t, text), node) != want {
				t.Fatalf("want %t for %v under %v, from:\n%s", want, node, wanted, text)
			}
		}
	})
}
