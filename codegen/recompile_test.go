package codegen_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
)

const (
	mark      = " # sclc:generated"
	requiredK = "requiredDuringSchedulingIgnoredDuringExecution"
	wishK     = "preferredDuringSchedulingIgnoredDuringExecution"
)

// podWith returns the pod web with a list under some keys. In the items, "§" stands for the mark.
func podWith(keys, items string) string {
	text, indent := webPod, ""
	for key := range strings.SplitSeq(keys, ".") {
		indent += "  "
		text += indent + key + ":\n"
	}
	return text + indent + strings.NewReplacer("\n", "\n"+indent, "§", mark).Replace(items) + "\n"
}

const (
	avoided     = "affinity.podAntiAffinity." + requiredK
	joined      = "affinity.podAffinity." + requiredK
	wishedPods  = "affinity.podAffinity." + wishK
	wishedNodes = "affinity.nodeAffinity." + wishK
	nodeTerms   = "affinity.nodeAffinity." + requiredK + ".nodeSelectorTerms"
	spreads     = "topologySpreadConstraints"
)

func podTerm(labels, more string) string {
	return "{topologyKey: rack, labelSelector: {matchLabels: {" + labels + "}}" + more + "}"
}

func item(text string) string { return "- " + text + "§" }

func wish(weight int, labels string) string {
	return item(fmt.Sprintf("{weight: %d, podAffinityTerm: %s}", weight, podTerm(labels, "")))
}

func spreadItem(more string) string {
	return item("{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}" + more + "}")
}

func lines(all ...string) string { return strings.Join(all, "\n") }

func TestWhatMeansTheSameIsLeftAlone(t *testing.T) {
	for name, c := range map[string]struct{ rules, keys, items string }{
		"matchLabels": {"required: web ^ db per rack", avoided, item(podTerm("app: db", ""))},
		"split":       {"required: web ^ db, mq per rack", avoided, lines(item(podTerm("app: mq", "")), item(podTerm("app: db", "")))},
		"split by namespace": {"required: web ^ db per rack in a, b", avoided,
			lines(item(podTerm("app: db", ", namespaces: [b]")), item(podTerm("app: db", ", namespaces: [a]")))},
		"split affinity": {"required: web & db and tier:x per rack", joined, lines(item(podTerm("tier: x", "")), item(podTerm("app: db", "")))},
		"split wish":     {"preferred:7 web & db, mq per rack", wishedPods, lines(wish(7, "app: mq"), wish(7, "app: db"))},
		"split weight":   {"preferred:7 web & db per rack", wishedPods, lines(wish(3, "app: db"), wish(4, "app: db"))},
		"joined wishes": {"preferred:7 web @ a:p\npreferred:7 web @ a:q", wishedNodes,
			item("{weight: 7, preference: {matchExpressions: [{key: a, operator: In, values: [q, p]}]}}")},
		"defaults":    {"preferred: web spread per rack with tainted", spreads, spreadItem(", nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore")},
		"order":       {"required: web tolerates a=b, c", "tolerations", lines(item("{key: c, operator: Exists}"), item("{key: a, value: b}"))},
		"by hand too": {"required: web tolerates a=b", "tolerations", lines(item("{key: a, value: b}"), "- {key: a, value: b}")},
		"node terms": {"required: web @ a:p, a:q", nodeTerms,
			lines(item("matchExpressions: [{key: a, operator: In, values: [q]}]"), item("matchExpressions: [{key: a, operator: In, values: [p]}]"))},
		"expressions": {"required: web @ not a:p and not a:q", nodeTerms, lines("- matchExpressions:",
			"  "+item("{key: a, operator: NotIn, values: [q]}"), "  - {key: os, operator: Exists}", "  "+item("{key: a, operator: NotIn, values: [p]}"))},
		"the term's mark on its expression": {"required: web @ a:*", nodeTerms, lines("- matchExpressions:", "  "+item("{key: a, operator: Exists}"))},
	} {
		t.Run(name, func(t *testing.T) {
			in := podWith(c.keys, c.items) + "status: {}\n"
			sameText(t, "it is touched", compiled(t, c.rules, in), in)
			if out := compiled(t, "", in); strings.Contains(out, mark) || strings.Contains(out, "- {}") {
				t.Errorf("it outlasts its rule:\n%s", out)
			}
		})
	}
}

