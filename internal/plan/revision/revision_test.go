package revision_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/revision"
	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

type digest struct {
	revision.Template
	*ir.Workload
}

func readAll(t *testing.T, text string) (all []digest) {
	t.Helper()
	roots, faults := tree.Roots(&diag.Source{Name: "m.yaml", Text: text})
	r := manifest.Reader{Namespace: "default"}
	for _, root := range roots {
		for _, o := range r.Objects(root, &edit.Patch{}) {
			for _, template := range o.Templates {
				faults = append(faults, template.ReadFields("")...)
				all = append(all, digest{revision.Read(template), template.Workload})
			}
		}
	}
	if faults = append(faults, r.Faults...); len(faults) > 0 || len(all) == 0 {
		t.Fatalf("got %d workloads and the faults %v from\n%s", len(all), faults, text)
	}
	return all
}

func same(t *testing.T, given, running string) bool {
	t.Helper()
	return readAll(t, given)[0].keeps(readAll(t, running)[0])
}

func (given digest) keeps(running digest) bool {
	return revision.Same(given.Template, running.Template, given.Constraints, running.Constraints)
}

func replace(t *testing.T, text, from, to string) string {
	t.Helper()
	if !strings.Contains(text, from) {
		t.Fatalf("there is no %q to replace", from)
	}
	return strings.Replace(text, from, to, 1)
}

// deployment leaves out every field that has a default.
const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {checksum: one}
    spec:
      serviceAccountName: web
      nodeSelector: {disk: ssd}
      tolerations: [{key: spot, operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: rack, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [tier]}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: row, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash]}
      initContainers:
      - {name: setup, image: "example.com:5000/setup"}
      containers:
      - name: main
        image: web:1
        args: [a, b]
        ports: [{containerPort: 80}]
        env:
        - {name: MODE, value: fast}
        - {name: AWS_REGION, value: north}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        resources: {requests: {cpu: 0.5}, limits: {cpu: 1, memory: 1024Mi}}
        readinessProbe: {httpGet: {port: 80}}
        livenessProbe: {grpc: {port: 81}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
        volumeMounts: [{name: settings, mountPath: /etc/web}]
      - {name: side, image: "side:latest"}
      volumes:
      - {name: settings, configMap: {name: web}}
      - {name: bare}
      - {name: keys, secret: {secretName: web}}
      - {name: host, hostPath: {path: /var/log}}
      - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
      - {name: tmp, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}}}
      - {name: ceph, rbd: {monitors: [m], image: i}}
      - {name: san, iscsi: {targetPortal: p, iqn: "iqn.2020-01.com.example:d", lun: 0}}
      - {name: azure, azureDisk: {diskName: d, diskURI: "https://example.com/d.vhd"}}
      - {name: scale, scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: s}}}
