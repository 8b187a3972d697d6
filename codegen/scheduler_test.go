package codegen_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

// placementCase asks the real scheduler where one pod may go among those that run already.
// A pod is written "[NAMESPACE/]APP[,KEY=VALUE...]", and a running one has "@NODE" after that.
type placementCase struct {
	rules, running, pod string
	byHand              string // a field of the pod's spec
	taint               string // the effect of dedicated=db on n4
	want                string
}

const handWrittenZones = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]},
    {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [c]}]}]}}}`

var placementCases = []placementCase{
	{rules: "required: web & db", running: "db@n1 cache@n3", want: "n1"},
	{rules: "required: web & db", running: "cache@n3", want: ""},
	{rules: "required: web & db, cache", running: "db@n1 cache@n3", want: "n1 n3"},
	{rules: "required: web & db and not track:canary", running: "db@n1 db,track=canary@n3", want: "n1"},
	{rules: "required: web & db per zone", running: "db@n1", want: "n1 n2"},
	{rules: "required: web & db per region", running: "db@n1", want: "n1 n2 n3"},
	{rules: "required: web & db per disk", running: "db@n1 db@n4", want: "n1 n3"},
	{rules: "required: web & self", want: "n1 n2 n3 n4"},
	{rules: "required: web & self", running: "web@n2", want: "n2"},

	{rules: "required： web ^ db", running: "db@n1 cache@n1 cache@n2", want: "n2 n3 n4"},
	{rules: "required: db ^ web", running: "db@n1", want: "n2 n3 n4"},
	{rules: "required: web ^ db, tier:batch", running: "db@n1 job,tier=batch@n2 job@n3", want: "n3 n4"},
	{rules: "required: web ^ db\nrequired: web ^ cache", running: "db@n1 cache@n2", want: "n3 n4"},
	{rules: "required: web ^ not self", running: "web@n1 db@n2", want: "n1 n3 n4"},
	{rules: "default per zone\nrequired: web ^ self", running: "web@n1", want: "n3 n4"},
	{rules: "required: web & db per zone\nrequired: web ^ db", running: "db@n1", want: "n2"},

	{rules: "required: web ^ db", running: "db@n1 shop/db@n2 lab/db@n3", want: "n2 n3 n4"},
	{rules: "required: web ^ db in shop", running: "db@n1 shop/db@n2 lab/db@n3", want: "n1 n3 n4"},
	{rules: "required: web ^ db in team:research", running: "db@n1 shop/db@n2 lab/db@n3", want: "n1 n2 n4"},
	{rules: "required: web ^ db in shop, team:research", running: "db@n1 shop/db@n2 lab/db@n3", want: "n1 n4"},
	{rules: "required: web ^ db in *", running: "db@n1 shop/db@n2 lab/db@n3", want: "n4"},
	{rules: "required: web & db in not shop", running: "db@n1 shop/db@n2 lab/db@n3", want: "n1 n3"},
	{rules: "required: web ^ db in not team:*", running: "db@n1 shop/db@n2 lab/db@n3", want: "n3 n4"},

	{rules: "required: web & db same tenant", running: "db,tenant=x@n1 db,tenant=z@n2", pod: "web,tenant=x", want: "n1"},
	{rules: "required: web ^ db other tenant", running: "db,tenant=x@n1 db,tenant=z@n2 db@n3", pod: "web,tenant=x", want: "n1 n4"},
	{rules: "required: web ^ tenant:* other tenant", running: "db,tenant=x@n1 db,tenant=z@n2 db@n3", pod: "web,tenant=x", want: "n1 n3 n4"},

	{rules: "required: web @ n2, n3", want: "n2 n3"},
	{rules: "required: web @ not disk:ssd", want: "n2 n4"},
	{rules: "required: web @ disk:* and cores > 7", want: "n1"},
	{rules: "required: web @ cores < 8, zone:c", want: "n2 n3 n4"},
	{rules: "required: web @ disk:ssd, cores > 8\nrequired: web @ zone:a, region:west", want: "n1 n4"},
	{rules: "required: web @ disk:ssd, cores > 8", byHand: handWrittenZones, want: "n1 n4"},
	{rules: "required: web @ disk:ssd", byHand: "nodeSelector: {cores: '4'}", want: "n3"},

	{rules: "required: web spread per zone", running: "web@n1", want: "n3 n4"},
	{rules: "required: web spread 2 per zone", running: "web@n1 web@n2 web@n3", want: "n3 n4"},
	{rules: "required: web spread of tier:front", running: "shop,tier=front@n1 web@n2", pod: "web,tier=front", want: "n2 n3 n4"},
	{rules: "required: web spread of web same tenant", running: "web,tenant=x@n1 web,tenant=z@n2", pod: "web,tenant=x", want: "n2 n3 n4"},
	{rules: "required: web spread per zone", running: "web@n1 web@n3", taint: "NoSchedule", want: "n1 n2 n3"},
	{rules: "required: web spread per zone with tainted", running: "web@n1 web@n3", taint: "NoSchedule", want: ""},
	{rules: "required: web spread per zone with tainted", running: "web@n1", taint: "NoSchedule", want: "n3"},

	{rules: "required: web max 2", running: "web@n1 web@n1 web@n2 web@n3 web@n4", want: "n2 n3 n4"},
	{rules: "required: web max 1 per zone", running: "web@n1 web@n3 web@n4", want: ""},
	{rules: "required: web max 1 of db", running: "db@n1 db@n1 db@n2", want: "n2 n3 n4"},
	{rules: "required: web max 1 per zone\nrequired: web @ disk:ssd", running: "web@n2", want: "n3"},

	{rules: "required: web tolerates dedicated=db:NoSchedule", taint: "NoSchedule", want: "n1 n2 n3 n4"},
	{rules: "required: web tolerates dedicated=ml:NoSchedule", taint: "NoSchedule", want: "n1 n2 n3"},
	{rules: "required: web tolerates dedicated=db:NoSchedule", taint: "NoExecute", want: "n1 n2 n3"},
	{rules: "required: web tolerates dedicated:NoExecute for 60", taint: "NoExecute", want: "n1 n2 n3 n4"},
	{rules: "required: web tolerates *", taint: "NoSchedule", want: "n1 n2 n3 n4"},
}

// setUp returns a cluster with the case's running pods, and the pod to place.
func (p placementCase) setUp(t *testing.T) (*testcluster.Cluster, *corev1.Pod) {
	t.Helper()
	const zone, region = corev1.LabelTopologyZone, corev1.LabelTopologyRegion
	var taints []corev1.Taint
	if p.taint != "" {
		taints = []corev1.Taint{{Key: "dedicated", Value: "db", Effect: corev1.TaintEffect(p.taint)}}
	}
	c := testcluster.Get(t)
	c.AddNodes(
		testcluster.Node{Name: "n1", Labels: map[string]string{zone: "a", region: "east", "cores": "8", "disk": "ssd"}},
		testcluster.Node{Name: "n2", Labels: map[string]string{zone: "a", region: "east", "cores": "4", "disk": "hdd"}},
		testcluster.Node{Name: "n3", Labels: map[string]string{zone: "b", region: "east", "cores": "4", "disk": "ssd"}},
		testcluster.Node{Name: "n4", Labels: map[string]string{zone: "c", region: "west", "cores": "16"}, Taints: taints})
	c.AddNamespace("lab", map[string]string{"team": "research"})
	for running := range strings.FieldsSeq(p.running) {
		text, node, _ := strings.Cut(running, "@")
		c.Schedule(compiledPod(t, p.rules, text, "nodeName: "+node), "")
	}
	if p.pod == "" {
		p.pod = "web"
	}
	return c, compiledPod(t, p.rules, p.pod, p.byHand)
}

func podManifest(text, field string) string {
	namespace, text, found := strings.Cut(text, "/")
	if !found {
		namespace, text = "default", namespace
	}
	app, _, _ := strings.Cut(text, ",")
	return fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata:
  name: %s
  namespace: %s
  labels: {app: %s}
spec:
  containers: [{name: main, image: main}]
  %s
`, app, namespace, strings.NewReplacer("=", ": ", ",", ", ").Replace(text), field)
}

