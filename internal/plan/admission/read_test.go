package admission_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/plan/admission"
	"github.com/sclc/sclc/internal/plan/cluster"
)

func TestHostPorts(t *testing.T) {
	for spec, want := range map[string]string{
		"containers: [{ports: [{containerPort: 80}, {containerPort: 81, hostPort: 0}]}]":                                "",
		"containers: [{ports: [{hostPort: 80, hostIP: 0.0.0.0}, {hostPort: 53, hostIP: 192.0.2.1, protocol: UDP}]}]":    ":80/TCP 192.0.2.1:53/UDP",
		"hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]":                                               ":80/TCP",
		"initContainers: [{ports: [{hostPort: 1}]}, {restartPolicy: Always, ports: [{hostPort: 2}]}], containers: [{}]": ":2/TCP",
	} {
		admitted, _ := admit(t, false, pod("lab", "p", spec))
		var got []string
		for _, p := range admitted.Ports {
			got = append(got, fmt.Sprintf("%s:%d/%s", p.IP, p.Port, p.Protocol))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", spec, got, want)
		}
	}
}

func TestIDTellsSpecsApart(t *testing.T) {
	id := func(spec string) string { return read(t, pod("lab", "p", spec)).spec.ID() }
	one := containers("requests: {cpu: 1}")
	specs := []string{
		idle, one, containers("limits: {cpu: 1}"), containers("requests: {memory: 1}"), containers("", ""),
		containerList("initContainers", "", "") + ", " + idle, containerList("initContainers", sidecar, "") + ", " + idle,
		containerList("containers", ", ports: [{hostPort: 1}]", ""),
	}
	for _, field := range []string{
		"resources: {}", "resources: {requests: {cpu: 1}}", "overhead: {cpu: 1}", "priority: 0", "priority: 1", "priorityClassName: a", "runtimeClassName: a",
		"preemptionPolicy: Never", "hostNetwork: true", "activeDeadlineSeconds: 1", "volumes: [{ephemeral: {}}]",
	} {
		specs = append(specs, field+", "+idle)
	}
	seen := map[string]string{}
	for _, spec := range specs {
		if other, twice := seen[id(spec)]; twice {
			t.Errorf("one ID for both:\n%s\n%s", other, spec)
		}
		seen[id(spec)] = spec
	}
	running := "{apiVersion: v1, kind: Pod, metadata: {name: q}, spec: {" + containers("requests: {cpu: 1000m}") +
		"}, status: {containerStatuses: [{name: c0, allocatedResources: {cpu: 1}, resources: {requests: {cpu: 1}}}]}}"
	if read(t, running).spec.ID() != id(one) {
		t.Error("a pod that runs as it is written has an ID of its own")
	}
}

func TestBadInput(t *testing.T) {
	asking := func(cpu string) string { return pod("lab", "p", containers("requests: {cpu: "+cpu+"}")) }
	for text, want := range map[string]string{
		asking("lots"):          "cpu",
		asking("-1"):            "no amount of cpu",
		asking("1e30"):          "no amount of cpu",
		asking("'1e999999999'"): "no amount of cpu",
		asking("[1]"):           "cpu",

		pod("lab", "p", "containers: {name: a}"):                    "containers must be",
		pod("lab", "p", containers("limits: [cpu]")):                "limits must be",
		pod("lab", "p", "priority: high, "+idle):                    "priority must be",
		pod("lab", "p", "preemptionPolicy: Sometimes, "+idle):       `cannot be "Sometimes"`,
		pod("lab", "p", "containers: [{ports: [{hostPort: web}]}]"): "hostPort must be",

		limitRange("lab", "l", "Container"):                                                             "an item of limits must be",
		limitRange("lab", "l", "{type: container}"):                                                     `cannot be "container"`,
		limitRange("lab", "l", "{type: Pod, max: {memory: -1Gi}}"):                                      "no amount of memory",
		quota("lab", "q", "hard: 5"):                                                                    "hard must be",
		quota("lab", "q", "scopes: [Cheap]"):                                                            `cannot be "Cheap"`,
		quota("lab", "q", "scopeSelector: {matchExpressions: [{scopeName: BestEffort, operator: In}]}"): `cannot be "In"`,
		priorityClass("a", "value: 3000000000"):                                                         "value",
		priorityClass("a", "globalDefault: 1"):                                                          "globalDefault must be",
		runtimeClass("a", "scheduling: {tolerations: sandbox}"):                                         "tolerations must be",
	} {
		in := read(t, pod("lab", "p", idle), text)
		if len(in.faults) != 1 || !strings.Contains(in.faults[0].Message, want) || in.faults[0].Span.Source == nil {
			t.Errorf("%s: got %v, want one fault with %q", text, in.faults, want)
		}
		admission.New(in.objects).Admit(in.spec, in.workload, false) // what was read in part must not crash it
	}
}

func TestSumsDoNotOverflow(t *testing.T) {
	for _, documents := range [][]string{
		{pod("lab", "p", containers(slices.Repeat([]string{"requests: {memory: 1Pi}"}, 9000)...))},
		{limitRange("lab", "l", "{type: Container, default: {memory: 1e29}}"), pod("lab", "p", idle)},
	} {
		if got, _ := admit(t, false, documents...); got.Requests["memory"] != 2*cluster.MaxAmount {
			t.Errorf("got %d bytes", got.Requests["memory"])
		}
	}
}

func TestOtherGroupsAreNotRead(t *testing.T) {
	for _, kind := range []string{"LimitRange", "ResourceQuota", "PriorityClass", "RuntimeClass"} {
		if in := read(t, "{apiVersion: example.com/v1, kind: "+kind+", metadata: {name: a}, spec: 1}"); len(in.objects)+len(in.faults) > 0 {
			t.Errorf("%s: got %+v", kind, in)
		}
	}
}

// The Prometheus operator adds a config-reloader, with 10m and 50Mi.
func TestOperatorsContainers(t *testing.T) {
	resource := func(apiVersion, kind, spec string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: w}, spec: {%s}}", apiVersion, kind, spec)
	}
	const monitoring, elastic = "monitoring.coreos.com/v1", "elasticsearch.k8s.elastic.co/v1"
	for text, want := range map[string]string{
		resource(monitoring, "Alertmanager", "resources: {requests: {cpu: 1}}, priorityClassName: high"): "cpu=1010 memory=262144000 priority=1000",
		resource(monitoring, "Prometheus", "resources: {requests: {cpu: 1, memory: 5}}, "+
			"containers: [{name: prometheus, resources: {requests: {cpu: 2}}}, {name: proxy, resources: {requests: {cpu: 1}}}]"): "cpu=3010 memory=52428805",
		resource(elastic, "Elasticsearch", "nodeSets: [{name: a, count: 1}]"): "memory=2147483648",
	} {
		if got, _ := admit(t, false, priorityClass("high", "value: 1000"), text); describe(got.Footprint) != want || got.RequestsAt.Source == nil {
			t.Errorf("%s: got %q, want %q", text, describe(got.Footprint), want)
		}
	}
}
