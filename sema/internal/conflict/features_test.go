package conflict_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

// features are the parts of the language for which the manual claims soundness alone.
var features = []string{"same", "other", "in", "max", "self"}

// scenario is rules, and workloads that could run under them.
type scenario struct {
	rules     []string
	workloads []workload
}

func (s scenario) String() string { return fmt.Sprint(s.source(), s.workloads) }

func (s scenario) source() string { return "required: " + strings.Join(s.rules, "\nrequired: ") + "\n" }

func (s scenario) pods() population { return populate(s.workloads...) }

// showingAll returns the scenario in which any workload can be a partner.
func (s scenario) showingAll() scenario {
	s.workloads = slices.Clone(s.workloads)
	for i := range s.workloads {
		s.workloads[i].unshown = false
	}
	return s
}

func (s scenario) manifests() (manifests []sema.Manifest) {
	type object = map[string]any
	for _, w := range s.workloads {
		metadata, spec := object{"name": w.name}, object{"containers": []object{{"name": "c", "image": "i"}}}
		if !w.namespaceOmitted {
			metadata["namespace"] = w.namespace
		}
		version := "v1"
		if w.kind == "Pod" {
			metadata["labels"] = w.labels
		} else {
			version = "apps/v1"
			spec = object{"replicas": w.replicas, "selector": object{"matchLabels": w.selector}, "template": object{"metadata": object{"labels": w.labels}, "spec": spec}}
		}
		if data, _ := json.Marshal(object{"apiVersion": version, "kind": w.kind, "metadata": metadata, "spec": spec}); !w.unshown {
			manifests = append(manifests, sema.Manifest{Name: w.name + ".json", Data: data})
		}
	}
	return manifests
}

// scenarios draws a seed, since rapid's own draws lean so far toward first choices that features would seldom meet.
var scenarios = rapid.Custom(func(t *rapid.T) (s scenario) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	defaultNamespace := pick("shop", "lab")
	for i, app := range []string{"a", "b", "c", pick("a", "b"), pick("a", "b", "c")} {
		w := workload{
			kind: pick("Deployment", "StatefulSet", "StatefulSet", "Pod"), name: fmt.Sprint("w", i), namespace: pick("shop", "shop", "shop", "lab"),
			labels: map[string]string{"app": app}, selector: map[string]string{}, replicas: 1, unshown: i == 4 || i > 0 && random.IntN(4) == 0,
		}
		w.namespaceOmitted = w.namespace == defaultNamespace && random.IntN(4) == 0
		if tier := pick("web", "web", "db", ""); tier != "" {
			w.labels["tier"] = tier
		}
		keys := pick("app", "app tier", "tier")
		for key, value := range w.labels {
			if strings.Contains(keys, key) || w.kind == "Pod" || len(w.labels) == 1 {
				w.selector[key] = value
			}
		}
		if w.kind != "Pod" && i < 2 {
			w.replicas = 3 - i - random.IntN(2)
		}
		s.workloads = append(s.workloads, w)
	}
	maxPer := []string{"", " per zone"} // a pod may have one for each topology key
	for range 2 + random.IntN(4) {
		relation := pick("&", "&", "&", "&", "^", "^", "^", "max", "max", "@")
		target, per := pick("a", "b", "b", "c", "a, b", "b, c", "tier:web", "self", "self", "self"), pick("", "", " per zone")
		in := pick("", "", "", "", "", pick(" in shop", " in lab", " in shop, lab"), pick(" in *", " in *", " in team:data", " in not shop"))
		key := pick("tier", "revision", podIndex)
		labelKeys := pick("", "", "", " same "+key, " same "+key, " other "+key)
		switch {
		case relation == "@" || relation == "max" && len(maxPer) == 0:
			relation, target, per, in, labelKeys = "@", pick("zone:x", "zone:x", "zone:y", "zone:x, zone:y", "disk:ssd"), "", "", ""
		case relation == "max":
			per = pick(maxPer...)
			maxPer = slices.DeleteFunc(maxPer, func(other string) bool { return other == per })
			target, in, labelKeys = pick("1", "1", "2")+pick("", "", " of "+target), "", strings.Replace(labelKeys, "other", "same", 1)
		case target == "self" && relation == "^":
			target = pick("self", "self", "not self", "self, b")
		case target == "self":
			target = pick("self", "self", "self", "not self")
		}
		if strings.Contains(target, "tier") && labelKeys == " same tier" {
			labelKeys = "" // Kubernetes refuses it
		}
		primary := pick("a", "a", "a", "a", "b", "b", "a, b", "tier:web", "name(w0)", "name(w0)", "name(w1)", "a and tier:web", "a and namespace(shop)")
		s.rules = append(s.rules, primary+" "+relation+" "+target+per+in+labelKeys)
	}
	return s
})

