package lint_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema/internal/lint"
)

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

func nodeTerm(s string) string {
	return "affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [" + s + "]}}}"
}
func preferredNodeTerm(s string) string {
	return "affinity: {nodeAffinity: {" + preferred + ": [" + s + "]}}"
}
func podTerm(s string) string {
	return "affinity: {podAntiAffinity: {" + required + ": [{" + s + "}]}}"
}
func preferredPodTerm(s string) string {
	return "affinity: {podAffinity: {" + preferred + ": [" + s + "]}}"
}
func spread(s string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + s + "}]"
}

// The pod has the labels app and tier.
var accepted = []string{
	"nodeSelector: {disk: ssd, example.com/empty: ''}",
	"tolerations: [{operator: Exists}, {key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {key: a}]",
	nodeTerm("{}"),
	nodeTerm("{matchExpressions: [{key: a, operator: Gt, values: [many]}, {key: b, operator: Exists}, {key: c, operator: In, values: [d]}]}"),
	nodeTerm("{matchFields: [{key: metadata.name, operator: NotIn, values: [node.a]}]}"),
	preferredNodeTerm("{weight: 100, preference: {matchExpressions: [{key: a, operator: In, values: ['not a value']}]}}"),
	preferredNodeTerm("{weight: 1}"),
	podTerm("topologyKey: a"),
	podTerm("topologyKey: a, labelSelector: {matchLabels: {app: a}}, mismatchLabelKeys: [app], matchLabelKeys: [tier]"),
	podTerm("topologyKey: a, labelSelector: {matchLabels: {absent: a}}, matchLabelKeys: [absent]"),
	podTerm("topologyKey: a, namespaces: [a], namespaceSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}"),
	preferredPodTerm("{weight: 1, podAffinityTerm: {topologyKey: a, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}, matchLabelKeys: [tier]}}"),
	spread("topologyKey: 'not a key'"),
	spread("topologyKey: a, minDomains: 2, nodeTaintsPolicy: Honor, nodeAffinityPolicy: Ignore, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [tier]"),
	spread("topologyKey: a, labelSelector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}, {maxSkew: 2, topologyKey: a, whenUnsatisfiable: ScheduleAnyway"),
}

var refused = []string{
	"nodeSelector: {'a b': c}", "nodeSelector: {a: 'b,c'}", "nodeSelector: {a: true}", "nodeSelectors: {a: b}", "podAffinity: {}",
	"tolerations: [{}]", "tolerations: [null]", "tolerations: [{key: a, operator: Exists, value: b}]", "tolerations: [{key: a, operator: In}]",
	"tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 0}]", "tolerations: [{key: a, effect: noschedule}]", "tolerations: [{key: a, value: '*'}]",
	"affinity: {tolerations: []}", "affinity: {nodeAffinity: {" + required + ": {}}}",
	nodeTerm(""),
	nodeTerm("{matchExpressions: [{key: a, operator: In}]}"),
	nodeTerm("{matchExpressions: [{key: a, operator: Gt, values: ['-1']}]}"),
	nodeTerm("{matchExpressions: [{key: a, operator: Lt, values: ['1', '2']}]}"),
	nodeTerm("{matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}"),
	nodeTerm("{matchFields: [{key: spec.unschedulable, operator: In, values: [a]}]}"),
	preferredNodeTerm("{weight: 101}"), preferredNodeTerm("{preference: {}}"),
	podTerm("labelSelector: {}"), podTerm("topologyKey: 'a b'"), podTerm("topologyKey: a, namespaces: ['*']"),
	podTerm("topologyKey: a, matchLabelKeys: [app]"),
	podTerm("topologyKey: a, labelSelector: {matchExpressions: [{key: a, operator: Gt, values: ['1']}]}"),
	podTerm("topologyKey: a, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]"),
	podTerm("topologyKey: a, labelSelector: {}, matchLabelKeys: [app, app]"),
	podTerm("topologyKey: a, labelSelector: {}, matchLabelKeys: [b], mismatchLabelKeys: [b]"),
	podTerm("topologyKey: a, labelSelector: {matchLabels: {b: a}, matchExpressions: [{key: b, operator: Exists}]}, matchLabelKeys: [b]"),
	preferredPodTerm("{weight: 1}"), preferredPodTerm("{weight: 1, topologyKey: a}"),
	spread("topologyKey: ''"), spread("topologyKey: a, minDomains: 0"), spread("topologyKey: a, nodeTaintsPolicy: ''"),
	spread("topologyKey: a, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]"),
	spread("topologyKey: a, labelSelector: {}, mismatchLabelKeys: [app]"),
	spread("topologyKey: a}, {maxSkew: 2, topologyKey: a, whenUnsatisfiable: DoNotSchedule"),
	"topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, minDomains: 1}]",
}

