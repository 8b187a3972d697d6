package importer_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/cmd/internal/importer"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

const (
	mark      = " # sclc:generated"
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
	gpu       = "tolerations:\n- {key: gpu, operator: Exists}\n"
)

func deployment(name, labels, spec string) string {
	return fmt.Sprintf("---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s}\nspec:\n  selector: {matchLabels: {%s}}\n"+
		"  template:\n    metadata: {labels: {%[2]s}}\n    spec:\n      %s\n", name, labels, strings.ReplaceAll(spec+"containers: [{name: c}]", "\n", "\n      "))
}

func web(spec string) string { return deployment("web", "app: web", spec) }

func affinity(kind, level string, items ...string) string {
	return "affinity:\n  " + kind + ":\n    " + level + ":\n    - " + strings.Join(items, "\n    - ") + "\n"
}

func nodeTerms(terms string) string {
	return "affinity:\n  nodeAffinity:\n    " + required + ":\n      nodeSelectorTerms:" + terms + "\n"
}

func spread(more string) string {
	return "topologySpreadConstraints:\n- {maxSkew: 2, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}" + more + "}\n"
}

func term(app, more string) string {
	return "{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + app + "}}" + more + "}"
}

// imported returns the rules on one line, the findings, and the manifest afterwards.
func imported(t rapid.TB, text string) (rules, notes, after string) {
	result, found, err := importer.Import(context.Background(), []sema.Manifest{{Name: "m.yaml", Data: []byte(text)}}, sema.Options{})
	if err != nil || found.HasErrors() {
		t.Fatalf("%v, %v in\n%s", err, found, text)
	}
	after = checkOnlyMarked(t, text, result)
	return strings.Join(strings.Fields(string(result.Rules)), " "), fmt.Sprint(append(found, result.Unmarked...)), after
}

// checkOnlyMarked returns the manifest as an import leaves it: with the data and the comments that it had, and as a compile wants it.
func checkOnlyMarked(t rapid.TB, text string, result *importer.Result) (after string) {
	after = text
	for _, change := range result.Changes {
		after = string(change.New)
	}
	comments := func(text string) []string {
		return regexp.MustCompile(`#[^\r\n]*[^\s]`).FindAllString(strings.ReplaceAll(text, mark, ""), -1)
	}
	if !reflect.DeepEqual(dataOf(after), dataOf(text)) || !slices.Equal(comments(after), comments(text)) {
		t.Fatalf("more than marks is added:\n%s", udiff.Unified("before", "after", text, after))
	}
	if result.Imported == 0 {
		return after
	}
	// The rules are proved before they are printed, so the printed ones are put to the compiler here.
	file, syntax := parser.Parse("SCFile", result.Rules)
	if len(syntax) > 0 || string(printer.Format(file)) != string(result.Rules) {
		t.Fatalf("these rules are not canonical: %v\n%s", syntax, result.Rules)
	}
	if again := compiled(t, result.Rules, after); again != after && !strings.Contains(fmt.Sprint(result.Unmarked), "runtime state") {
		t.Fatalf("these rules change what was imported:\n%s\n%s", result.Rules, udiff.Unified("imported", "compiled", after, again))
	}
	return after
}

func compiled(t rapid.TB, rules []byte, text string) string {
	file, _ := parser.Parse("SCFile", rules)
	program, _ := sema.Analyze(file)
	out, found := codegen.Compile(program, []sema.Manifest{{Name: "m.yaml", Data: []byte(text)}}, codegen.Options{})
	if out == nil {
		t.Fatalf("%v in:\n%s", found, text)
	}
	return string(out.Bytes())
}