func TestWhatOnlyLooksTheSameIsReplaced(t *testing.T) {
	const spread, timed = "preferred: web spread per rack with tainted", "required: web tolerates a:NoExecute for 5, *"
	for name, c := range map[string]struct{ rules, keys, items string }{
		"a key twice":          {"required: web ^ db per rack same k", avoided, item(podTerm("app: db", ", matchLabelKeys: [k, k]"))},
		"unknown key":          {"required: web ^ db per rack", avoided, item(podTerm("app: db", ", namespace: x"))},
		"other namespace":      {"required: web ^ db per rack", avoided, item(podTerm("app: db", ", namespaces: [x]"))},
		"no selector":          {"required: web ^ db per rack", avoided, item("{topologyKey: rack}")},
		"bad value":            {"required: web ^ tier:* per rack", avoided, item(podTerm("tier: 'a b'", ""))},
		"bad weight":           {"preferred:7 web & db per rack", wishedPods, wish(263, "app: db")},
		"bad policy":           {spread, spreads, spreadItem(", nodeTaintsPolicy: honor")},
		"bad minDomains":       {spread, spreads, spreadItem(", minDomains: 1")},
		"other operator":       {"required: web tolerates a=5", "tolerations", item("{key: a, operator: Gt, value: '5'}")},
		"key in a term":        {"required: web @ a:*", nodeTerms, item("{matchExpressions: [{key: a, operator: Exists}], weight: 1}")},
		"key in an expression": {"required: web @ a:*", nodeTerms, item("matchExpressions: [{key: a, operator: Exists, value: b}]")},
	} {
		t.Run(name, func(t *testing.T) {
			out, found := tryCompile(c.rules, podWith(c.keys, c.items), codegen.Options{})
			sameData(t, "it stays", object(t, out), object(t, compiled(t, c.rules, webPod)))
			if !hasCode(found, "removed-items") {
				t.Errorf("it goes in silence: %v", found)
			}
		})
	}
	for name, c := range map[string]struct{ rules, keys, items string }{
		"a spread twice":      {spread, spreads, lines(spreadItem(""), spreadItem(""))},
		"a wish twice":        {"preferred:7 web & db per rack", wishedPods, lines(wish(7, "app: db"), wish(7, "app: db"))},
		"the timed one first": {timed, "tolerations", lines(item("{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}"), item("{operator: Exists}"))},
	} {
		t.Run(name, func(t *testing.T) {
			out, fresh := compiled(t, c.rules, podWith(c.keys, c.items)), compiled(t, c.rules, webPod)
			sameEffect(t, out, fresh)
			sameData(t, "the order differs", specsIn(t, object(t, out))[0].Tolerations, specsIn(t, object(t, fresh))[0].Tolerations)
		})
	}
}

