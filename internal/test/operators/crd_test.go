package operators_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/operator"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/sema"
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t), "operators", pattern))
	if len(paths) == 0 {
		t.Fatalf("no file is %s", pattern)
	}
	return paths
}

// everyRelation has a rule for each list, and for each field that a rule can write.
var everyRelation = []string{
	"required: * @ disk:ssd, cores > 7",
	"preferred:30 * @ disk:nvme",
	"required: * & cache per region in *",
	"preferred:40 * & self per zone",
	"required: * ^ self same tenant",
	"preferred:50 * ^ batch other tenant in lab",
	"required: * tolerates spot=yes:NoExecute for 30",
	"preferred: * spread per region",
	"required: * max 2 per row",
}

func TestTheCRDsAcceptWhatIsCompiled(t *testing.T) {
	crds, cluster := glob(t, "crd/*.json"), testcluster.Get(t)
	for _, path := range crds {
		if err := cluster.Create([]byte(read(t, path))); err != nil {
			t.Fatal(path, err)
		}
	}
	accepts := func(object []byte) error { return cluster.Create(object, testcluster.DryRun, testcluster.Strict) }
	judged := map[string]bool{}
	for _, path := range append(glob(t, "samples/*/*.yaml"), "testdata/parts.yaml") {
		manifest := read(t, path)
		before := testcluster.Documents(t, []byte(manifest))
		var accepted []int
		for i, object := range before {
			if err := accepts(object); err == nil {
				accepted = append(accepted, i)
			} else if path == "testdata/parts.yaml" && !bytes.Contains(object, []byte("k8s.elastic.co")) {
				t.Errorf("%s: %v", path, err)
			}
		}
		for _, rules := range everyRelation {
			out, found := compile(rules, manifest, codegen.Options{InPlace: true})
			if found.HasErrors() || out == manifest {
				t.Fatalf("%s does not take %q: %v", path, rules, found)
			}
			after := testcluster.Documents(t, []byte(out))
			for _, i := range accepted {
				if err := accepts(after[i]); err != nil {
					t.Errorf("%s, after %q: %v", path, rules, err)
				}
				var object struct{ Kind string }
				if err := json.Unmarshal(after[i], &object); err == nil && !bytes.Equal(before[i], after[i]) {
					judged[object.Kind] = true
				}
			}
		}
	}
	for _, path := range crds {
		if kind := strings.TrimSuffix(filepath.Base(path), ".json"); !judged[kind] {
			t.Errorf("no %s was both accepted and changed", kind)
		}
	}
}

func TestAJSONPatchSaysWhatTheTextDoes(t *testing.T) {
	rules := strings.Join(everyRelation, "\n")
	for manifest := range strings.SplitSeq(read(t, "testdata/parts.yaml"), "\n---\n") {
		text, found := compile(rules, manifest, codegen.Options{})
		operations, more := compile(rules, manifest, codegen.Options{Emit: codegen.JSONPatch})
		if found.Add(more...); found.HasErrors() {
			t.Fatal(found)
		}
		patch, err := jsonpatch.DecodePatch([]byte(operations))
		if err != nil {
			t.Fatal(err)
		}
		patched, err := patch.Apply(testcluster.Documents(t, []byte(manifest))[0])
		var got, want any
		if err != nil || json.Unmarshal(patched, &got) != nil || json.Unmarshal(testcluster.Documents(t, []byte(text))[0], &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v: the patch gives\n%s\nand the text is\n%s", err, patched, text)
		}
	}
}

func TestDeletingTheRulesRestoresEachResource(t *testing.T) {
	manifest := read(t, "testdata/parts.yaml")
	compiled, found := compile(strings.Join(everyRelation, "\n"), manifest, codegen.Options{InPlace: true})
	restored, more := compile("", compiled, codegen.Options{InPlace: true})
	if found.Add(more...); found.HasErrors() || restored != manifest {
		t.Errorf("%v\n%s", found, restored)
	}
}

