package operators_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
)

// placement has the fields of every operator's shape.
type placement struct {
	corev1.Affinity           `json:",inline"`
	Wrapped                   *corev1.Affinity                  `json:"affinity,omitempty"`
	Tolerations               []corev1.Toleration               `json:"tolerations,omitempty"`
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
}

func (p *placement) unwrapped() placement {
	if p == nil {
		return placement{}
	}
	return placement{Affinity: *cmp.Or(p.Wrapped, &p.Affinity), Tolerations: p.Tolerations, TopologySpreadConstraints: p.TopologySpreadConstraints}
}

// effect is what a placement does, as a set of facts about a small world.
type effect map[string]bool

var (
	disks = []string{"ssd", "hdd", "nvme"}
	racks = []string{"r1", "r2"}
	apps  = []string{"web", "db", "cache"}
)

const elasticLabel = "elasticsearch.k8s.elastic.co/cluster-name"

func matches(s *metav1.LabelSelector, on labels.Set) bool {
	selector, err := metav1.LabelSelectorAsSelector(s)
	return err == nil && selector.Matches(on)
}

func admits(term corev1.NodeSelectorTerm, node labels.Set) bool {
	var s metav1.LabelSelector
	for _, e := range term.MatchExpressions {
		s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: e.Key, Operator: metav1.LabelSelectorOperator(e.Operator), Values: e.Values})
	}
	return matches(&s, node)
}

func effectOf(p placement) effect {
	e := effect{}
	if nodes := cmp.Or(p.NodeAffinity, &corev1.NodeAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution; nodes != nil {
		for _, disk := range disks {
			for _, rack := range racks {
				if !slices.ContainsFunc(nodes.NodeSelectorTerms, func(t corev1.NodeSelectorTerm) bool { return admits(t, labels.Set{"disk": disk, "rack": rack}) }) {
					e["not on "+disk+" in "+rack] = true
				}
			}
		}
	}
	anti := cmp.Or(p.PodAntiAffinity, &corev1.PodAntiAffinity{})
	for _, pod := range []labels.Set{{"app": apps[0]}, {"app": apps[1]}, {"app": apps[2]}, {elasticLabel: "x"}} {
		for _, term := range anti.RequiredDuringSchedulingIgnoredDuringExecution {
			if matches(term.LabelSelector, pod) {
				e["never with "+pod.String()] = true
			}
		}
		for _, term := range anti.PreferredDuringSchedulingIgnoredDuringExecution {
			if matches(term.PodAffinityTerm.LabelSelector, pod) {
				e[fmt.Sprint("shuns ", pod, " by ", term.Weight)] = true
			}
		}
	}
	for _, t := range p.Tolerations {
		e["tolerates "+t.Key] = true
	}
	for _, s := range p.TopologySpreadConstraints {
		e[fmt.Sprint("spread per ", s.TopologyKey, " by ", s.MaxSkew, " over ", *cmp.Or(s.MinDomains, new(int32(1))))] = true
	}
	return e
}

// fact is one thing that can be said by hand or, if it has one, by a rule.
type fact struct {
	rule string
	add  func(*placement)
}

func inNodes(key string, values ...string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: "In", Values: values}}}
}

func onNodes(rule string, terms ...corev1.NodeSelectorTerm) fact {
	return fact{rule, func(p *placement) {
		p.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	}}
}

func apart(key, value string, weight int32) fact {
	term := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}}
	level := "required:"
	if weight > 0 {
		level = fmt.Sprint("preferred:", weight)
	}
	return fact{level + " %s ^ " + value, func(p *placement) {
		anti := new(*cmp.Or(p.PodAntiAffinity, &corev1.PodAntiAffinity{}))
		if p.PodAntiAffinity = anti; weight == 0 {
			anti.RequiredDuringSchedulingIgnoredDuringExecution = append(anti.RequiredDuringSchedulingIgnoredDuringExecution, term)
		} else {
			anti.PreferredDuringSchedulingIgnoredDuringExecution = append(anti.PreferredDuringSchedulingIgnoredDuringExecution, corev1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: term})
		}
	}}
}

func tolerates(key string) fact {
	return fact{"required: %s tolerates " + key, func(p *placement) {
		p.Tolerations = append(p.Tolerations, corev1.Toleration{Key: key, Operator: "Exists"})
	}}
}

func spreads(key string, domains *int32) fact {
	return fact{"required: %s spread of web per " + key, func(p *placement) {
		p.TopologySpreadConstraints = append(p.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: "DoNotSchedule", MinDomains: domains, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
		})
	}}
}