func TestOnlyTheRestChanges(t *testing.T) {
	for name, c := range map[string]struct {
		rules, keys, items string
		more               int // lines
	}{
		"toleration":    {"required: web tolerates a, z", "tolerations", "# above\n- key: z # why§\n  operator: Exists\n- key: hand", 2},
		"anti-affinity": {"required: web ^ db, mq per rack", avoided, item(podTerm("app: mq", "")), 7},
		"affinity":      {"required: web & db per rack\nrequired: web & tier:* per rack", joined, item(podTerm("app: db", "")), 5},
		"wish":          {"preferred:7 web & db, mq per rack", wishedPods, wish(7, "app: mq"), 9},
		"spread":        {"preferred: web spread per rack with tainted\nrequired: web spread per node", spreads, spreadItem(""), 10},
		"node term":     {"required: web @ a:*, b:*", nodeTerms, item("matchExpressions: [{key: b, operator: Exists}]"), 3},
		"expression":    {"required: web @ a:* and b:*", nodeTerms, "- matchExpressions:§\n  - {key: b, operator: Exists} # why", 2},
		"bound":         {"required: web @ a > 1 and a < 5", nodeTerms, "- matchExpressions:§\n  - {key: a, operator: Lt, values: ['5']}", 4},
		"exclusion":     {"required: web @ not a:p and not a:q", nodeTerms, "- matchExpressions:§\n  - {key: a, operator: NotIn, values: [q]}", 4},
	} {
		t.Run(name, func(t *testing.T) {
			in := podWith(c.keys, c.items)
			out, found := tryCompile(c.rules, in, codegen.Options{})
			if added, ok := strings.CutPrefix(out, in); !ok || strings.Count(added, "\n") != c.more || hasCode(found, "removed-items") {
				t.Errorf("want %d more lines; got %v and:\n%s", c.more, found, out)
			}
			sameEffect(t, out, compiled(t, c.rules, regexp.MustCompile(`(?s)  (affinity|topo).*|  # above.*Exists\n`).ReplaceAllString(in, "")))
		})
	}
}

// Rules come, go and change. Each compile must give what a first one would, be final, and remove no item in silence.
// One whose rule is still there keeps its bytes, unless another rule has come to say all that it does.
func TestRecompilingKeepsWhatIsWanted(t *testing.T) {
	cases, compared := 0, 0
	testenv.Check(t, func(t *rapid.T) {
		kind := oneOf(t, "required: web ^ ", "required: web & ", "required: web @ ", "preferred:5 web ^ ", "preferred:5 web @ ")
		original := webPod
		if kind == "required: web @ " && rapid.Bool().Draw(t, "by hand") {
			original = podWith(nodeTerms, "- matchExpressions:\n  - {key: p, operator: Exists}"+oneOf(t, "", "\n- matchExpressions:\n  - {key: q, operator: In, values: [x]}"))
		}
		var rules []string
		text, serial := original, 0
		for range rapid.IntRange(2, 4).Draw(t, "compiles") {
			cases++
			next, f := append([]string(nil), rules...), someFormula(t, rapid.IntRange(0, 2).Draw(t, "depth"), strings.Contains(kind, "@"))
			step := oneOf(t, "add", "add", "delete", " or ", " and ")
			switch {
			case step == "add" || len(next) == 0:
				next = append(next, kind+f.text)
			case step == "delete":
				next = next[1:]
			default:
				next[0] += step + f.text
			}
			fresh, found := tryCompile(lines(next...), original, codegen.Options{})
			if found.HasErrors() {
				continue
			}
			compared++
			out, found := tryCompile(lines(next...), text, codegen.Options{InPlace: true})
			if found.HasErrors() {
				t.Fatalf("%v from %q in:\n%s", found, next, text)
			}
			sameEffect(t, out, fresh)
			sameText(t, fmt.Sprintf("%q is not final", next), compiled(t, lines(next...), out), out)
			if !onlyInserts(text, out) && !hasCode(found, "removed-items") {
				t.Fatalf("%q removed in silence from:\n%s\nand left:\n%s", next, text, out)
			}
			if step == "add" && strings.HasPrefix(kind, "preferred") && !onlyInserts(text, out) {
				t.Fatalf("%q removed a wish from:\n%s\nand left:\n%s", next, text, out)
			}
			rules = next
			text = regexp.MustCompile(mark+"\n").ReplaceAllStringFunc(out, func(string) string { serial++; return fmt.Sprint(mark, " # ", serial, "\n") })
			sameText(t, "a remark has an effect", compiled(t, lines(rules...), text), text)
		}
		sameText(t, "not given back", compiled(t, "", text), original)
	})
	atLeast(t, 60, compared, cases, "been compared")
}
