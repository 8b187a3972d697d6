package codegen_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/ast/printer"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

const webPod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels:\n    app: web\nspec:\n  hostname: h\n"

// formula is a selector as text, and as the plain logic that it stands for.
type formula struct {
	text  string
	holds func(labels.Set) bool
}

func someFormula(t *rapid.T, depth int, compare bool) formula {
	shape := "atom"
	if depth > 0 {
		shape = oneOf(t, "atom", "not", " and ", " AND ", " or ", ",", "，")
	}
	if shape == "atom" {
		return someAtom(t, compare)
	}
	a := someFormula(t, depth-1, compare && shape != "not")
	if shape == "not" {
		return formula{"not " + a.text, func(l labels.Set) bool { return !a.holds(l) }}
	}
	b := someFormula(t, depth-1, compare)
	return formula{"(" + a.text + shape + b.text + ")", func(l labels.Set) bool {
		if strings.EqualFold(shape, " and ") {
			return a.holds(l) && b.holds(l)
		}
		return a.holds(l) || b.holds(l)
	}}
}

func someAtom(t *rapid.T, compare bool) formula {
	key, value := oneOf(t, "p", "q", "r"), oneOf(t, "1", "3", "x", "", "*")
	if bound := rapid.IntRange(-5, 4).Draw(t, "bound"); compare && bound >= 0 {
		op := oneOf(t, ">", "<")
		return formula{fmt.Sprint(key, op, bound), func(l labels.Set) bool {
			n, err := strconv.Atoi(l[key])
			return err == nil && (op == ">" && n > bound || op == "<" && n < bound)
		}}
	}
	if value == "*" {
		return formula{key + ":*", func(l labels.Set) bool { return l.Has(key) }}
	}
	return formula{key + ":" + strconv.Quote(value), func(l labels.Set) bool { return l.Has(key) && l[key] == value }}
}

// allLabels returns a set of labels for each case that the formulas can tell apart.
func allLabels() []labels.Set {
	all := []labels.Set{{}}
	for _, key := range []string{"p", "q", "r"} {
		for _, l := range slices.Clone(all) {
			for _, value := range []string{"0", "1", "2", "3", "03", "9", "x", "y", ""} {
				all = append(all, labels.Merge(l, labels.Set{key: value}))
			}
		}
	}
	return all
}

func affinityOf(t failer, text string) corev1.Affinity {
	var pod corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(text), &pod); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	if pod.Spec.Affinity == nil {
		return corev1.Affinity{}
	}
	return *pod.Spec.Affinity
}

// nodeSelectors reads terms as the scheduler does: an empty one matches no node.
func nodeSelectors(t failer, terms ...corev1.NodeSelectorTerm) (all []labels.Selector) {
	ops := map[corev1.NodeSelectorOperator]selection.Operator{
		"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
		"Gt": selection.GreaterThan, "Lt": selection.LessThan,
	}
	for _, term := range terms {
		s := labels.NewSelector()
		for _, e := range term.MatchExpressions {
			r, err := labels.NewRequirement(e.Key, ops[e.Operator], e.Values)
			if err != nil {
				t.Fatalf("%v", err)
			}
			s = s.Add(*r)
		}
		if !s.Empty() {
			all = append(all, s)
		}
	}
	return all
}

func requiredNodes(t failer, text string) []labels.Selector {
	if a := affinityOf(t, text).NodeAffinity; a != nil && a.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return nodeSelectors(t, a.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms...)
	}
	return []labels.Selector{labels.Everything()}
}

func podSelectors(t failer, text string) (all []labels.Selector) {
	anti := affinityOf(t, text).PodAntiAffinity
	terms := anti.RequiredDuringSchedulingIgnoredDuringExecution
	for _, weighted := range anti.PreferredDuringSchedulingIgnoredDuringExecution {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	for _, term := range terms {
		s, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil {
			t.Fatalf("%v", err)
		}
		all = append(all, s)
	}
	return all
}

func preferredNodes(t failer, text string) (all []labels.Selector) {
	a := affinityOf(t, text).NodeAffinity
	if a == nil {
		return []labels.Selector{labels.Everything()}
	}
	for _, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		all = append(all, nodeSelectors(t, term.Preference)...)
	}
	return all
}

func matches(all []labels.Selector, l labels.Set) (count int) {
	for _, s := range all {
		if s.Matches(l) {
			count++
		}
	}
	return count
}

func hasCode(found diag.List, code string) bool {
	return slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code == code })
}

