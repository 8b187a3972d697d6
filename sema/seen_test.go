package sema_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/sema"
)

const tolerantPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [], tolerations: [{key: a, operator: Exists}]}\n"

func TestEachManifestIsCountedOrSkipped(t *testing.T) {
	var manifests []sema.Manifest
	want := sema.Seen{Files: 3, Workloads: 4, Constraints: 4}
	for _, f := range []struct {
		name, text     string
		unread, reason sema.Reason
	}{
		{"pod.yaml", tolerantPod, "", ""},
		{"templates/pod.yaml", tolerantPod, "", ""},
		{"shop/crds/kind.yaml", tolerantPod, "", ""},
		{"shop/Chart.yaml", "name: shop\n", "", sema.NoManifest},
		{"shop/templates/plain.yaml", tolerantPod, "", sema.Template},
		{"shop/templates/tests/odd.yaml", "apiVersion: [\nkind: }", "", sema.Template},
		{"shop/charts/db/Chart.yaml", "name: db\n", "", sema.NoManifest},
		{"shop/charts/db/templates/db.yaml", "\x00", "", sema.Template},
		{"shop/examples/demo/Chart.yaml", "name: demo\n", "", sema.NoManifest},
		{"old/Chart.yaml", "", sema.Excluded, sema.Excluded},
		{"old/templates/pod.yaml", "", sema.Excluded, sema.Excluded},
		{"a.yaml", "name: {{ .Values.a }} b\n", "", sema.Template},
		{"b.yaml", "name: {{ .Values.b }} c\n", "", sema.Template},
		{"c.yaml", "name: {{ .Values.c }} d # sclc:ignore unrendered-template\n", "", sema.Template},
		{"half.yaml", tolerantPod + "---\n[", "", sema.Unparsable},
		{"editor.json", "// settings\n{}", "", sema.NoManifest},
		{"data.json", `{"rows": [`, sema.TooLarge, sema.TooLarge},
		{"dump.json", `{"apiVersion": "v1", "items": [`, sema.TooLarge, sema.TooLarge},
	} {
		manifests = append(manifests, sema.Manifest{Name: f.name, Data: []byte(f.text), InFolder: true, Unread: f.unread})
		if f.reason != "" {
			want.Skipped = append(want.Skipped, sema.Skipped{File: f.name, Reason: f.reason})
		}
	}
	report, err := sema.NewProject(nil, manifests, sema.Options{}).Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(report.Seen, want) {
		t.Errorf("got  %+v\nwant %+v", report.Seen, want)
	}
	got := xslices.Map(report.Diagnostics, diag.Diagnostic.String)
	if !slices.EqualFunc(got, [][2]string{
		{"a.yaml:1:7: note", "like 1 other template: b.yaml ["},
		{"dump.json:1:1: error", "larger than"},
		{"half.yaml:6:1: error", "invalid"},
		{"shop/Chart.yaml:1:1: note", "its 3 templates"},
		{"shop/examples/demo/Chart.yaml:1:1: note", "what it deploys"},
	}, func(got string, want [2]string) bool {
		return strings.HasPrefix(got, want[0]) && strings.Contains(got, want[1])
	}) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestNoFindingVanishesAmongMany(t *testing.T) {
	withCode := func(code string, found diag.List) diag.List {
		return xslices.Filter(found, func(d diag.Diagnostic) bool { return d.Code == code })
	}
	manifest := func(text string) diag.List {
		return sema.Check(nil, []sema.Manifest{{Name: "m.yaml", Data: []byte(text)}}, sema.Options{})
	}
	t.Run("syntax errors", func(t *testing.T) {
		if found := withCode("invalid-yaml", manifest(strings.Repeat("a: [\n---\n", 100))); len(found) != 100 {
			t.Errorf("got %d of 100", len(found))
		}
	})
	t.Run("undefined variables", func(t *testing.T) {
		found := withCode("undefined-variable", checked(lines(200, "x")+"let $half-done =\nrequired: a ^ $half-done, $lost", false))
		if len(found) != 1 || found[0].Span.Text() != "$lost" {
			t.Errorf("got %v", found)
		}
	})
	t.Run("dead names", func(t *testing.T) {
		if found := withCode("unmatched-rule", checked("required: a, "+series(200, "n#", ", ")+" tolerates x", true)); len(found) != 200 {
			t.Errorf("got %d of 200", len(found))
		}
	})
	for _, past := range []int{0, 1} {
		t.Run("conflicts", func(t *testing.T) {
			found := withCode("conflict", checked("required: a & b\n"+lines(limit.PodConflicts+past, "required: a ^ b, c#"), false))
			if says := xslices.Filter(found, func(d diag.Diagnostic) bool { return strings.Contains(d.Message, "not reported") }); len(found) != limit.PodConflicts || len(says) != past {
				t.Errorf("%d past the limit: got %d conflicts, of which %d tell of more", past, len(found), len(says))
			}
		})
		t.Run("node terms", func(t *testing.T) {
			terms := series(limit.ExclusionTerms+past, "{matchExpressions: [{key: k#, operator: DoesNotExist}]}", ", ")
			affinity := "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}, tolerations"
			if found := withCode("search-budget", manifest(strings.Replace(tolerantPod, "tolerations", affinity, 1))); len(found) != past {
				t.Errorf("%d past the limit: got %v", past, found)
			}
		})
	}
}