var (
	// Some node meets all of these, so that there is no conflict.
	byRule = []fact{
		onNodes("required: %s @ disk:ssd, disk:hdd", inNodes("disk", "ssd", "hdd")), onNodes("required: %s @ disk:ssd, rack:r2", inNodes("disk", "ssd"), inNodes("rack", "r2")),
		apart("app", "web", 0), apart("app", "db", 0), apart("app", "cache", 20), tolerates("a"), tolerates("b"), spreads("shelf", nil),
	}
	byHand = []fact{
		onNodes("", inNodes("rack", "r1")), onNodes("", inNodes("disk", "ssd", "nvme"), inNodes("rack", "r2")),
		apart("app", "db", 0), apart("app", "cache", 0), apart("app", "web", 7), tolerates("b"), tolerates("c"), spreads("row", new(int32(3))),
	}
)

func drawPlacement(t *rapid.T, name string) *placement {
	if rapid.IntRange(0, 2).Draw(t, name+" is there") == 0 {
		return nil
	}
	p := &placement{}
	for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(byHand)-1), 0, 4, rapid.ID).Draw(t, name) {
		byHand[i].add(p)
	}
	return p
}

func wrapped(p *placement) *placement {
	if p == nil || p.Affinity == (corev1.Affinity{}) {
		return p
	}
	return &placement{Wrapped: &p.Affinity, Tolerations: p.Tolerations, TopologySpreadConstraints: p.TopologySpreadConstraints}
}

// model is an operator, as its source has it. The base stands in the first of two parts of the text.
type model struct {
	base      func(*placement) string
	own       func(a, b *placement) string
	primaries [3]string // for the first part, the second, and both
	run       func(t *rapid.T, manifest string) [2]placement
}

// under writes a mapping under a key, or nothing for none.
func under(indent int, key string, p *placement) string {
	if p == nil {
		return ""
	}
	text, _ := yaml.Marshal(map[string]*placement{key: p})
	margin := strings.Repeat(" ", indent)
	return margin + strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", "\n"+margin) + "\n"
}

func decode[T any](t *rapid.T, text string) (into T) {
	if err := yaml.Unmarshal([]byte(text), &into); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return into
}

var rook = model{
	base: func(p *placement) string {
		return "apiVersion: ceph.rook.io/v1\nkind: CephCluster\nmetadata: {name: x}\nspec:\n  storage: {useAllNodes: true}\n  placement:\n    cleanup: {}\n" + under(4, "all", p)
	},
	own: func(a, b *placement) string {
		return "    dashboard: {} # OWN\n" + under(4, "mon", a) + under(4, "osd", b)
	},
	primaries: [3]string{"rook-ceph-mon", "rook-ceph-osd", "rook-ceph-mon, rook-ceph-osd"},
	run: func(t *rapid.T, manifest string) (parts [2]placement) {
		given := decode[struct {
			Spec struct{ Placement map[string]placement }
		}](t, manifest).Spec.Placement
		all := given["all"]
		for i, own := range []placement{given["mon"], given["osd"]} {
			parts[i].NodeAffinity, parts[i].PodAntiAffinity = cmp.Or(own.NodeAffinity, all.NodeAffinity), cmp.Or(own.PodAntiAffinity, all.PodAntiAffinity)
			parts[i].Tolerations = slices.Concat(own.Tolerations, all.Tolerations)
			if parts[i].TopologySpreadConstraints = own.TopologySpreadConstraints; own.TopologySpreadConstraints == nil {
				parts[i].TopologySpreadConstraints = all.TopologySpreadConstraints
			}
		}
		if osd := given["osd"].NodeAffinity; osd != nil && all.NodeAffinity != nil {
			first := func(n *corev1.NodeAffinity) []corev1.NodeSelectorRequirement {
				return n.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions
			}
			onNodes("", corev1.NodeSelectorTerm{MatchExpressions: slices.Concat(first(all.NodeAffinity), first(osd))}).add(&parts[1])
		}
		return parts
	},
}

type templated struct{ Template struct{ Pod *placement } }

var strimzi = model{
	base: func(p *placement) string {
		return "apiVersion: kafka.strimzi.io/v1\nkind: Kafka\nmetadata: {name: x}\nspec:\n  kafka:\n    template:\n      service: {}\n" + under(6, "pod", wrapped(p))
	},
	own: func(a, b *placement) string {
		const pool = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaNodePool\nmetadata: {name: %s, labels: {strimzi.io/cluster: x}}\nspec:\n  template:\n    podSet: {}\n%s"
		return "--- # OWN\n" + fmt.Sprintf(pool, "a", under(4, "pod", wrapped(a))) + "---\n" + fmt.Sprintf(pool, "b", under(4, "pod", wrapped(b)))
	},
	primaries: [3]string{"strimzi.io/pool-name:a", "kind(Kafka) and not name(a)", "strimzi.io/name:x-kafka"},
	run: func(t *rapid.T, manifest string) (parts [2]placement) {
		documents := strings.Split(manifest, "\n---")
		kafka := decode[struct{ Spec struct{ Kafka templated } }](t, documents[0]).Spec.Kafka.Template.Pod
		for i := range parts {
			parts[i] = cmp.Or(decode[struct{ Spec templated }](t, documents[i+1]).Spec.Template.Pod, kafka).unwrapped()
		}
		return parts
	},
}