func TestImport(t *testing.T) {
	wish := "{weight: 5, podAffinityTerm: " + term("db", "") + "}"
	disks := "{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}, {matchExpressions: [{key: cores, operator: Gt, values: ['7']}]}"
	for _, c := range []struct {
		name, text, rules, note string
		untouched               bool
	}{
		{name: "self", text: web(affinity("podAntiAffinity", required, term("web", ", matchLabelKeys: [pod-template-hash]"))), rules: "required: web ^ self same revision"},
		{name: "namespaces", text: web(affinity("podAffinity", required, term("db", ", namespaces: [a, b]"))), rules: "required: web & db in a, b"},
		{name: "every namespace", text: web(affinity("podAntiAffinity", required, term("db", ", namespaceSelector: {}, mismatchLabelKeys: [team]"))), rules: "required: web ^ db in * other team"},
		{name: "spread", text: web(spread("")), rules: "required: web spread 2 per rack with tainted"},
		{name: "cap", text: web(spread(", minDomains: 2147483647, nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Ignore")), rules: "required: web max 2 per rack"},
		{name: "shared", text: web(gpu) + deployment("api", "app: api", gpu), rules: "required: api, web tolerates gpu"},
		{name: "default label", text: deployment("dns", "k8s-app: dns", gpu), rules: "default label k8s-app required: dns tolerates gpu"},
		{name: "label", text: deployment("a", "tier: db", gpu) + deployment("b", "tier: db", gpu), rules: "required: tier:db tolerates gpu"},
		{name: "name", text: web(gpu) + deployment("canary", "app: web", ""), rules: "required: name(web) tolerates gpu"},
		{name: "namespace", text: deployment("web, namespace: a", "app: web", gpu) + web(""), rules: "required: name(web) and namespace(a) tolerates gpu"},
		{name: "ignore", text: web("tolerations:\n# sclc:ignore conflict as agreed\n- key: x # c\n  value: z # sclc:ignore unmet-wish\n"), rules: "# sclc:ignore conflict unmet-wish required: web tolerates x=z"},
		{name: "flow nodes", text: web(nodeTerms(" [" + disks + "]")), rules: "required: web @ disk:ssd, cores > 7"},
		{name: "comment in flow", text: web("tolerations: [ # why\n  {key: gpu, operator: Exists}]\n"), rules: "required: web tolerates gpu", note: "no mark", untouched: true},
		{name: "alias of flow", text: web("x: &t [{key: gpu, operator: Exists}]\ntolerations: *t\n"), rules: "required: web tolerates gpu", note: "no mark", untouched: true},
		{name: "flow spec", text: "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {tolerations: [{key: a}]}\n", rules: `required: name(p) tolerates a=""`, note: "no mark", untouched: true},
		{name: "JSON", text: `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"tolerations":[{"operator":"Exists"}]},"status":{}}`, rules: "required: name(p) tolerates *", note: "runtime state", untouched: true},
		{name: "refused", text: web(spread(", nodeTaintsPolicy: honor")), note: "would refuse", untouched: true},
		{name: "other owner", text: web("tolerations:\n- key: x # sclc:generated owner=ops\n"), untouched: true},
		{name: "any node", text: web(nodeTerms("\n      - matchExpressions: [{key: a, operator: Exists}]\n      - matchExpressions: [{key: a, operator: DoesNotExist}]")), note: "no node from", untouched: true},
		{name: "twins", text: web(gpu) + web(""), note: "picks just", untouched: true},
		{name: "minDomains", text: web(spread(", minDomains: 3")), note: "no minDomains", untouched: true},
		{name: "misspelt key", text: web("tolerations:\n- {key: a, efect: NoSchedule}\n"), note: "efect", untouched: true},
		{name: "comparison", text: web("tolerations:\n- {key: a, operator: Gt, value: '5'}\n"), note: "operator", untouched: true},
		{name: "text stays text", text: web("tolerations:\n- {key: 'a, b', operator: Exists}\n- {key: \"a\\nrequired: * ^ *\"}\n"), note: "no rule says", untouched: true},
		{name: "order", text: web("tolerations:\n- {key: a, effect: NoExecute, tolerationSeconds: 5}\n- {operator: Exists}\n"), note: "order", untouched: true},
		{name: "no selector", text: web(affinity("podAntiAffinity", required, "{topologyKey: rack}")), note: "no selector", untouched: true},
		{name: "twice", text: web(affinity("podAffinity", preferred, wish, wish)), note: "twice", untouched: true},
		{name: "matchFields", text: web(nodeTerms("\n      - matchFields: [{key: metadata.name, operator: In, values: [a]}]")), note: "matchFields", untouched: true},
		{
			name: "conflict", rules: "required: web tolerates gpu", note: "would be an error",
			text: web(gpu+affinity("podAffinity", required, term("db", ""))) + deployment("db", "app: db", affinity("podAntiAffinity", required, term("web", ""))),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules, notes, after := imported(t, c.text)
			if rules != c.rules || !strings.Contains(notes, c.note) || c.note == "" && notes != "[]" || c.untouched != (after == c.text) {
				t.Errorf("rules: %s\nnotes: %s\n%s", rules, notes, after)
			}
		})
	}
}

// In each text, "§" stands where a mark is to be added.
func TestOnlyMarksAreAdded(t *testing.T) {
	for name, spec := range map[string]string{
		"comments":           "tolerations: # a\n# b\n- key: z # c§\n  # d\n  value: x # e\n- key: a§  \n",
		"a dash on its own":  "tolerations:\n-§\n  key: a\n",
		"a scalar goes on":   "tolerations:\n- key: \"a\\\n    b\"§\n  value: c\n",
		"a block scalar":     "tolerations:\n- key: >-§\n    a\n",
		"an anchor":          "x: &t\n- key: a§\ntolerations: *t\n",
		"an alias":           "x: &t {key: a}\ntolerations:\n- *t§\n",
		"split terms":        affinity("podAntiAffinity", required, term("mq", "")+"§", term("db", "")+"§", term("mq", "")+"§"),
		"beside one skipped": affinity("podAntiAffinity", required, "{topologyKey: rack}", term("db", "")+"§"),
		"marked before":      nodeTerms("\n      - matchExpressions:§\n        - {key: b, operator: Exists}§\n        - {key: a, operator: Exists}" + mark),
	} {
		t.Run(name, func(t *testing.T) {
			text := web(spec) + "status: {}\n"
			_, _, after := imported(t, strings.ReplaceAll(text, "§", ""))
			if want := strings.ReplaceAll(text, "§", mark); after != want {
				t.Errorf("%s", udiff.Unified("want", "got", want, after))
			}
			if left := countItems(dataOf(compiled(t, nil, after))); left != strings.Count(spec, "{topologyKey: rack}") {
				t.Errorf("%d items outlast their rules in:\n%s", left, after)
			}
		})
	}
}

