package admission_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/admission"
)

// policies make one cluster, which the real API server is given too. Each namespace has its own kind of policy.
var policies = []string{
	limitRange("defaults", "l", "{type: Container, default: {cpu: 500m}, defaultRequest: {cpu: 200m}}"),
	limitRange("bounds", "l", "{type: Container, min: {cpu: 100m, memory: 100}, max: {cpu: 1}}"),
	limitRange("ratio", "l", "{type: Container, maxLimitRequestRatio: {cpu: 2}}"),
	limitRange("whole", "l", "{type: Pod, min: {cpu: 200m}, max: {cpu: 1}}"),
	limitRange("filled", "l", "{type: Container, default: {cpu: 500m}}"),
	quota("filled", "q", "hard: {limits.cpu: 1M}"),
	quota("counted", "q", "hard: {cpu: 1M, limits.cpu: 1M, pods: 1M}"),
	quota("devices", "q", "hard: {requests.example.com/gpu: 1M, hugepages-2Mi: 1Ti, requests.ephemeral-storage: 1T, count/pods: 1M}"),
	quota("scoped", "idle", "hard: {pods: 1M}, scopes: [BestEffort]"),
	quota("scoped", "timed", "hard: {pods: 1M}, scopes: [Terminating, NotBestEffort]"),
	quota("scoped", "high", "hard: {pods: 1M}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}"),
	quota("scoped", "across", "hard: {pods: 1M}, scopes: [CrossNamespacePodAffinity]"),
	quota("unclassed", "other", "hard: {pods: 1M}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high]}]}"),
	quota("unclassed", "none", "hard: {pods: 1M}, scopes: [NotTerminating], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: DoesNotExist}]}"),
	priorityClass("high", "value: 1000"),
	priorityClass("patient", "value: 10, preemptionPolicy: Never"),
	runtimeClass("vm", "overhead: {podFixed: {cpu: 50m}}"),
	runtimeClass("sandbox", "scheduling: {nodeSelector: {runtime: sandbox}, tolerations: [{key: sandbox, operator: Exists}]}"),
}

// dumped is those policies as a cluster lists them.
var dumped = append(slices.Clone(policies),
	priorityClass("system-cluster-critical", "value: 2000000000"), priorityClass("system-node-critical", "value: 2000001000"))

var (
	idle    = containers("")
	sidecar = ", restartPolicy: Always"
)

