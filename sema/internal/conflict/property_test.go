package conflict_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

// ruleSets draws rules with the relations, of which a repeated one is drawn more often.
func ruleSets(relations string, withTiers bool) *rapid.Generator[[]rule] {
	name := rapid.SampledFrom(strings.Split(names, ""))
	return rapid.Custom(func(t *rapid.T) (rules []rule) {
		list := func(lengths ...int) string {
			if withTiers && rapid.IntRange(0, 4).Draw(t, "tier") == 4 {
				return "tier:" + rapid.SampledFrom(tiers[:2]).Draw(t, "which")
			}
			n := rapid.SampledFrom(lengths).Draw(t, "length")
			return strings.Join(rapid.Permutation(strings.Split(names, "")).Draw(t, "names")[:n], ", ")
		}
		for range rapid.IntRange(2, 7).Draw(t, "rules") {
			relation := rapid.SampledFrom(strings.Split(relations, "")).Draw(t, "relation")
			target := rapid.SampledFrom([]string{"disk:ssd", "disk:hdd", "zone:x", "zone:y"}).Draw(t, "nodes")
			if relation != "@" {
				target = list(1, 2, 1, 3) + rapid.SampledFrom([]string{"", " per zone", ""}).Draw(t, "per")
			}
			primary := list(1, 1, 2)
			if relation == "&" && len(primary) == 1 && slices.ContainsFunc(rules, func(r rule) bool { return strings.HasPrefix(r.text, primary+" &") }) {
				primary = name.Draw(t, "another") // or most conflicts would be of one kind
			}
			rules = append(rules, readRule(primary+" "+relation+" "+target))
		}
		return rules
	})
}

func source(rules []rule) string {
	var text strings.Builder
	for _, r := range rules {
		text.WriteString("required: " + r.text + "\n")
	}
	return text.String()
}

func everyPod() []sema.Manifest {
	var text []byte
	for kind, name := range names {
		text = fmt.Appendf(text, "---\napiVersion: v1\nkind: Pod\nmetadata: {name: %c, labels: {app: %[1]c, tier: %s}}\n"+
			"spec: {containers: [{name: c, image: i}]}\n", name, tiers[kind])
	}
	return []sema.Manifest{{Name: "pods.yaml", Data: text}}
}

type fataler interface{ Fatalf(string, ...any) }

func check(t fataler, text string, manifests []sema.Manifest) diag.List {
	file, found := parser.Parse("SCFile", []byte(text))
	program, more := sema.Analyze(file)
	if found.Add(more...); found.HasErrors() {
		t.Fatalf("%v in:\n%s", found, text)
	}
	return sema.Check(program, manifests, sema.Options{})
}

func conflicts(found diag.List) diag.List {
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code != string(code.Conflict) || d.Severity != diag.Error })
}

// blamed returns the rules that a diagnostic points at.
func blamed(d diag.Diagnostic, rules []rule) (set []rule) {
	for i, r := range rules {
		if d.Span.Line() == i+1 || slices.ContainsFunc(d.Related, func(other diag.Related) bool { return other.Span.Line() == i+1 }) {
			set = append(set, r)
		}
	}
	return set
}

func agreeWithOracle(t *rapid.T, rules []rule, manifests []sema.Manifest) {
	found, want := conflicts(check(t, source(rules), manifests)), stuck(rules)
	if len(found) > 0 != (want != 0) {
		t.Fatalf("the oracle finds %04b stuck, and the prover says %v of:\n%s", want, found, source(rules))
	}
	for _, d := range found {
		set := blamed(d, rules)
		subject, _, _ := strings.Cut(strings.TrimPrefix(d.Message, "Pod/"), " can never be placed")
		pods := readKinds(subject)
		if pods == 0 || stuck(set)&pods != pods {
			t.Fatalf("%v\nblames rules that can work:\n%sof:\n%s", d, source(set), source(rules))
		}
		if manifests != nil && !strings.HasPrefix(d.Message, "Pod/") {
			continue // an error of the rules alone is minimal for pods of any tier, which the oracle's are not
		}
		for i := range set {
			if stuck(slices.Delete(slices.Clone(set), i, i+1))&pods == pods {
				t.Fatalf("%v\nhas no need of %q in:\n%s", d, set[i].text, source(rules))
			}
		}
	}
	for kind := range len(names) {
		named := regexp.MustCompile(`^` + names[kind:kind+1] + ` can never|\. (The same|That also).*\b` + names[kind:kind+1] + `\b`)
		if manifests == nil && want.has(kind) != slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return named.MatchString(d.Message) }) {
			t.Fatalf("the oracle finds %04b stuck, and the prover names others in %v of:\n%s", want, found, source(rules))
		}
	}
	shuffled := rapid.Permutation(rules).Draw(t, "order")
	if again := conflicts(check(t, source(shuffled), manifests)); len(again) > 0 != (want != 0) {
		t.Fatalf("the verdict changes to %v in this order:\n%s", again, source(shuffled))
	}
}

func TestPodRulesAgreeWithOracle(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) { agreeWithOracle(t, ruleSets("&^", false).Draw(t, "rules"), nil) })
}

func TestNodeRulesAgreeWithOracle(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) { agreeWithOracle(t, ruleSets("&@^", false).Draw(t, "rules"), nil) })
}

func TestManifestsAgreeWithOracle(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) { agreeWithOracle(t, ruleSets("&^&^@", true).Draw(t, "rules"), everyPod()) })
}

func TestNoManifestMendsAnError(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		rules := ruleSets("&^&^@", true).Draw(t, "rules")
		if alone := conflicts(check(t, source(rules), nil)); len(alone) > 0 &&
			(stuck(rules) == 0 || len(conflicts(check(t, source(rules), everyPod()))) == 0) {
			t.Fatalf("%v is gone with manifests, in:\n%s", alone, source(rules))
		}
	})
}

func TestHandWrittenAgreesWithOracle(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		rules := ruleSets("&^&^@", true).Draw(t, "rules")
		written := rapid.IntRange(1, len(rules)).Draw(t, "written")
		var manifests []sema.Manifest
		for kind, name := range strings.Split(names, "") {
			pod := plainPods.podOf(rules[:written], kind, "shop")
			pod.APIVersion, pod.Kind, pod.Name, pod.Spec.Containers = "v1", "Pod", name, []corev1.Container{{Name: "c", Image: "i"}}
			data, err := json.Marshal(pod)
			if err != nil {
				t.Fatal(err)
			}
			manifests = append(manifests, sema.Manifest{Name: name + ".json", Data: data})
		}
		if found := conflicts(check(t, source(rules[written:]), manifests)); len(found) > 0 != (stuck(rules) != 0) {
			t.Fatalf("the oracle finds %04b stuck, and the prover says %v with the first %d by hand:\n%s", stuck(rules), found, written, source(rules))
		}
	})
}

// With manifests that ask for two, this warning is an error, and so it must never be false.
func TestSingleReplicaAgreesWithOracle(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		rules := append(ruleSets("&^&@", false).Draw(t, "rules"), readRule("a ^ a"),
			readRule(rapid.SampledFrom([]string{"a & a", "a & a, b", "a, b & a, b", "a & a, b, c"}).Draw(t, "together")))
		for _, d := range check(t, source(rules), nil) {
			if strings.HasPrefix(d.Message, "only one replica of a ") && witness(rules, 0, 2) != nil {
				t.Fatalf("%v\nbut %v places two under:\n%s", d, witness(rules, 0, 2), source(rules))
			}
		}
	})
}