var elastic = model{
	base: func(*placement) string {
		return "apiVersion: elasticsearch.k8s.elastic.co/v1\nkind: Elasticsearch\nmetadata: {name: x}\nspec:\n"
	},
	own: func(a, b *placement) string {
		const set = "  - name: %[1]s\n    podTemplate:\n      metadata: {labels: {set: %[1]s}}\n%s"
		if b != nil && b.Affinity == (corev1.Affinity{}) {
			b = &placement{Wrapped: &corev1.Affinity{}} // which turns the default off
		}
		return "  nodeSets: # OWN\n" + fmt.Sprintf(set, "a", under(6, "spec", wrapped(a))) + fmt.Sprintf(set, "b", under(6, "spec", wrapped(b)))
	},
	primaries: [3]string{"set:a", "set:b", "kind(Elasticsearch)"},
	run: func(t *rapid.T, manifest string) (parts [2]placement) {
		type set struct{ PodTemplate struct{ Spec placement } }
		for i, s := range decode[struct{ Spec struct{ NodeSets []set } }](t, manifest).Spec.NodeSets {
			if parts[i] = s.PodTemplate.Spec.unwrapped(); s.PodTemplate.Spec.Wrapped == nil {
				apart(elasticLabel, "x", 100).add(&parts[i])
			}
		}
		return parts
	},
}

// Over a run of compiles with changing rules, each part has just what it would have without sclc, and its rules.
// What it inherits is edited on the way.
func TestRulesAddToWhatAPartInherits(t *testing.T) {
	for name, m := range map[string]model{"Rook": rook, "Strimzi": strimzi, "Elastic": elastic} {
		t.Run(name, func(t *testing.T) {
			compiles, refusals := 0, 0
			testenv.Check(t, func(t *rapid.T) {
				base, own := m.base(drawPlacement(t, "base")), m.own(drawPlacement(t, "a"), drawPlacement(t, "b"))
				manifest := base + own
				for range 3 {
					rules, want := m.drawRules(t, base+own)
					out, found := compile(rules, manifest, codegen.Options{InPlace: true})
					if compiles++; found.HasErrors() {
						if !strings.Contains(fmt.Sprint(found), "would lose some of its nodes") {
							t.Fatalf("%v\n%s\n%s", found, rules, manifest)
						}
						refusals++
						continue
					}
					for i, part := range m.run(t, out) {
						if got := effectOf(part); !maps.Equal(got, want[i]) {
							t.Fatalf("part %d has\n%v\nwant\n%v\n%s\n%s", i, got, want[i], rules, out)
						}
					}
					if again, _ := compile(rules, out, codegen.Options{InPlace: true}); again != out {
						t.Fatalf("a second compile changes\n%s\nto\n%s", out, again)
					}
					// An empty template that hides nothing may go with the last rule, and then lets in a later edit.
					if manifest = out; !strings.Contains(own, "pod: {}") && strings.HasPrefix(out, base) && strings.HasPrefix(out[len(base):], strings.SplitAfter(own, "OWN")[0]) {
						edited := m.base(drawPlacement(t, "edited base"))
						base, manifest = edited, edited+out[len(base):]
					}
				}
			})
			if refusals > compiles/5 {
				t.Errorf("%d of %d compiles were refused", refusals, compiles)
			}
		})
	}
}

func (m model) drawRules(t *rapid.T, manifest string) (rules string, want [2]effect) {
	for i, part := range m.run(t, manifest) {
		want[i] = effectOf(part)
	}
	for range rapid.IntRange(0, 4).Draw(t, "rules") {
		f, who := byRule[rapid.IntRange(0, len(byRule)-1).Draw(t, "rule")], rapid.IntRange(0, 2).Draw(t, "primary")
		rules += fmt.Sprintf(f.rule, m.primaries[who]) + "\n"
		var alone placement
		f.add(&alone)
		for i := range want {
			if who == i || who == 2 {
				maps.Copy(want[i], effectOf(alone))
			}
		}
	}
	return rules, want
}

// The smallest edit would keep the term for ssd and add one for hdd, which Rook would drop.
func TestAnOSDGetsOneNodeTerm(t *testing.T) {
	var all placement
	byHand[0].add(&all)
	first, _ := compile("required: rook-ceph-osd @ disk:ssd", rook.base(&all), codegen.Options{})
	second, found := compile("required: rook-ceph-osd @ disk:ssd, disk:hdd", first, codegen.Options{})
	if got := strings.Count(second, "matchExpressions: # sclc:generated"); got != 1 || !strings.Contains(second, "- hdd") {
		t.Errorf("%v\n%s", found, second)
	}
}