func TestAnItemSharedWithAWorkloadThatGetsNoRuleStaysUnmarked(t *testing.T) {
	pod := func(name, tolerations string) string {
		return "- apiVersion: v1\n  kind: Pod\n  metadata: {name: " + name + "}\n  spec:\n    tolerations: " + tolerations + "\n"
	}
	text := "apiVersion: v1\nkind: List\nitems:\n" + pod("one", "&t\n    - {key: a, operator: Exists}") + pod("twin", "*t") + pod("twin", "[]")
	rules, notes, after := imported(t, text)
	if rules != "required: name(one) tolerates a" || after != text || !strings.Contains(notes, "no mark in Pod/one") {
		t.Errorf("rules: %s\nnotes: %s\n%s", rules, notes, after)
	}
}

func TestAMarkedItemThatGetsNoRuleStopsTheImport(t *testing.T) {
	text := web(gpu + strings.Replace(spread(", minDomains: 3"), "}\n", "}"+mark+"\n", 1))
	result, found, err := importer.Import(t.Context(), []sema.Manifest{{Name: "m.yaml", Data: []byte(text)}}, sema.Options{})
	if result != nil || err != nil || !strings.Contains(fmt.Sprint(found), "would change the constraints of Deployment/web") {
		t.Errorf("got %v, %v, %v", result, found, err)
	}
}

func TestKeepsEncoding(t *testing.T) {
	_, _, plain := imported(t, web(gpu))
	saved := func(text string) (data []byte) { // as UTF-16 with CRLF
		for _, b := range []byte(strings.ReplaceAll(text, "\n", "\r\n")) {
			data = append(data, b, 0)
		}
		return append([]byte{0xff, 0xfe}, data...)
	}
	result, found, err := importer.Import(t.Context(), []sema.Manifest{{Name: "m.yaml", Data: saved(web(gpu))}}, sema.Options{})
	if result == nil || len(result.Changes) != 1 || string(result.Changes[0].New) != string(saved(plain)) {
		t.Errorf("got %v, %v, %v", result, found, err)
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int32
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestContextMayEndAtAnyStage(t *testing.T) {
	manifests := []sema.Manifest{{Name: "m.yaml", Data: []byte(web(gpu))}}
	for n := int32(0); ; n++ {
		ctx := &countdown{Context: t.Context()}
		ctx.left.Store(n)
		result, found, err := importer.Import(ctx, manifests, sema.Options{})
		if ctx.left.Load() >= 0 {
			if n == 0 || err != nil || result.Imported != 1 {
				t.Errorf("with a context that outlasts it: got %v, %v, %v after %d", result, found, err, n)
			}
			return
		}
		if result != nil || !errors.Is(err, context.Canceled) {
			t.Fatalf("ended after %d: got %v, %v, %v", n, result, found, err)
		}
	}
}

// Whatever the names and labels share, no workload gains or loses an item, and a second import says the same.
func TestRoundTrip(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		one := func(of ...string) string { return rapid.SampledFrom(of).Draw(t, "choice") }
		var text strings.Builder
		for range rapid.IntRange(1, 5).Draw(t, "workloads") {
			partner := term(one("a", "b", "self", "per"), one("", ", namespaces: [x]"))
			text.WriteString(deployment(one("a", "b", "c, namespace: x", "c"), one("app: a", "app: b", "app: self", "app: a, tier: db", "k8s-app: max"),
				one("", gpu, "tolerations: [{key: gpu, operator: Exists}]\n")+one("", spread(""))+one("",
					affinity("podAntiAffinity", required, partner, term("b", "")), affinity("podAffinity", required, partner),
					affinity("podAffinity", preferred, "{weight: 9, podAffinityTerm: "+partner+"}"))))
		}
		rules, notes, after := imported(t, text.String())
		if again, _, twice := imported(t, after); again != rules || twice != after {
			t.Fatalf("a second import differs: %s\n%s", again, twice)
		}
		if left := countItems(dataOf(compiled(t, nil, after))); left != strings.Count(notes, "this stays in") || strings.Contains(notes, "would change") {
			t.Fatalf("%d items have no mark in:\n%s\nnotes: %s", left, after, notes)
		}
	})
}

func BenchmarkImport(b *testing.B) {
	var text strings.Builder
	for i := range 5000 {
		name := fmt.Sprint("w", i)
		text.WriteString(deployment(name, "app: "+name, gpu+affinity("podAntiAffinity", required, term(name, ""), term(fmt.Sprint("w", i+1), ""))))
	}
	manifests := []sema.Manifest{{Name: "m.yaml", Data: []byte(text.String())}}
	for b.Loop() {
		if result, found, err := importer.Import(b.Context(), manifests, sema.Options{}); result == nil || result.Imported != 15000 {
			b.Fatal(found, err)
		}
	}
}
