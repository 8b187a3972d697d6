package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const (
	listRules = "required: web ^ cache\npreferred:5 db @ disk:ssd\nrequired: kind(Prometheus) tolerates slow\n"

	listedDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: item@
spec:
  selector:
    matchLabels: {app: web, id: "@"}
  template:
    metadata:
      labels: {app: web, id: "@"}
    spec:
      containers:
      - name: main
`
)

// listedItems have their number in place of "@".
var listedItems = []string{
	listedDeployment,
	listedDeployment + "        args:\n        - |+\n          text\n\n",
	listedDeployment + "      tolerations:\n      - key: old # sclc:generated\n        operator: Exists\n# sclc:generated, and astray\n",
	listedDeployment + "      tolerations:\n      - key: own\n        operator: exists\n      nodeSelecter: {a: b}\nstatus: {}\n",
	listedDeployment + "      nodeSelector: {a: !!str b,\n        c: d}\n",
	strings.Replace(listedDeployment, "    spec:\n", "    spec: &pod\n", 1),
	"apiVersion: v1\nkind: Pod\nmetadata: {name: item@, labels: {app: db}}\nspec: *pod\n",
	"metadata: {name: item@, labels: {app: db}}\nspec:\n  containers:\n  - name: main\n  tolerations:\n  - {key: a, operator: Equals}\n",
	"apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: item@, labels: {app: db}}\n  spec:\n    containers:\n    - name: main\n",
	"apiVersion: monitoring.coreos.com/v1\nkind: Prometheus\nmetadata:\n  name: item@\nspec:\n  replicas: 1\n",
	"apiVersion: example.com/v1\nkind: Cache\nmetadata: {name: item@}\nspec:\n  tolerations:\n  - {key: a, operator: exists}\n",
	"apiVersion: example.com/v1\nkind: Cache\nmetadata: {name: item@}\nspec: # sclc:pods db\n  replicas: 2\n",
	"apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: {name: item@}\nspec:\n  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: item0}\n",
	"apiVersion: v1\nkind: Node\nmetadata: {name: item@, labels: {disk: ssd, kubernetes.io/hostname: item@}}\n",
	"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: item@}\ndata: {~: a}\n",
}

// longList returns a List that is read by item, and the two words that tell it from one that is read whole.
func longList(t *rapid.T) (text, byItem, whole string) {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	items := rapid.SliceOfN(rapid.SampledFrom(listedItems), 1, 5).Draw(t, "items")
	items = append(append([]string{listedItems[5]}, items...), "apiVersion: v1\nkind: Secret\ntype: "+strings.Repeat("x", 70_000)+"\n")
	margin := ""
	if !slices.ContainsFunc(items[:len(items)-1], func(item string) bool { return !strings.Contains(item, "containers:") }) {
		margin = pick("", "  ") // an item with no list of its own takes the style of the List's, so the two must be alike
	}
	text = "# tool: a comment\napiVersion: v1\nitems:\n"
	for i, item := range items {
		text += margin + "- " + strings.ReplaceAll(strings.ReplaceAll(item[:len(item)-1], "@", fmt.Sprint(i)), "\n", "\n  "+margin) + "\n"
	}
	tail := pick("kind: List\n", "kind: List\n", "kind: PodList", "")
	byItem, whole = "# tool:", "# sclc:"
	if data, err := yaml.YAMLToJSON([]byte(text + margin + "- {}\n" + tail)); err == nil && pick("yaml", "json") == "json" {
		if pick("compact", "indented") == "indented" {
			data, _ = json.MarshalIndent(json.RawMessage(data), "", "    ")
		}
		last := strings.LastIndex(string(data), "{}")
		byItem, whole = `{"kind": "Last"}`, `"not an object!"`
		text, tail = string(data[:last]), byItem+string(data[last+len("{}"):])
	}
	return strings.ReplaceAll(text+tail, "\n", pick("\n", "\r\n")), byItem, whole
}

func TestListByItemIsAsWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	commands := []string{
		"check SCFile list.yaml --format json", "check SCFile list.yaml --fix", "compile SCFile list.yaml", "compile -w SCFile list.yaml",
		"compile SCFile list.yaml --emit jsonpatch --select Deployment/item0", "compile SCFile list.yaml --emit kustomize", "import list.yaml",
		"plan --cluster list.yaml --format json", "plan SCFile list.yaml --zones 3 --per-zone 3",
	}
	changed := 0
	testenv.Check(t, func(t *rapid.T) {
		text, byItem, whole := longList(t)
		other := strings.Replace(text, byItem, whole, 1)
		isCut := len(tree.Parts(&diag.Source{Text: text})) > 1
		if mayBeValues := !strings.Contains(text, "\nkind: ") && strings.Contains(text, "# sclc:"); isCut == mayBeValues || len(tree.Parts(&diag.Source{Text: other})) > 1 {
			t.Fatal("the two are not read in two ways")
		}
		for _, command := range rapid.SliceOfN(rapid.SampledFrom(commands), 3, 3).Draw(t, "commands") {
			run := func(text string) string {
				if os.WriteFile("list.yaml", []byte(text), 0o600) != nil || os.WriteFile("SCFile", []byte(listRules), 0o600) != nil {
					t.Fatal("cannot write the inputs")
				}
				var out strings.Builder
				if exit := Main(strings.Fields(command), nil, &out, &out); exit > exitFound {
					t.Fatalf("%s: %s", command, &out)
				}
				after, _ := os.ReadFile("list.yaml")
				if string(after) != text {
					changed++
				}
				return strings.NewReplacer(byItem, whole, strings.Repeat("x", 70_000), "x").Replace(out.String() + string(after))
			}
			if got, want := run(text), run(other); got != want {
				t.Fatalf("%s, by item:\n%s\nand whole:\n%s", command, got, want)
			}
		}
	})
	if changed < 3 {
		t.Errorf("only %d runs changed the file", changed)
	}
}
