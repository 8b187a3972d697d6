package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/sema"
)

func said(found diag.List, code string) (all []string) {
	for _, d := range found {
		if d.Code == code {
			all = append(all, fmt.Sprintf("%d %s %s", d.Span.Line(), d.Severity, d.Message))
		}
	}
	return all
}

func TestAMarkIsFoundOnAnyLineAndBesideAnyComment(t *testing.T) {
	for _, rule := range []string{"required: web ^ db", "preferred:3 web @ a:b", "required: web tolerates a=b", "required: web spread per rack", "required: web @ a:b"} {
		once := compiled(t, rule, webPod)
		first := strings.Count(once[:strings.Index(once, mark)], "\n")
		bare := strings.Split(strings.Replace(once, mark, "", 1), "\n")
		for line := first; strings.HasPrefix(bare[line], "    "); line++ {
			for _, comment := range []string{mark, " #sclc:generated", " # T-1" + mark, mark + " # T-1", mark + ", see T-1", mark + " # sclc:ignore conflict"} {
				for _, eol := range []string{"\n", "\r\n"} {
					in := strings.Join(bare[:line+1], eol) + comment + eol + strings.Join(bare[line+1:], eol)
					sameText(t, "it is touched", compiled(t, rule, in), in)
					sameText(t, "it stays in\n"+in, compiled(t, "", in), strings.ReplaceAll(webPod, "\n", eol))
				}
			}
		}
	}
}

func TestWhatIsNoMarkOfThisOwner(t *testing.T) {
	for _, c := range []struct {
		keys, items string
		stray       bool
	}{
		{"tolerations", "- key: 'a§'", false},
		{"tolerations", "- key: a\n  value: |\n   §", false},
		{"tolerations", "- key: a # was sclc:generated", false},
		{"tolerations", "- key: a§-once", false},
		{"tolerations", "- key: a§ owner=ops # why", false},
		{"tolerations", "- key: a\n# - key: b§\n  value: c", false},
		{"tolerations", "§\n- key: a", true},
		{"tolerations", "- key: a\n §\n- key: b", true},
		{"tolerations", " [{key: a}]§", true},
		{"tolerations", "- key: a§ owner=ops\n  value: b§", true},
		{"containers", "- name: a§", true},
		{nodeTerms, "- matchExpressions:\n  - {key: a, operator: Exists}\n §\n  - {key: b, operator: Exists}", true},
	} {
		in := podWith(c.keys, c.items)
		out, found := tryCompile("", in, codegen.Options{})
		sameText(t, "it is touched", out, in)
		checked := sema.Check(nil, []sema.Manifest{{Name: "in.yaml", Data: []byte(in)}}, sema.Options{})
		if hasCode(found, "stray-mark") != c.stray || hasCode(checked, "stray-mark") != c.stray {
			t.Errorf("got %v and %v for:\n%s", found, checked, in)
		}
	}
	unknown := "apiVersion: example.com/v1\nkind: Gadget\nspec:\n  tolerations:\n  - key: a" + mark + "\n"
	if _, found := tryCompile("", unknown, codegen.Options{}); hasCode(found, "stray-mark") {
		t.Errorf("another run may know this kind: %v", found)
	}
}

func TestAnIgnoreWorksBesideAMark(t *testing.T) {
	const ignore = " # sclc:ignore no-matching-pod"
	for comment, silenced := range map[string]bool{"§": false, "§" + ignore: true, ignore + "§": true} {
		in := podWith(joined, "- "+podTerm("app: wbe", "")+comment)
		if found := sema.Check(nil, []sema.Manifest{{Name: "in.yaml", Data: []byte(in)}}, sema.Options{}); hasCode(found, "no-matching-pod") == silenced {
			t.Errorf("with %q: %v", comment, found)
		}
	}
}

func TestACopyKeepsAMarkFromAnyLine(t *testing.T) {
	in := strings.Replace(webPod, "spec:\n", "x: &t\n- operator: Exists\n  key: a"+mark+"\nspec:\n  tolerations: *t\n", 1)
	out := compiled(t, "", compiled(t, "required: web tolerates a, b", in))
	if specs := specsIn(t, object(t, out)); len(specs) > 0 {
		t.Errorf("the copy stays:\n%s", out)
	}
}

func TestAHandedOverTermKeepsItsRemark(t *testing.T) {
	ops := codegen.Options{Options: sema.Options{Owner: "ops"}}
	text := strings.Replace(compiled(t, "required: web @ a:*", webPod), mark, " # before"+mark+" # after", 1)
	text = compiled(t, "", compileWith(t, "required: web @ b:*", text, ops))
	if !strings.Contains(text, "matchExpressions: # before"+mark+" owner=ops # after\n") {
		t.Errorf("got:\n%s", text)
	}
}

func TestNothingGoesUnnamed(t *testing.T) {
	const unasked, edited = " from Pod/web, since no rule asks for it any more", " from Pod/web, though its comment suggests an edit by hand"
	for _, c := range []struct{ rules, keys, items, want string }{
		{"", "tolerations", "# above\n- key: a§\n- key: hand\n- {key: b, operator: Exists}§ # why",
			`11 note removing "required: web tolerates a="""` + unasked + "\n" + `13 warning removing "required: web tolerates b"` + edited},
		{"preferred:8 web & db per rack", wishedPods, wish(7, "app: db"), `12 note removing "preferred:7 web & db per rack"` + unasked},
		{"default label tier", avoided, item(podTerm("app: web", "")), `12 note removing "required: name(web) ^ self per rack"` + unasked},
		{"", spreads, spreadItem(", minDomians: 2"), `10 note removing "preferred: web spread per rack with tainted" (roughly: a spread constraint has no field "minDomians")` + unasked},
		{"", avoided, item("{}"), `12 note removing {} (Kubernetes would refuse it)` + unasked},
		{"", nodeTerms, "- matchExpressions:§\n  - {key: a, operator: Exists}\n  # why\n  - {key: b, operator: Exists}", `13 warning removing "required: web @ a:* and b:*"` + edited},
		{"required: web @ a:*", nodeTerms, "- matchExpressions:§\n  - {key: a, operator: Exists}\n  # why\n  - {key: b, operator: Exists}", `16 warning removing "required: web @ b:*"` + edited},
		{"required: web @ a:*", nodeTerms, "- matchExpressions:§\n  - {key: a, operator: Exists} # why\n  - {key: b, operator: Exists}", `15 note removing "required: web @ b:*"` + unasked},
	} {
		in := podWith(c.keys, c.items)
		_, found := tryCompile(c.rules, in, codegen.Options{})
		sameText(t, in, lines(said(found, "removed-items")...), c.want)
		if out, _ := tryCompile(c.rules, in, codegen.Options{Options: sema.Options{Strict: true}}); strings.Contains(c.want, "warning") && out != "" {
			t.Errorf("--strict lets a comment go from:\n%s", in)
		}
	}
}