// admissions are pods with what they take, or with "refused: " and a part of the cause.
var admissions = []struct{ name, namespace, spec, want string }{
	{"containers add up", "plain", containers("requests: {cpu: 100m, memory: 1Ki}", "requests: {cpu: 0.2}"), "cpu=300 memory=1024"},
	{"a limit is the default request", "plain", containers("limits: {cpu: 1}"), "cpu=1000"},
	{"a request of zero stays", "plain", containers("limits: {cpu: 1}, requests: {cpu: 0}"), ""},
	{"each amount rounds up", "plain", containers("requests: {cpu: 100u}", "requests: {cpu: 100u}"), "cpu=2"},
	{"the largest init container", "plain", containerList("initContainers", "", "requests: {cpu: 2}", "requests: {cpu: 3}") + ", " + containers("requests: {cpu: 1}"), "cpu=3000"},
	{"a sidecar keeps running", "plain", containerList("initContainers", sidecar, "requests: {cpu: 2}") + ", " + containers("requests: {cpu: 1}"), "cpu=3000"},
	{"a request over its limit", "plain", containers("limits: {cpu: 1}, requests: {cpu: 2}"), "refused: asks for 2 of cpu, and has a limit of 1"},
	{"a device with no limit", "plain", containers("requests: {example.com/gpu: 1}"), "refused: no limit for it"},

	{"huge pages", "plain", containers("limits: {hugepages-2Mi: 2Mi, memory: 10}"), "hugepages-2Mi=2097152 memory=10"},
	{"huge pages alone", "plain", containers("limits: {hugepages-2Mi: 2Mi}"), "refused: neither cpu nor memory"},
	{"huge pages overcommitted", "plain", containers("limits: {hugepages-2Mi: 4Mi, memory: 10}, requests: {hugepages-2Mi: 2Mi}"), "refused: has a limit of 4Mi"},

	{"a pod's own request", "plain", "resources: {requests: {cpu: 2}}, " + containers("requests: {cpu: 1, memory: 10}"), "cpu=2000 memory=10"},
	{"a pod's own limit", "plain", "resources: {limits: {cpu: 2}}, " + idle, "cpu=2000"},
	{"a pod's limit over a request of zero", "plain", "resources: {limits: {cpu: 2}}, " + containers("requests: {cpu: 0}"), ""},
	{"a pod's limit of huge pages", "plain", "resources: {limits: {hugepages-2Mi: 4Mi, memory: 20}}, " + containers("limits: {hugepages-2Mi: 2Mi, memory: 10}"), "hugepages-2Mi=4194304 memory=10"},
	{"a pod that asks for less than its parts", "plain", "resources: {requests: {cpu: 1}}, " + containers("requests: {cpu: 1}", "requests: {cpu: 1}"), "refused: 1 for the pod, but 2 for its containers"},
	{"a pod's own disk", "plain", "resources: {requests: {ephemeral-storage: 1}}, " + idle, "refused: cannot include ephemeral-storage"},

	{"a default request", "defaults", containers("", "requests: {cpu: 300m}"), "cpu=500"},
	{"a limit comes before the default", "defaults", containers("limits: {cpu: 1}"), "cpu=1000"},
	{"a request over the default limit", "defaults", containers("requests: {cpu: 1}"), "refused: the default of the LimitRange l"},
	{"bounds are defaults", "bounds", idle, "cpu=1000 memory=100"},
	{"under the minimum", "bounds", containers("requests: {cpu: 50m}"), "refused: no less than 100m of cpu"},
	{"over the maximum", "bounds", containerList("initContainers", "", "limits: {cpu: 2}") + ", " + idle, "refused: the container i0 has a limit of 2"},
	{"at the ratio", "ratio", containers("requests: {cpu: 1}, limits: {cpu: 2}"), "cpu=1000"},
	{"over the ratio", "ratio", containers("requests: {cpu: 1}, limits: {cpu: 2001m}"), "refused: at most 2 times"},
	{"a ratio with no limit", "ratio", containers("requests: {cpu: 1}"), "refused: has no limit"},
	{"a pod's bounds leave out overhead", "whole", "runtimeClassName: vm, " + containers("limits: {cpu: 500m}", "limits: {cpu: 500m}"), "cpu=1050"},
	{"a pod over its maximum", "whole", containers("limits: {cpu: 600m}", "limits: {cpu: 600m}"), "refused: the pod has a limit of 1200m"},

	{"charges", "counted", containers("requests: {cpu: 1}, limits: {cpu: 2}"), "cpu=1000 q:cpu=1000 q:limits.cpu=2000 q:pods=1"},
	{"overhead is charged", "counted", "runtimeClassName: vm, " + containers("limits: {cpu: 1}"), "cpu=1050 q:cpu=1050 q:limits.cpu=1050 q:pods=1"},
	{"a quota needs a limit", "counted", containers("requests: {cpu: 1}"), "refused: needs limits.cpu of every container"},
	{"a pod's own limit serves a quota", "counted", "resources: {limits: {cpu: 1}}, " + idle, "cpu=1000 q:cpu=1000 q:limits.cpu=1000 q:pods=1"},
	{"a default serves a quota", "filled", idle, "cpu=500 q:limits.cpu=500"},
	{"no device is needed", "devices", idle, "q:count/pods=1"},
	{"a device is charged", "devices", containers("limits: {example.com/gpu: 2}"), "example.com/gpu=2 q:count/pods=1 q:requests.example.com/gpu=2"},
	{"best effort", "scoped", "activeDeadlineSeconds: 9, " + idle, "idle:pods=1"},
	{"every scope must match", "scoped", containers("requests: {cpu: 1}"), "cpu=1000"},
	{"a deadline and a class", "scoped", "activeDeadlineSeconds: 9, priorityClassName: high, " + containers("requests: {cpu: 1}"), "cpu=1000 high:pods=1 priority=1000 timed:pods=1"},
	{"affinity to another namespace", "scoped", "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, labelSelector: {}, namespaces: [other]}]}}, " + idle, "across:pods=1 idle:pods=1"},
	{"no class", "unclassed", idle, "none:pods=1 other:pods=1"},

	{"a class that waits", "plain", "priorityClassName: patient, " + idle, "never-preempts priority=10"},
	{"a system class", "plain", "priorityClassName: system-node-critical, " + idle, "priority=2000001000"},
	{"a priority that repeats its class", "plain", "priorityClassName: high, priority: 1000, " + idle, "priority=1000"},
	{"a priority against its class", "plain", "priorityClassName: high, priority: 1, " + idle, "refused: its PriorityClass high has 1000"},
	{"a priority with no class", "plain", "priority: 1, " + idle, "refused: only a PriorityClass may"},
	{"a policy with no class", "plain", "preemptionPolicy: Never, " + idle, "refused: only a PriorityClass may"},
	{"an unknown class", "plain", "priorityClassName: patinet, " + idle, "refused: did you mean patient?"},

	{"overhead that repeats its class", "plain", "runtimeClassName: vm, overhead: {cpu: 0.05}, " + idle, "cpu=50"},
	{"overhead against its class", "plain", "runtimeClassName: vm, overhead: {cpu: 1}, " + idle, "refused: not that of its RuntimeClass"},
	{"a selector that repeats its class", "plain", "runtimeClassName: sandbox, nodeSelector: {runtime: sandbox, disk: ssd}, " + idle, ""},
	{"a selector against its class", "plain", "runtimeClassName: sandbox, nodeSelector: {runtime: other}, " + idle, "refused: has another value"},
}