var (
	neverPlaced   = regexp.MustCompile(`^(.*?) can never be placed: `)
	tooFewPlaces  = regexp.MustCompile(`^only (\d) of the \d replicas of (\S+) can run at once: `)
	workloadNamed = regexp.MustCompile(`[A-Z]\w+/(\w+)`)
)

// claim is what an error says: that no more than so many of the subject's pods can run.
type claim struct {
	subject string // a selector
	most    int
	real    bool // it is about a workload of the manifests
}

func readClaim(t fataler, d diag.Diagnostic) (c claim) {
	if m := tooFewPlaces.FindStringSubmatch(d.Message); m != nil {
		c.subject, c.most = m[2], int(m[1][0]-'0')
	} else if m := neverPlaced.FindStringSubmatch(d.Message); m != nil {
		c.subject = m[1]
	} else {
		t.Fatalf("cannot read %v", d)
	}
	if c.subject[0] == '(' {
		c.subject = c.subject[1 : len(c.subject)-1]
	}
	c.real = workloadNamed.MatchString(c.subject)
	c.subject = workloadNamed.ReplaceAllString(c.subject, "name($1)")
	return c
}

// refute returns an order of creation that shows the claim to be false, or nil.
func (c claim) refute(s scenario) []move {
	if !c.real { // an error of the rules alone stands whatever the manifests are
		s = s.showingAll()
	}
	pods := s.pods()
	return witnessOfSet(pods.readRules(s.rules), pods.matching(c.subject, nil), c.most+1)
}

// requireSound checks each error against the oracle, and returns the rules of those that had pods to check.
func requireSound(t fataler, s scenario, manifests []sema.Manifest) (cores [][]rule) {
	for _, d := range conflicts(check(t, s.source(), manifests)) {
		c, core := readClaim(t, d), blamed(d, population{}.readRules(s.rules))
		if c.real != (manifests != nil) {
			continue
		}
		reduced := scenario{workloads: s.workloads}
		for _, r := range core {
			reduced.rules = append(reduced.rules, r.text)
		}
		if moves := c.refute(reduced); moves != nil {
			t.Fatalf("%v\nbut the oracle creates %v under:\n%v", d, moves, reduced)
		}
		if _, others, ok := strings.Cut(d.Message, ". Th"); ok {
			for _, m := range workloadNamed.FindAllStringSubmatch(others, -1) {
				if moves := (claim{subject: "name(" + m[1] + ")", real: true}).refute(s); moves != nil {
					t.Fatalf("%v\nbut the oracle creates %v under:\n%v", d, moves, s)
				}
			}
		}
		for i := range core {
			for _, again := range conflicts(check(t, source(slices.Delete(slices.Clone(core), i, i+1)), manifests)) {
				if readClaim(t, again) == c && (!showsWhyPodRuns(d) || showsWhyPodRuns(again)) {
					t.Fatalf("%v\nhas no need of %q in:\n%v", d, core[i].text, s)
				}
			}
		}
		if s.pods().matching(c.subject, nil) != 0 {
			cores = append(cores, core)
		}
	}
	return cores
}

// showsWhyPodRuns reports whether an error has a rule that is not one of its reasons, and may have a conflict of its own.
func showsWhyPodRuns(d diag.Diagnostic) bool {
	return slices.ContainsFunc(d.Related, func(r diag.Related) bool { return strings.HasSuffix(r.Message, " is to run") })
}

// tally counts, for each feature, the sets of rules that use it.
type tally map[string]int

func (counts tally) add(rules []rule) {
	for _, feature := range features {
		if slices.ContainsFunc(rules, func(r rule) bool {
			return slices.Contains(strings.Fields(strings.ReplaceAll(r.text, ",", "")), feature)
		}) {
			counts[feature]++
		}
	}
}