func compiledPod(t *testing.T, rules, text, field string) *corev1.Pod {
	t.Helper()
	var pod corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(compiled(t, rules, podManifest(text, field))), &pod); err != nil {
		t.Fatal(err)
	}
	return &pod
}

func TestSchedulerObeysRequiredRules(t *testing.T) {
	for _, p := range placementCases {
		t.Run(p.rules, func(t *testing.T) {
			c, pod := p.setUp(t)
			var allowed []string
			for _, node := range []string{"n1", "n2", "n3", "n4"} {
				if c.Fits(pod, node) {
					allowed = append(allowed, node)
				}
			}
			if got := strings.Join(allowed, " "); got != p.want {
				t.Errorf("beside %q the pod may go on %q, want %q", p.running, got, p.want)
			}
		})
	}
}

func TestSchedulerFollowsWishesButIsNotBound(t *testing.T) {
	for _, p := range []placementCase{
		{rules: "preferred:80 web & db", running: "db@n3", want: "n3"},
		{rules: "preferred:80 web ^ db", running: "db@n1 db@n3 db@n4", want: "n2"},
		{rules: "preferred:90 web @ disk:hdd\npreferred:10 web @ zone:c", want: "n2"},
		// n1 matches both alternatives, and would win if they counted twice.
		{rules: "preferred:40 web @ disk:ssd, zone:a\npreferred:60 web @ zone:c", want: "n4"},
		{rules: "preferred: web spread per zone", running: "web@n1 web@n2 web@n4 web@n4", want: "n3"},
	} {
		t.Run(p.rules, func(t *testing.T) {
			c, pod := p.setUp(t)
			for range 3 { // a tie is broken at random
				got := c.Schedule(pod, "")
				if got.Node != p.want {
					t.Errorf("got %+v, want %s", got, p.want)
				}
				c.Delete(got.Path)
			}
			if !c.Fits(pod, "n1") {
				t.Error("a wish kept the pod off a node")
			}
		})
	}
}

