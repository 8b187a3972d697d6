package manifest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func templates(t *testing.T, text string, kinds ...*kube.Kind) (all []*manifest.Template) {
	t.Helper()
	root, fault := tree.ParseText("m.yaml", text)
	if fault != nil {
		t.Fatal(fault)
	}
	reader := manifest.Reader{Kinds: kinds, Namespace: "given"}
	for _, o := range reader.Objects(root, &edit.Patch{}) {
		all = append(all, o.Templates...)
	}
	if len(reader.Faults) > 0 {
		t.Fatal(reader.Faults)
	}
	return all
}

func describe(all []*manifest.Template) string {
	var lines []string
	for _, t := range all {
		lines = append(lines, fmt.Sprintf("%s in %q x%d %v self %s", t.Workload, t.Namespace, t.Replicas, t.Labels, selector.Spelling{}.Term(t.Self)))
	}
	return strings.Join(lines, "\n")
}

func TestSites(t *testing.T) {
	const pod = "{metadata: {labels: {app: a, v: b}}, spec: {}}"
	for text, want := range map[string]string{
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: own}, spec: {replicas: 3, selector: {matchLabels: {app: a}}, template: " + pod + "}}": `Deployment/d in "own" x3 [{app a} {v b}] self app:a`,

		"{apiVersion: v1, kind: PodList, items: [{metadata: {generateName: p-, labels: {app: a}}}]}": `Pod/p- in "given" x1 [{app a}] self app:a`,

		"{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {parallelism: 5, completions: 2, template: {spec: {}}}}": `Job/j in "given" x2 [] self job-name:j`,

		"{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: r}, spec: {headGroupSpec: {template: " + pod + "}, workerGroupSpecs: [{groupName: gpu, replicas: 4, template: " + pod + "}]}}": `RayCluster/r (headGroupSpec) in "given" x1 [{app a} {v b}] self app:a and v:b
RayCluster/r (gpu) in "given" x4 [{app a} {v b}] self app:a and v:b`,

		`{apiVersion: kuscia.secretflow/v1alpha1, kind: AppImage, metadata: {name: i}, spec: {deployTemplates: [{name: t, role: "x,z", replicas: 2}]}}`: `AppImage/i (t as x,z) in "" x2 [{app t} {appimage i} {role x} {role z}] self app:t`,

		"{apiVersion: kuscia.secretflow/v1alpha1, kind: KusciaDeployment, metadata: {name: k}, spec: {parties: [{domainID: bob, appImageRef: i}]}}": `KusciaDeployment/k (bob) in "bob" x1 [{app k} {appimage i} {domain bob}] self app:k`,

		"[{name: t, spec: {}}]": `DeployTemplate/t in "" x1 [{app t}] self app:t`,

		"{apiVersion: example.com/v1, kind: Deployment, metadata: {name: d}, spec: {template: " + pod + "}}": "",
	} {
		if got := describe(templates(t, text)); got != want {
			t.Errorf("for %s\n got: %s\nwant: %s", text, got, want)
		}
	}
}

// A kind whose fields lie elsewhere than in a pod spec is data alone, for reading and for writing.
func TestALayoutOfItsOwn(t *testing.T) {
	kind := &kube.Kind{Name: "Database", Custom: true, Sites: []kube.Site{{Path: "spec.pools[]", Layout: &kube.Layout{
		Placement:     kube.AtSite.Path("where"),
		Fields:        map[kube.Field][]string{kube.PodAntiAffinity: {"apart"}, kube.Tolerations: {"taints", "allowed"}},
		Replicas:      kube.AtSite.Path("instances").Count(kube.Int(1)),
		Namespace:     kube.AtObject.Path("metadata", "namespace"),
		Labels:        kube.AtObject.Path("spec", "podLabels"),
		DerivedLabels: []kube.DerivedLabel{{Key: "pool", From: kube.AtSite.Path("name")}},
	}}}}
	all := templates(t, `apiVersion: example.com/v1
kind: Database
metadata: {name: db}
spec:
  podLabels: {team: x}
  pools:
  - name: hot
    instances: 2
    where:
      taints: {allowed: [{key: ssd, operator: Exists}]}
`, kind)
	if got, want := describe(all), `Database/db (hot) in "given" x2 [{pool hot} {team x}] self pool:hot`; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	pool := all[0]
	if faults := pool.ReadFields(""); len(faults) > 0 || len(pool.Constraints) != 1 || pool.Constraints[0].Toleration.Key != "ssd" {
		t.Fatalf("read %v, with %v", pool.Constraints, faults)
	}
	pool.ListPatch(ir.RequiredPodAntiAffinity).Append(tree.Text("term"))
	pool.Object.Patch.Resolve(pool.Object.Node)
	where := pool.Object.Patch.Apply(pool.Object.Node.Value()).Get("spec").Get("pools").Items[0].Get("where")
	if len(where.Get("apart").Get(ir.RequiredKey).Items) != 1 {
		t.Errorf("wrote:\n%s", where.YAML())
	}
}

// Otherwise a rule would be written to no field, or a site be read with no name.
func TestEveryLayoutIsComplete(t *testing.T) {
	for _, kind := range slices.Concat(kube.Kinds, kuscia.Kinds) {
		for _, site := range kind.Sites {
			if !site.Placement.IsSet() || !site.Labels.IsSet() && len(site.DerivedLabels) == 0 || site.NameKey.IsSet() && len(site.DerivedLabels) == 0 {
				t.Errorf("%s lacks its placement or its labels", kind.Name)
			}
			for r, row := range relation.All() {
				c := ir.Constraint{Relation: relation.Kind(r)}
				refused := site.Platform != nil && slices.Contains(site.Platform.Lacks, c.Relation)
				if field, _ := c.List().Path(site.Layout); field == nil && !refused {
					t.Errorf("%s has no field for %q, and no platform that says so", kind.Name, row.Keyword)
				}
			}
		}
	}
}