func TestAdmit(t *testing.T) {
	for _, c := range admissions {
		t.Run(c.name, func(t *testing.T) {
			got, _ := admit(t, false, append(slices.Clone(dumped), pod(c.namespace, "p", c.spec))...)
			cause, refused := strings.CutPrefix(c.want, "refused: ")
			switch r := got.Refusal; {
			case len(got.Notes) > 0:
				t.Errorf("notes: %v", got.Notes)
			case r == nil && describe(got.Footprint) != c.want:
				t.Errorf("got %q, want %q", describe(got.Footprint), c.want)
			case r != nil && (!refused || !strings.Contains(r.Text+"\n"+r.Help, cause) || r.Help == "" || r.At.Source == nil):
				t.Errorf("got the refusal %q, with the help %q; want %q", r.Text, r.Help, c.want)
			}
		})
	}
}

const byDefault = "not-ready:NoExecute/300 unreachable:NoExecute/300"

var tolerating = map[string]string{
	"tolerations: []":                                                              byDefault,
	"tolerations: [{operator: Exists}]":                                            ":",
	"tolerations: [{operator: Exists, effect: NoSchedule}]":                        ":NoSchedule " + byDefault,
	"tolerations: [{key: node.kubernetes.io/not-ready, value: x}]":                 "not-ready=x: unreachable:NoExecute/300",
	"runtimeClassName: sandbox":                                                    byDefault + " sandbox:",
	"runtimeClassName: sandbox, tolerations: [{operator: Exists}]":                 ":",
	"runtimeClassName: sandbox, tolerations: [{key: sandbox, operator: Exists}]":   "sandbox: " + byDefault,
	"runtimeClassName: sandbox, tolerations: [{key: sandbox, effect: NoSchedule}]": byDefault + " sandbox:",
}

func TestTolerations(t *testing.T) {
	for spec, want := range tolerating {
		if got := describeTolerations(tolerations(admit(t, false, append(slices.Clone(policies), pod("plain", "p", spec+", "+idle))...))); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
	if got, _ := admit(t, false, workload("DaemonSet", "", idle)); len(got.Constraints) > 0 {
		t.Errorf("a DaemonSet's pod, which is never evicted for an outage, got %v", got.Constraints)
	}
}

func TestRuntimeClassSelectsNodes(t *testing.T) {
	got, _ := admit(t, false, append(slices.Clone(policies), pod("plain", "p", "runtimeClassName: sandbox, tolerations: [{operator: Exists}], "+idle))...)
	if c := got.Constraints; len(c) != 1 || c[0].Selector.Matches(nil) || !c[0].Selector.Matches(selector.Labels{{Key: "runtime", Value: "sandbox"}}) {
		t.Errorf("got %v, want runtime:sandbox", c)
	}
}

func workload(kind, fields, spec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {namespace: lab, name: w}, spec: {%s template: {metadata: {labels: {app: w}}, spec: {%s}}}}", kind, fields, spec)
}