func parse(t *testing.T, fields string) (spec map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(fields), &spec); err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return spec
}

func pod(t *testing.T, fields map[string]any) []byte {
	t.Helper()
	spec := parse(t, "containers: [{name: a, image: a}]")
	maps.Copy(spec, fields)
	object := parse(t, "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: a, tier: b}}}")
	object["spec"] = spec
	text, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func rootOf(t *testing.T, text string) tree.Node {
	t.Helper()
	root, fault := tree.ParseText("pod", text)
	if fault != nil {
		t.Fatal(fault)
	}
	return root
}

func lintPod(t *testing.T, pod []byte) diag.List {
	t.Helper()
	var reader manifest.Reader
	objects := reader.Objects(rootOf(t, string(pod)), &edit.Patch{})
	if faults := append(reader.Faults, objects[0].Templates[0].ReadFields("")...); len(faults) > 0 {
		return faults.Diagnostics()
	}
	objects[0].Templates[0].Target.Version = 34 // the real server's
	d := &driver.Document{Results: &driver.Results{}, Templates: []*driver.Template{{Template: objects[0].Templates[0]}}}
	return lint.LintFields(d)
}

func TestTable(t *testing.T) {
	for i, fields := range slices.Concat(accepted, refused) {
		if found := lintPod(t, pod(t, parse(t, fields))); found.HasErrors() != (i >= len(accepted)) {
			t.Errorf("%s: found %v", fields, found)
		}
	}
}

func TestAffinityAlone(t *testing.T) {
	for i, fields := range slices.Concat(accepted, refused, []string{"affinity: {nodeAffinity: []}"}) {
		needsLabels := strings.Contains(fields, "labelSelector: {") && strings.Contains(fields, "matchLabelKeys: [app")
		if !strings.HasPrefix(fields, "affinity") || needsLabels {
			continue
		}
		if found := lint.LintAffinity(rootOf(t, fields).Get("affinity")); (len(found) > 0) != (i >= len(accepted)) {
			t.Errorf("%s: found %v", fields, found)
		}
	}
}

func TestRefusesExactlyWhenTheAPIServerDoes(t *testing.T) {
	cluster := testcluster.Get(t)
	verdicts := map[bool]int{}
	compare := func(fields map[string]any) {
		text := pod(t, fields)
		err := cluster.Create(text, testcluster.DryRun, testcluster.Strict)
		if refusal, ok := errors.AsType[*testcluster.Refusal](err); err != nil && (!ok || refusal.Code != 400 && refusal.Code != 422) {
			t.Fatalf("%s: %v", text, err)
		}
		if found := lintPod(t, text); found.HasErrors() != (err != nil) {
			t.Errorf("%s\n\tserver: %v\n\tfound: %v", text, err, found)
		}
		verdicts[err != nil]++
	}
	for _, fields := range slices.Concat(accepted, refused) {
		compare(parse(t, fields))
	}
	random := rand.New(rand.NewPCG(1, 34))
	for i := range 2000 {
		fields := parse(t, accepted[i%len(accepted)])
		for range 1 + random.IntN(2) {
			var all []func()
			for _, value := range fields {
				all = mutations(all, value, random)
			}
			if len(all) > 0 {
				all[random.IntN(len(all))]()
			}
		}
		compare(fields)
	}
	if t.Logf("refused or not: %v", verdicts); min(verdicts[true], verdicts[false]) < 200 {
		t.Error("the mutations are one-sided")
	}
}

// mutations adds the small changes that can be made in a value.
func mutations(all []func(), value any, random *rand.Rand) []func() {
	other := func(old any) any {
		pool := []any{nil, "text", 1, true, []any{}, map[string]any{}}
		if _, text := old.(string); text && random.IntN(8) > 0 {
			pool = []any{
				"", "app", "tier", "absent", "a b", "A", "a.b", "a/b", "-1", "7", strings.Repeat("a", 64), "metadata.name",
				"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Equal", "NoSchedule", "NoExecute", "DoNotSchedule", "ScheduleAnyway", "Honor",
			}
		} else if _, number := old.(float64); number {
			pool = []any{-1, 0, 1, 100, 101, 1 << 31, "1", nil}
		}
		return pool[random.IntN(len(pool))]
	}
	switch v := value.(type) {
	case []any:
		for i := range v {
			all = mutations(append(all, func() { v[i] = other(v[i]) }), v[i], random)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = mutations(append(all, func() { delete(v, key) }, func() { v[key] = other(v[key]) }, func() {
				switch old := v[key].(type) {
				case []any:
					v[key] = slices.Concat(old, old)
				case string, float64:
					v[key] = other(old)
				default:
					v[key+"s"] = old
				}
			}), v[key], random)
		}
	}
	return all
}