const marked = `apiVersion: v1
kind: Pod
metadata: {name: p, labels: {app: p}}
spec:
  nodeSelector: {disk: "ssd"}
  tolerations:
  - key: hand
  - key: mine # sclc:generated
  - key: theirs # why # sclc:generated owner=ops
  topologySpreadConstraints:
  - {maxSkew: 2, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, minDomains: 2147483647}
  - {maxSkew: 1, topologyKey: row, whenUnsatisfiable: DoNotSchedule, minDomains: 3}
  - {maxSkew: 0, topologyKey: refused, whenUnsatisfiable: DoNotSchedule}
`

func TestOnlyTheOwnersItemsAreStale(t *testing.T) {
	for mark, want := range map[manifest.Mark]string{"": "hand mine theirs", manifest.MarkOf(""): "hand theirs", manifest.MarkOf("ops"): "hand mine"} {
		pod := templates(t, marked)[0]
		pod.ReadFields(mark)
		var keys []string
		for _, c := range pod.Constraints {
			if c.Relation == relation.Toleration {
				keys = append(keys, c.Toleration.Key)
			}
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("under the mark %q, got %s, want %s", mark, got, want)
		}
	}
}

func TestVariantsAndSpans(t *testing.T) {
	pod := templates(t, marked)[0]
	pod.ReadFields("")
	spreads := pod.Items[ir.SpreadConstraints]
	if capped, spread := spreads[0].Constraint, spreads[1].Constraint; capped.Relation != relation.Max || spread.Relation != relation.Spread || spread.MinDomains != 3 {
		t.Errorf("read %+v and %+v", capped, spread)
	}
	if spreads[2].Constraint != nil {
		t.Error("an item that Kubernetes refuses became a constraint")
	}
	if at := pod.Constraints[0].SpanOf("disk", "ssd"); at.Text() != "ssd" || at.Line() != 5 {
		t.Errorf("the value is at %q, on line %d", at.Text(), at.Line())
	}
	if at := spreads[1].Constraint.SpanOf("row", "row"); at.Text() != "row" || at.Line() != 12 {
		t.Errorf("the topology key is at %q, on line %d", at.Text(), at.Line())
	}
}

func TestFaultsOfTheFieldsHaveTheirCauses(t *testing.T) {
	for spec, want := range map[string]tree.Cause{
		"{tolerations: [], tolerations: []}":        tree.DuplicateKey,
		"{affinity: {podAffinity: []}}":             tree.OtherCause,
		`{nodeSelector: {a: "{{ .Values.pool }}"}}`: tree.Placeholder,
	} {
		faults := templates(t, "{apiVersion: v1, kind: Pod, metadata: {labels: {a: b}}, spec: "+spec+"}")[0].ReadFields("")
		if len(faults) == 0 || faults[0].Cause != want {
			t.Errorf("%s: got %v, want the cause %d", spec, faults, want)
		}
	}
}

func TestHowAControllerRunsItsPods(t *testing.T) {
	for object, want := range map[string]string{
		"apps/v1, kind: StatefulSet, spec: {ordinals: {start: 4}":                    "&{4 true} <nil>",
		"apps/v1, kind: StatefulSet, spec: {podManagementPolicy: Parallel":           "&{0 false} <nil>",
		"batch/v1, kind: Job, spec: {completionMode: Indexed":                        "&{0 false} <nil>",
		"batch/v1, kind: Job, spec: {parallelism: 2":                                 "<nil> <nil>",
		"apps/v1, kind: Deployment, spec: {strategy: {type: Recreate}":               "<nil> <nil>",
		"apps/v1, kind: Deployment, spec: {replicas: 10":                             "<nil> 3/2",
		"extensions/v1beta1, kind: Deployment, spec: {replicas: 10":                  "<nil> 1/1",
		"apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: 5}}": "<nil> 5/0",
	} {
		w := templates(t, "{apiVersion: "+object+", template: {metadata: {labels: {a: b}}}}}")[0]
		update := "<nil>"
		if w.RollingUpdate != nil {
			surge, unavailable := w.RollingUpdate.Bounds(w.Replicas)
			update = fmt.Sprintf("%d/%d", surge, unavailable)
		}
		if got := fmt.Sprint(w.Ordinals, " ", update); got != want {
			t.Errorf("%s: got %s, want %s", object, got, want)
		}
	}
}

func TestParseKinds(t *testing.T) {
	kinds, err := manifest.ParseKinds([]string{"Farm=spec.a", "Farm=spec.groups.*.pod", "Farm=spec.a"})
	if err != nil || len(kinds) != 1 || len(kinds[0].Sites) != 2 {
		t.Fatalf("got %v and %v", kinds, err)
	}
	got := describe(templates(t, "{apiVersion: any.io/v1, kind: Farm, metadata: {name: f}, spec: {groups: {x: {replicas: 2, pod: {}}}}}", kinds...))
	if want := `Farm/f (x) in "given" x2 [] self *`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := manifest.ParseKinds([]string{"spec.template"}); err == nil {
		t.Error("a path with no kind was taken")
	}
}
