package codegen_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/test/testenv"
)

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

// someRules draws rules for the pod web that never conflict.
func someRules(t *rapid.T) string {
	pool := []string{
		"required: web ^ db", "required: web ^ tier:on, batch per zone", "preferred:30 web & cache, tier:1.20",
		"required: web & cache", "preferred:9 web ^ self", "required: web @ disk:ssd, gpu:*", "required: web @ zone:a, zone:b, cores > 3",
		"preferred:4 web @ disk:nvme", "required: web tolerates gpu, spot=no:NoSchedule", "required: web spread per zone", "required: web max 2",
	}
	return strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(pool), 0, 5, rapid.ID).Draw(t, "rules"), "\n")
}

// layout draws one workload. In its parts ">" is a step of indentation, "=" the indentation of a list,
// "+" that of an item's further lines, and "%" a place for a comment.
func layout(t *rapid.T) string {
	nodeTerms := "affinity:%\n>nodeAffinity:\n>>requiredDuringSchedulingIgnoredDuringExecution:\n>>>nodeSelectorTerms:%\n>>>=- "
	parts := []string{
		oneOf(t, "containers:%\n=- name: c\n=+image: i%", "containers: [{name: c}]", "containers:\n=- name: c\n=+args:\n=+=- |\n=+=+text\n=+=+# more",
			"containers:\n=- name: c\n=+image: |+\n=+>text\n"),
		oneOf(t, "", "", "affinity: {}%", "affinity: {%\n>}", "affinity:%", "affinity: null%", "affinity: ~", "affinity:\n>podAntiAffinity: {}%", "affinity: {podAffinity: {}, }",
			"affinity:\n>podAntiAffinity:%\n>>requiredDuringSchedulingIgnoredDuringExecution: []%",
			nodeTerms+"matchExpressions:%\n>>>=+=- key: os\n>>>=+=+operator: Exists%",
			nodeTerms+"matchExpressions:\n>>>=+=- {key: disk, operator: In, values: [ssd, hdd]}%\n>>>=- {}",
			nodeTerms+"matchExpressions: [{key: os, operator: Exists}]%", nodeTerms+"{matchExpressions: [{key: os, operator: Exists}]}%",
			nodeTerms+"matchFields:%\n>>>=+=- {key: metadata.name, operator: In, values: [n1]}"),
		oneOf(t, "", "", "tolerations: []%", "tolerations: [%\n>]%", "tolerations:%", "tolerations:\n=- operator: Exists%", "tolerations:\n=-\n=+key: gpu\n=+operator: Exists",
			"tolerations: [{key: a}]%", "tolerations: &t\n=- key: a\nx-copy: *t%", "tolerations: [\n>{key: a},%\n>]"),
		oneOf(t, "", "", "# a remark", "restartPolicy: Always%\n\npriority: 1", "volumes:\n=- name: \"é # v\"", "<<: {hostname: h}", "subdomain: a\n>b"),
	}
	var lines []string
	for _, part := range rapid.Permutation(parts).Draw(t, "order") {
		if part != "" {
			lines = append(lines, strings.Split(part, "\n")...)
		}
	}
	head, depth := "apiVersion: v1\nkind: Pod\nmetadata:\n>name: web\n>labels: {app: web}\nspec:%", ">"
	if rapid.Bool().Draw(t, "deployment") {
		head, depth = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n>template:\n>>metadata:\n>>>labels:\n>>>>app: web\n>>spec:%", ">>>"
	}
	text := oneOf(t, "", "---\n", "# top\n") + head + "\n" + depth + strings.Join(lines, "\n"+depth) + oneOf(t, "", "", "", "\nstatus: {}", "\n# end")
	dash := oneOf(t, "- ", "-   ")
	text = strings.NewReplacer(">", oneOf(t, "  ", "    ", " "), "=", oneOf(t, "", "  ", "    "), "|+", "|+", "- ", dash, "+", strings.Repeat(" ", len(dash)),
		"%", oneOf(t, "", " # why", "  ")).Replace(text)
	return strings.ReplaceAll(text+oneOf(t, "\n", ""), "\n", oneOf(t, "\n", "\r\n"))
}

// object reads one document byte for byte, where kubectl would add a final line end.
func object(t failer, text string) (data any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return data
}

func asJSON(t failer, text string) []byte {
	data, _ := json.Marshal(object(t, text))
	return data
}

func TestBackEndsAgreeOnAnyLayout(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		in, rules := layout(t), someRules(t)
		if rapid.Bool().Draw(t, "compiled before") {
			in = compiled(t, someRules(t), in)
		}
		out := compiled(t, rules, in)
		patch, err := jsonpatch.DecodePatch([]byte(compileWith(t, rules, in, codegen.Options{Emit: codegen.JSONPatch})))
		if err != nil {
			t.Fatal(err)
		}
		patched, err := patch.Apply(asJSON(t, in))
		if err != nil {
			t.Fatalf("%v on:\n%s", err, in)
		}
		sameData(t, "the back ends differ on\n"+in, without(object(t, out), "status"), without(object(t, string(patched)), "status"))
		sameText(t, "not idempotent", compiled(t, rules, out), out)
		if strings.Contains(in, "\r") && strings.Count(out, "\n") != strings.Count(out, "\r\n") {
			t.Fatalf("line ends are mixed: %q", out)
		}
		for _, comment := range []string{"# why", "# a remark", "# top", "# end"} {
			if strings.Count(out, comment) != strings.Count(in, comment) {
				t.Fatalf("%s is lost from:\n%s\nin:\n%s", comment, in, out)
			}
		}
	})
}