func TestSaysWhatItCannotJudge(t *testing.T) {
	const prometheus = "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {namespace: lab, name: w}, spec: {}}"
	plain, withClaims := workload("Deployment", "", idle), workload("StatefulSet", "volumeClaimTemplates: [{}],", idle)
	for note, documents := range map[string][]string{
		"PriorityClass high is not among":     {pod("lab", "p", "priorityClassName: high, "+idle)},
		"unless the cluster has a default":    {pod("lab", "p", "priority: 5, "+idle)},
		"RuntimeClass vm is not among":        {pod("lab", "p", "runtimeClassName: vm, "+idle)},
		"both the global default":             {priorityClass("a", "value: 2, globalDefault: true"), priorityClass("b", "value: 1, globalDefault: true"), plain},
		"different defaults for cpu":          {limitRange("lab", "a", "{type: Container, default: {cpu: 1}}"), limitRange("lab", "b", "{type: Container, default: {cpu: 2}}"), plain},
		"bounds the size of claims":           {limitRange("lab", "l", "{type: PersistentVolumeClaim, max: {storage: 1Gi}}"), withClaims},
		"limits requests.storage":             {quota("lab", "q", "hard: {requests.storage: 1Gi, services: 1}"), withClaims},
		"limits count/replicasets.apps":       {quota("lab", "q", "hard: {count/replicasets.apps: 1}"), plain},
		"may have more containers":            {limitRange("lab", "l", "{type: Container, default: {cpu: 1}}"), prometheus},
		"may be refused: the ResourceQuota q": {quota("lab", "q", "hard: {limits.cpu: 1}"), prometheus},
	} {
		got, _ := admit(t, false, documents...)
		if n := len(got.Notes); got.Refusal != nil || n == 0 || !strings.Contains(got.Notes[n-1].Message, note) || got.Notes[n-1].Help == "" {
			t.Errorf("want a note with %q and no refusal; got %v, %v", note, got.Notes, got.Refusal)
		}
	}
}

func TestDefaultPriorityClass(t *testing.T) {
	got, _ := admit(t, false, priorityClass("usual", "value: 7, globalDefault: true"),
		quota("lab", "q", "hard: {pods: 1}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}"), workload("Deployment", "", idle))
	if got := describe(got.Footprint); got != "priority=7 q:pods=1" {
		t.Errorf("got %q", got)
	}
}

func TestQuotaKeepsItsStatus(t *testing.T) {
	in := read(t, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 2, pods: 9}}, status: {used: {cpu: 1500m}}}",
		quota("default", "q", "hard: {cpu: 3}"), pod("default", "p", containers("requests: {cpu: 1}")))
	chain := admission.New(in.objects)
	first, second := chain.Admit(in.spec, in.workload, false).Charges, chain.Admit(in.spec, in.workload, true).Charges
	if len(first) != 1 || !slices.Equal(first, second) || first[0].Quota.Hard != 3000 || first[0].Quota.Used != 1500 {
		t.Errorf("got %+v and %+v; want both to charge one quota, with 1500 used of 3000", first, second)
	}
}

func TestStoredPods(t *testing.T) {
	const infeasible = "conditions: [{type: PodResizePending, reason: Infeasible}], "
	has := func(cpu string) string {
		return "containerStatuses: [{name: c0, resources: {requests: {cpu: " + cpu + "}}}]"
	}
	two := containers("requests: {cpu: 2}")
	for _, c := range []struct{ name, spec, status, want string }{
		{"gets no default", idle, "", ""},
		{"keeps its priority and overhead", "priorityClassName: high, priority: 3, overhead: {cpu: 1}, " + idle, "", "cpu=1000 priority=3"},
		{"written without its priority", "priorityClassName: high, " + idle, "", "priority=1000"},
		{"growing", two, has("1"), "cpu=2000"},
		{"shrinking", two, has("3"), "cpu=3000"},
		{"cannot grow", two, infeasible + has("1"), "cpu=1000"},
		{"allocated", two, "containerStatuses: [{name: c0, allocatedResources: {cpu: 4}, resources: {requests: {cpu: 2}}}]", "cpu=4000"},
		{"a shrinking sidecar", containerList("initContainers", sidecar, "requests: {cpu: 1}") + ", " + two, "initContainerStatuses: [{name: i0, resources: {requests: {cpu: 3}}}]", "cpu=5000"},
	} {
		text := strings.TrimSuffix(pod("defaults", "p", c.spec), "}") + ", status: {" + c.status + "}}"
		got, _ := admit(t, true, append(slices.Clone(dumped), text)...)
		if describe(got.Footprint) != c.want || got.Refusal != nil || len(got.Constraints) > 0 {
			t.Errorf("%s: got %q, %v, %v; want %q", c.name, describe(got.Footprint), got.Refusal, got.Constraints, c.want)
		}
	}
}

func TestOverheadWithNoClassCounts(t *testing.T) {
	got, _ := admit(t, false, append(slices.Clone(dumped), pod("plain", "p", "overhead: {cpu: 1}, "+idle))...)
	if describe(got.Footprint) != "cpu=1000" || len(got.Notes) != 1 {
		t.Errorf("got %s, with the notes %v", describe(got.Footprint), got.Notes)
	}
}