// The compiler drops or refuses a `same` key that is in the selector, and lets an `other` key stand.
func TestAPIServerOnKeysThatAreAlsoInTheSelector(t *testing.T) {
	c := testcluster.Get(t)
	for field, accepted := range map[string]bool{"matchLabelKeys": false, "mismatchLabelKeys": true} {
		for _, selector := range []string{
			"matchExpressions: [{key: tenant, operator: Exists}]",
			"matchExpressions: [{key: tenant, operator: In, values: [a, b]}]",
			"matchExpressions: [{key: tenant, operator: NotIn, values: [b]}]",
			"matchLabels: {tenant: b}",
		} {
			pod := podManifest("web,tenant=a", fmt.Sprintf("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
				"[{topologyKey: zone, %s: [tenant], labelSelector: {%s}}]}}", field, selector))
			if err := c.Create([]byte(pod), testcluster.DryRun, testcluster.Strict); (err == nil) != accepted {
				t.Errorf("%s beside %s: got %v, want accepted = %v", field, selector, err, accepted)
			}
		}
	}
}

func TestFetchedPodCanBeCreatedAgain(t *testing.T) {
	const rules = "required: web ^ web same tenant\nrequired: web ^ db other tenant\nrequired: web spread of web per zone same tenant\n"
	for _, later := range []string{rules, "required: web ^ cache"} {
		t.Run(later, func(t *testing.T) {
			c, pod := placementCase{rules: rules, pod: "web,tenant=x", byHand: "nodeName: n1"}.setUp(t)
			path := c.Schedule(pod, "").Path
			var fetched json.RawMessage
			c.Read(path, &fetched)
			c.Delete(path)
			asYAML, err := yaml.JSONToYAML(fetched)
			if err != nil {
				t.Fatal(err)
			}
			for _, manifest := range [][]byte{fetched, asYAML} {
				if c.Create(manifest, testcluster.DryRun) == nil {
					t.Fatal("the server takes the pod back even without a compile")
				}
				again := compiled(t, later+"\nrequired: web @ n4", string(manifest))
				if err := c.Create([]byte(again), testcluster.Strict); err != nil {
					t.Fatalf("%v\n%s", err, again)
				}
				var placed corev1.Pod
				c.Await("the new pod to be placed", func() bool {
					c.Read(path, &placed)
					return placed.Spec.NodeName != ""
				})
				if placed.Spec.NodeName != "n4" || len(placed.Spec.TopologySpreadConstraints) != 1 {
					t.Errorf("the new pod is on %s, made from:\n%s", placed.Spec.NodeName, again)
				}
				c.Delete(path)
				c.Sync()
			}
		})
	}
}