// atLeast fails a property that too few of its cases got through to an assertion.
func atLeast(t *testing.T, percent, reached, cases int, what string) {
	t.Helper()
	t.Logf("%d of %d cases %s", reached, cases, what)
	if reached == 0 || 100*reached < percent*cases {
		t.Errorf("want at least %d%% of the cases to have %s", percent, what)
	}
}

func TestRecompilingReplaces(t *testing.T) {
	cases, asData, asText := 0, 0, 0
	testenv.Check(t, func(t *rapid.T) {
		cases++
		in, first, second := layout(t), someRules(t), someRules(t)
		once, found := tryCompile(first, in, codegen.Options{InPlace: true})
		if found.HasErrors() {
			t.Fatalf("%v in:\n%s", found, in)
		}
		for _, d := range found {
			if d.Code == "unmarked-output" || d.Code == "alias-expanded" {
				return
			}
		}
		asData++
		got, want := compiled(t, second, once), compiled(t, second, in)
		sameData(t, "recompiling differs on\n"+in, placementAside(t, got), placementAside(t, want))
		sameEffect(t, got, want)
		// A key with nothing under it goes with the items that were put there.
		if onlyInserts(in, once) && !hasNull(object(t, in)) {
			asText++
			sameText(t, "not given back:\n"+in+"<\nafter\n"+once, compiled(t, "", got), compiled(t, "", compiled(t, second, in)))
		}
	})
	atLeast(t, 50, asData, cases, "been compared as data")
	atLeast(t, 15, asText, cases, "been compared as text")
}

func hasNull(data any) bool {
	text, _ := json.Marshal(data)
	return strings.Contains(string(text), ":null")
}

func TestJSONStaysJSON(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		in, rules := layout(t), someRules(t)
		indent := oneOf(t, "", "  ", "\t", "    ")
		data, _ := json.MarshalIndent(object(t, in), "", indent)
		if indent == "" {
			data = asJSON(t, in)
		}
		out := compiled(t, rules, string(data))
		sameData(t, "JSON and YAML differ", without(object(t, out), "x-copy"), without(object(t, compiled(t, rules, in)), "x-copy"))
		sameText(t, "not idempotent", compiled(t, rules, out), out)
		var tidy bytes.Buffer
		err := json.Compact(&tidy, []byte(out))
		if indent != "" {
			tidy.Reset()
			err = json.Indent(&tidy, []byte(out), "", indent)
		}
		if err != nil {
			t.Fatal(err)
		}
		sameText(t, "the layout is not the file's own", out, tidy.String())
	})
}

func TestOrderOfRulesDoesNotMatter(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		in, rules := layout(t), someRules(t)
		shuffled := strings.Join(rapid.Permutation(strings.Split(rules+"\n"+rules, "\n")).Draw(t, "shuffled"), "\n")
		sameText(t, "the order matters", compiled(t, shuffled, in), compiled(t, rules, in))
	})
}

// A damaged file is refused, or compiled to what kubectl reads as the same but for placement.
func TestDamagedFilesComeToNoHarm(t *testing.T) {
	cases, refused, edited := 0, 0, 0
	testenv.Check(t, func(t *rapid.T) {
		cases++
		in := compiled(t, someRules(t), layout(t))
		for range rapid.IntRange(1, 2).Draw(t, "slips") {
			at := rapid.IntRange(0, 9999).Draw(t, "place") * 7919 % (len(in) + 1) // rapid favours small numbers
			if rapid.Bool().Draw(t, "at a gap") {
				at += max(strings.IndexAny(in[at:], " \r\n"), 0)
			}
			in = in[:at] + oneOf(t, "", " ", "\n", "\r", "\t", " #", " &a", " *t", " !!str", " !!null", " ? ", " -", ":", " |", "\"", " {", "]", ",", "\n...\n", "\u2028", " ~") +
				in[min(at+rapid.SampledFrom([]int{0, 0, 1, 9, 9999}).Draw(t, "lost"), len(in)):]
		}
		out, found := tryCompile(someRules(t), in, codegen.Options{})
		if found.HasErrors() {
			refused++
			for _, d := range found {
				if d.Severity == diag.Error && (d.Span.File() == "" || d.Help == "") {
					t.Fatalf("an error without a place or a fix: %v, for:\n%s", d, in)
				}
			}
			return
		}
		var before any
		if yaml.Unmarshal([]byte(in), &before) != nil {
			return // kubectl cannot read it either, so there is no meaning to keep
		}
		if out != in {
			edited++
		}
		free := []string{"affinity", "tolerations", "topologySpreadConstraints", "status"}
		sameData(t, "more than placement changed in\n"+in, without(object(t, out), free...), without(before, free...))
	})
	atLeast(t, 20, refused, cases, "been refused")
	atLeast(t, 15, edited, cases, "been edited and compared")
}