func (counts tally) require(t *testing.T, least int, what string, features ...string) {
	t.Helper()
	t.Logf("%s: %v", what, counts)
	for _, feature := range features {
		if counts[feature] < least {
			t.Errorf("only %d %s have %q; want %d", counts[feature], what, feature, least)
		}
	}
}

func TestFeaturesAreSound(t *testing.T) {
	tried, alone, withManifests := tally{}, tally{}, tally{}
	testenv.Check(t, func(t *rapid.T) {
		for _, s := range rapid.SliceOfN(scenarios, 25, 25).Draw(t, "scenarios") {
			tried.add(population{}.readRules(s.rules))
			for _, core := range requireSound(t, s, nil) {
				alone.add(core)
			}
			for _, core := range requireSound(t, s, s.manifests()) {
				withManifests.add(core)
			}
		}
	})
	tried.require(t, 500, "cases", features...)
	alone.require(t, 10, "errors of the rules alone", "same", "other", "in", "self") // "max" needs a count of replicas
	withManifests.require(t, 20, "errors with manifests", features...)
}

// Where one limit on a workload's replicas meets one rule that bounds its domains, the count is exact.
func TestReplicasAreCounted(t *testing.T) {
	product := func(lists ...[]string) []string {
		all := []string{""}
		for _, list := range lists {
			var longer []string
			for _, start := range all {
				for _, end := range list {
					longer = append(longer, start+end)
				}
			}
			all = longer
		}
		return all
	}
	per, same := []string{"", " per zone"}, []string{"", " same tier", " same revision", " same " + podIndex}
	verdicts := map[bool]int{}
	for _, limit := range product([]string{"a ^ self", "a max 1", "a max 2"}, per, same) {
		for _, bound := range append(product([]string{"a & self"}, per, same), "a @ zone:x", "a @ zone:x, zone:y") {
			for _, kind := range []string{"Deployment", "StatefulSet"} {
				for _, replicas := range []int{2, 3} {
					s := scenario{[]string{limit, bound}, []workload{{
						kind: kind, name: "w", namespace: "shop", replicas: replicas,
						labels: map[string]string{"app": "a", "tier": "web"}, selector: map[string]string{"app": "a"},
					}}}
					moves := claim{subject: "a", most: replicas - 1}.refute(s)
					unbounded := kind == "StatefulSet" && strings.HasSuffix(bound, podIndex) // though the oracle has only two zones
					if errors := requireSound(t, s, s.manifests()); len(errors) > 0 != (moves == nil && !unbounded) {
						t.Errorf("%d errors, and the oracle creates %v under:\n%v", len(errors), moves, s)
					}
					verdicts[moves == nil]++
				}
			}
		}
	}
	if verdicts[true] < 200 || verdicts[false] < 200 {
		t.Errorf("too few cases of one verdict: %v", verdicts)
	}
}

// These need too exact a set of workloads to be drawn often.
func TestRarePlacementsAreNoError(t *testing.T) {
	deployment := func(name, app, tier string, replicas int, unshown bool) workload {
		labels := map[string]string{"app": app, "tier": tier}
		return workload{kind: "Deployment", name: name, namespace: "shop", labels: labels, selector: labels, replicas: replicas, unshown: unshown}
	}
	for name, s := range map[string]scenario{
		"beside an older revision": {
			[]string{"name(w0) & self other revision", "name(w0) ^ self same revision"},
			[]workload{deployment("w0", "a", "web", 2, false), deployment("old", "a", "web", 2, true)},
		},
		"self is narrower than the primary": {
			[]string{"d & a", "a & b, c", "b & a per zone", "d ^ c", "a ^ self per zone"},
			[]workload{
				deployment("w0", "d", "web", 1, false), deployment("w1", "a", "web", 1, false), deployment("w2", "a", "db", 1, false),
				deployment("w3", "b", "web", 1, false), deployment("w4", "c", "web", 1, false),
			},
		},
	} {
		pods := s.pods()
		moves := witness(pods.readRules(s.rules), 0, s.workloads[0].replicas)
		if found := conflicts(check(t, s.source(), s.manifests())); moves == nil || len(found) > 0 {
			t.Errorf("%s: the oracle creates %v, and the prover says %v", name, moves, found)
		}
	}
}