func TestLoweringSelectsTheSameLabels(t *testing.T) {
	universe := allLabels()
	for rule, read := range map[string]func(failer, string) []labels.Selector{
		"required: web ^ ": podSelectors, "preferred:5 web ^ ": podSelectors, "required: web @ ": requiredNodes, "preferred:5 web @ ": preferredNodes,
	} {
		t.Run(rule, func(t *testing.T) {
			testenv.Check(t, func(t *rapid.T) {
				f, wish := someFormula(t, 3, strings.Contains(rule, "@")), strings.HasPrefix(rule, "preferred")
				out, found := tryCompile(rule+f.text, webPod, codegen.Options{})
				var selectors []labels.Selector
				switch {
				case hasCode(found, "inexpressible") && wish && strings.ContainsAny(f.text, "<>"):
					return // making the terms disjoint would negate a comparison
				case hasCode(found, "empty-selector"):
				case found.HasErrors():
					t.Fatalf("%s: %v", f.text, found)
				default:
					selectors = read(t, out)
				}
				for _, l := range universe {
					if n := matches(selectors, l); n > 0 != f.holds(l) || wish && n > 1 {
						t.Fatalf("%s: %v matches %d of %v", f.text, l, n, selectors)
					}
				}
			})
		})
	}
}

// Whatever is compiled in whatever order, a node must meet the hand-written terms and each owner's latest rules.
func TestOwnersShareNodeTerms(t *testing.T) {
	universe := allLabels()
	testenv.Check(t, func(t *rapid.T) {
		text := webPod
		if terms := oneOf(t, "", "- {}", "- matchExpressions:\n          - {key: p, operator: Exists}",
			"- matchExpressions:\n          - {key: p, operator: In, values: [x]}\n        - matchExpressions:\n          - {key: q, operator: DoesNotExist}"); terms != "" {
			text += "  affinity:\n    nodeAffinity:\n      requiredDuringSchedulingIgnoredDuringExecution:\n        nodeSelectorTerms:\n        " + terms + "\n"
		}
		original, byHand, rules, formulas := text, requiredNodes(t, text), map[string]string{}, map[string]formula{}
		as := func(owner string) codegen.Options { return codegen.Options{Options: sema.Options{Owner: owner}} }
		for range rapid.IntRange(1, 6).Draw(t, "compiles") {
			owner, f := oneOf(t, "", "ops", "sre"), formula{"*", func(labels.Set) bool { return true }}
			if rapid.IntRange(0, 3).Draw(t, "has a rule") > 0 {
				f = someFormula(t, 2, false)
			}
			rule := "required: web @ " + f.text + "\nrequired: web tolerates by-" + owner + "x"
			out, found := tryCompile(rule, text, as(owner))
			if hasCode(found, "empty-selector") || hasCode(found, "conflict") {
				continue
			} else if found.HasErrors() {
				t.Fatalf("%v in:\n%s", found, text)
			}
			before := text
			text, rules[owner], formulas[owner] = out, rule, f
			selectors := requiredNodes(t, text)
			for _, l := range universe {
				want := matches(byHand, l) > 0
				for _, f := range formulas {
					want = want && f.holds(l)
				}
				if matches(selectors, l) > 0 != want {
					t.Fatalf("after %q compiled, %v should match: %t\nrules: %q\nbefore:\n%s\nafter:\n%s", owner, l, want, rules, before, text)
				}
			}
			for owner, rule := range rules {
				if again, found := tryCompile(rule, text, as(owner)); !hasCode(found, "conflict") {
					sameText(t, fmt.Sprintf("a recompile by %q of %q changes the file", owner, rules), again, text)
				}
			}
		}
		for _, owner := range rapid.Permutation([]string{"", "ops", "sre"}).Draw(t, "leaving") {
			text = compileWith(t, "", text, as(owner))
		}
		sameText(t, "not given back", text, original)
	})
}

func TestFormattingKeepsTheMeaning(t *testing.T) {
	format := func(text string) string {
		file, _ := parser.Parse("SCFile", []byte(text))
		return string(printer.Format(file))
	}
	testenv.Check(t, func(t *rapid.T) {
		rules := "LET $v=" + someFormula(t, 3, false).text + "#note\r\n\n\n" + someRules(t) + "\n" +
			oneOf(t, "required：", " Preferred : 7 ") + oneOf(t, "web", `"web",max`, `not"not"`, "kind( Pod,Job )") + oneOf(t, "^", "＾ ") +
			oneOf(t, "$v", `"self"`, "self or per", "not:not,$v") + oneOf(t, "", ` PER "zone"`, " per zone IN a,b", ` same "revision" other k`)
		once := format(rules)
		sameText(t, "not idempotent", format(once), once)
		want, before := tryCompile(rules, webPod, codegen.Options{})
		got, after := tryCompile(once, webPod, codegen.Options{})
		sameText(t, "the meaning of\n"+rules+"\nchanged", got, want)
		if len(before) != len(after) || hasCode(before, "syntax") || !strings.Contains(once, "note") {
			t.Fatalf("%s\n%v\n%s\n%v", rules, before, once, after)
		}
	})
}