`

func inSpec(field string) [2]string {
	return [2]string{"      containers:", "      " + field + "\n      containers:"}
}

func inContainer(field string) [2]string {
	return [2]string{"        args:", "        " + field + "\n        args:"}
}

// edits are both those that change the template and those that spell it otherwise.
var edits = [][2]string{
	{"web:1", "web:2"}, {"tier: front", "tier: back"}, {", tier: front", ""}, {"tier: front", "tier: front, example.com/team: ''"},
	{"checksum: one", "checksum: two"}, {"{checksum: one}", "{}"}, {"[a, b]", "[b, a]"}, {"[a, b]", "[a, b, '']"},
	{"value: fast", "value: slow"}, {"value: north", "value: south"}, {"        - {name: AWS_REGION, value: north}\n", ""},
	{"cpu: 0.5", "cpu: 500m"}, {"cpu: 0.5", "cpu: 501m"}, {"cpu: 0.5", "cpu: 0.4999"}, {"cpu: 0.5", "cpu: 0"}, {"{cpu: 0.5}", "{}"},
	{"cpu: 0.5", "cpu: 0.5, memory: 1Gi"}, {"memory: 1024Mi", "memory: 1Gi"}, {"memory: 1024Mi", "memory: 1G"},
	{"containerPort: 80", "containerPort: 80, protocol: TCP"}, {"containerPort: 80", "containerPort: 80, protocol: UDP"}, {"containerPort: 80", "containerPort: 80, hostPort: 80"},
	{"{httpGet: {port: 80}}", "{httpGet: {port: 80, path: /}, periodSeconds: 10, initialDelaySeconds: 0}"}, {"{httpGet: {port: 80}}", "{httpGet: {port: 80}, periodSeconds: 5}"},
	{"configMap: {name: web}", "configMap: {name: web, defaultMode: 0644}"}, {"configMap: {name: web}", "configMap: {name: web, defaultMode: 0600}"},
	{"configMap: {name: web}", "configMap: {name: web, optional: false}"}, {"{name: bare}", "{name: bare, emptyDir: {}}"}, {"{name: bare}", "{name: bare, emptyDir: {medium: Memory}}"},
	{"      - {name: bare}\n", ""}, {"accessModes:", "storageClassName: '', accessModes:"}, {"      - {name: side, image: \"side:latest\"}\n", ""},
	{"\"side:latest\"", "\"side:latest\", imagePullPolicy: Always"}, {"\"side:latest\"", "\"side:latest\", imagePullPolicy: IfNotPresent"},
	{"serviceAccountName: web", "serviceAccount: web"}, {"serviceAccountName: web", "serviceAccountName: default"},
	{"disk: ssd", "disk: hdd"}, {"key: spot", "key: gpu"}, {"topologyKey: rack", "topologyKey: hall"}, {"maxSkew: 1", "maxSkew: 2"}, {", matchLabelKeys: [tier]", ""},
	{"  selector:", "  replicas: 0\n  minReadySeconds: 5\n  selector:"}, {"{name: web}", "{name: web, labels: {release: two}}"},
	inSpec("securityContext: {}"), inSpec("securityContext: {runAsUser: 0}"), inSpec("hostNetwork: false"), inSpec("hostNetwork: true"),
	inSpec("terminationGracePeriodSeconds: 30"), inSpec("terminationGracePeriodSeconds: 0"), inSpec("automountServiceAccountToken: false"),
	inSpec("enableServiceLinks: true"), inSpec("imagePullSecrets: []"), inSpec("imagePullSecrets: [{name: s}]"), inSpec("priorityClassName: high"),
	inSpec("schedulingGates: [{name: wait}]"), inSpec("dnsPolicy: ClusterFirst"), inSpec("dnsConfig: {}"), inSpec("dnsConfig: null"),
	inContainer("imagePullPolicy: IfNotPresent"), inContainer("imagePullPolicy: Always"), inContainer("securityContext: {}"), inContainer("command: []"),
	inContainer("securityContext: {privileged: false}"), inContainer("workingDir: ''"), inContainer("tty: false"),
}

// The Deployment controller starts a rollout if the templates that the API server stores are not equal.
func TestAgreesWithTheAPIServer(t *testing.T) {
	c := testcluster.Get(t)
	store := func(name, text string) (stored string, d appsv1.Deployment) {
		if err := c.Create([]byte(replace(t, text, "metadata: {name: web", "metadata: {name: "+name))); err != nil {
			t.Fatal(err)
		}
		var raw json.RawMessage
		c.Read("/apis/apps/v1/namespaces/default/deployments/"+name, &raw)
		if err := json.Unmarshal(raw, &d); err != nil {
			t.Fatal(err)
		}
		return string(raw), d
	}
	running, before := store("web", deployment)
	for i, e := range edits {
		edited := replace(t, deployment, e[0], e[1])
		stored, after := store(fmt.Sprint("web-", i), edited)
		want := equality.Semantic.DeepEqual(before.Spec.Template, after.Spec.Template)
		if !same(t, edited, stored) {
			t.Errorf("%q: the manifest differs from what is stored for it", e)
		}
		if do, undo := same(t, edited, running), same(t, deployment, stored); do != want || undo != want {
			t.Errorf("%q: Same is %t, and %t the other way; want %t", e, do, undo, want)
		}
	}
}

func TestPodsOfRealControllers(t *testing.T) {
	c := testcluster.Get(t)
	c.AddNodes(testcluster.Node{Name: "n1", Labels: map[string]string{"disk": "ssd"}})
	c.StartControllers()
	as := func(kind, spec string) string {
		return replace(t, replace(t, deployment, "Deployment", kind), "  selector:", spec+"  selector:")
	}
	manifests := map[string]string{
		"deployment":   deployment,
		"limit-range":  deployment + "---\napiVersion: v1\nkind: LimitRange\nmetadata: {name: l, namespace: limit-range}\nspec: {limits: [{type: Container, default: {cpu: 2}}]}\n",
		"host-network": replace(t, deployment, "      containers:", "      hostNetwork: true\n      containers:"),
		"daemon-set":   as("DaemonSet", ""),
		"stateful-set": as("StatefulSet", "  serviceName: web\n  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]\n"),
		"job": strings.NewReplacer("apps/v1", "batch/v1", "Deployment", "Job", "selector: {matchLabels: {app: web}}", "completions: 1\n  completionMode: Indexed",
			"      containers:", "      restartPolicy: Never\n      containers:").Replace(deployment),
	}
	for namespace, text := range manifests {
		workload, policy, _ := strings.Cut(replace(t, text, "metadata: {name: web", "metadata: {namespace: "+namespace+", name: web"), "---\n")
		if err := c.Create([]byte(policy + "---\n" + workload)); err != nil {
			t.Fatal(err)
		}
		var pods struct{ Items []json.RawMessage }
		c.Await("a pod in "+namespace, func() bool {
			c.Read("/api/v1/namespaces/"+namespace+"/pods", &pods)
			return len(pods.Items) > 0
		})
		pod := `{"apiVersion":"v1","kind":"Pod",` + string(pods.Items[0][1:])
		if !same(t, workload, pod) {
			t.Errorf("%s: the manifest differs from its pod", namespace)
		}
		for _, e := range [][2]string{
			{"web:1", "web:2"}, {", tier: front", ""}, {"checksum: one", "checksum: two"}, {"cpu: 0.5", "cpu: 0.6"}, {"value: north", "value: south"},
			{"disk: ssd", "disk: hdd"}, {"[{key: spot, operator: Exists}]", "[]"}, {"topologyKey: rack", "topologyKey: hall"}, {"secretName: web", "secretName: new"},
		} {
			if same(t, replace(t, workload, e[0], e[1]), pod) {
				t.Errorf("%s: %q changes nothing", namespace, e)
			}
		}
		if namespace == "job" { // the API server writes labels into its template
			var job json.RawMessage
			if c.Read("/apis/batch/v1/namespaces/job/jobs/web", &job); !same(t, workload, string(job)) {
				t.Error("the Job differs from what is stored for it")
			}
		}
	}
}

func TestWhatOthersAdd(t *testing.T) {
	const (
		given = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {selector: {matchLabels: {app: w}},
  template: {metadata: {labels: {app: w}, annotations: {}}, spec: {containers: [{name: c, image: i, volumeMounts: []}]}}}}`
		pod = `{apiVersion: v1, kind: Pod, metadata: {name: w-1, uid: u, labels: {app: w}, annotations: {}}, spec: {containers: [{name: c, image: i, volumeMounts: []}]}}`
	)
	live := replace(t, given, "{name: w}", "{name: w, uid: u}")
	for _, c := range []struct {
		running, from, to string
		want              bool
	}{
		{live, "annotations: {", "annotations: {kubectl.kubernetes.io/restartedAt: noon", true},
		{given, "annotations: {", "annotations: {kubectl.kubernetes.io/restartedAt: noon", false},
		{live, "containers: [", "containers: [{name: proxy, image: p}, ", false},
		{pod, "containers: [", "containers: [{name: proxy, image: p}, ", true},
		{pod, "labels: {", "labels: {mesh.example.com/mode: strict, ", true},
		{pod, "labels: {", "labels: {app.kubernetes.io/version: one, ", false},
		{pod, "volumeMounts: []}]", "volumeMounts: [{name: k, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}], " +
			"serviceAccountName: default, volumes: [{name: k, projected: {sources: []}}]", true},
		{pod, "volumeMounts: [", "volumeMounts: [{name: k, mountPath: /data}", false},
		{pod, "containers:", "serviceAccountName: admin, containers:", false},
	} {
		if got := same(t, "---\n"+given, "---\n"+replace(t, c.running, c.from, c.to)); got != c.want {
			t.Errorf("with %s: Same is %t in\n%s", c.to, got, c.running)
		}
	}
}

func TestADump(t *testing.T) {
	file := func(name string) string {
		text, err := os.ReadFile(filepath.Join(testenv.Data(t), "cases/live/running", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	given, edited := readAll(t, file("app.yaml"))[0], readAll(t, replace(t, file("app.yaml"), "100m", "200m"))[0]
	for _, running := range readAll(t, file("workloads.yaml")) {
		if !given.keeps(running) || edited.keeps(running) {
			t.Errorf("%s: Same is %t for its manifest, and %t for an edit", running.Workload, given.keeps(running), edited.keeps(running))
		}
	}
}