// schema is as much of a CRD's as tells which keys there are.
type schema struct {
	Properties           map[string]*schema
	Items                *schema
	AdditionalProperties *schema
	Open                 bool `json:"x-kubernetes-preserve-unknown-fields"`
}

func (s *schema) at(keys ...string) *schema {
	for _, key := range keys {
		key, isList := strings.CutSuffix(key, "[]")
		switch {
		case s == nil || s.Open && s.Properties == nil:
			return s
		case s.Properties[key] != nil:
			s = s.Properties[key]
		default:
			s = s.AdditionalProperties
		}
		if isList && s != nil {
			s = s.Items
		}
	}
	return s
}

// A path that is only read would be wrong in silence.
func TestTheCRDsHaveThePathsOfTheRows(t *testing.T) {
	onlyBeforeV1 := []string{"spec.zookeeper", "spec.kafka replicas", "spec.kafka resources", "spec.entityOperator resources"}
	for _, path := range glob(t, "crd/*.json") {
		var crd struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Storage bool
					Schema  struct{ OpenAPIV3Schema *schema }
				}
			}
		}
		if err := json.Unmarshal([]byte(read(t, path)), &crd); err != nil {
			t.Fatal(err)
		}
		var root *schema
		for _, v := range crd.Spec.Versions {
			if v.Storage {
				root = v.Schema.OpenAPIV3Schema
			}
		}
		for _, site := range operator.Kinds[slices.IndexFunc(operator.Kinds, func(k *kube.Kind) bool { return k.Name == crd.Spec.Names.Kind })].Sites {
			keys := strings.Split(site.Path, ".")
			item := keys[:slices.IndexFunc(keys, func(key string) bool { return strings.HasSuffix(key, "[]") })+1]
			anchors := map[kube.Anchor][]string{kube.AtObject: nil, kube.AtSite: keys, kube.AtParent: keys[:len(keys)-1], kube.AtItem: item}
			for _, p := range pathsOf(site) {
				from, isOwn := anchors[p.From]
				isKnown := slices.Contains(onlyBeforeV1, site.Path) || slices.Contains(onlyBeforeV1, site.Path+" "+strings.Join(p.Keys, "."))
				if whole := slices.Concat(from, p.Keys); isOwn && !isKnown && whole[0] == "spec" && root.at(whole...) == nil {
					t.Errorf("a %s has no %s", crd.Spec.Names.Kind, strings.Join(whole, "."))
				}
			}
		}
	}
}

func pathsOf(site kube.Site) []kube.Path {
	paths := site.Replicas.Counts()
	for _, keys := range site.Fields {
		paths = append(paths, site.Placement.To(keys...))
	}
	for _, source := range site.UserLabels {
		paths = append(paths, source.Path)
	}
	for _, c := range site.Containers {
		paths = append(paths, c.Resources...)
	}
	return paths
}

// Each of these findings has been read, and is a fault in the sample.
func TestPublicFilesGetOnlyTheFindingsThatAreRight(t *testing.T) {
	values, _ := filepath.Glob(filepath.Join(testenv.Data(t), "values", "*", "*.yaml"))
	var got []string
	blocks := 0
	for _, path := range append(glob(t, "samples/*/*.yaml"), values...) {
		report, err := sema.NewProject(nil, []sema.Manifest{{Name: path, Data: []byte(read(t, path))}}, sema.Options{}).Check(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		blocks += report.Seen.Blocks
		for _, d := range report.Diagnostics {
			if d.Code != "nothing-to-judge" {
				got = append(got, path[strings.LastIndex(path, "__")+2:]+" "+d.Code)
			}
		}
	}
	want := []string{"postgreSQL_cluster.yaml no-matching-pod", "pooler.yaml no-matching-pod", "rabbitmq-cluster.yaml no-matching-pod"}
	if !slices.Equal(got, want) || blocks < len(values) {
		t.Errorf("in %d blocks: got %q, want %q", blocks, got, want)
	}
}
