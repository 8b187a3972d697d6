// Package operators_test judges what sclc reads from operators' resources and writes into them: by their real CRDs,
// and by a model of how each operator merges placement.
package operators_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/operator"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/parser"
	"github.com/sclc/sclc/sema"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// compile returns no output after an error.
func compile(rules, manifest string, opts codegen.Options) (string, diag.List) {
	file, found := parser.Parse("SCFile", []byte(rules))
	program, more := sema.Analyze(file)
	if found.Add(more...); found.HasErrors() {
		return "", found
	}
	out, found := codegen.Compile(program, []sema.Manifest{{Name: "in.yaml", Data: []byte(manifest)}}, opts)
	if out == nil {
		return "", found
	}
	return string(out.Bytes()), found
}

func pods(t *testing.T, manifest string) []solver.Template {
	t.Helper()
	var reader plan.Reader
	project := sema.NewProject(nil, []sema.Manifest{{Name: "in.yaml", Data: []byte(manifest)}}, sema.Options{Namespace: "default"})
	(*driver.Unit)(project).Use(reader.Pass())
	report, err := project.Check(t.Context())
	if err != nil || report.Diagnostics.HasErrors() {
		t.Fatal(err, report.Diagnostics)
	}
	answer, err := reader.Plan(t.Context(), plan.Request{Project: (*driver.Unit)(project).Project(), Nodes: plan.MakeUp(1, 1)})
	if err != nil {
		t.Fatal(err)
	}
	return xslices.Map(answer.Cluster.Workloads, func(w solver.Workload) solver.Template {
		// Admission gives every pod its default tolerations.
		w.Constraints = xslices.Filter(w.Constraints, func(c *ir.Constraint) bool {
			return c.Toleration == nil || !strings.HasPrefix(c.Toleration.Key, "node.kubernetes.io/")
		})
		return w.Template
	})
}

// describe gives a workload's count, its self, its requests, and its constraints as rules.
func describe(p solver.Template) string {
	text := fmt.Sprintf("%s x%d self(%s)", p.Workload, p.Replicas, selector.Spelling{}.Term(p.Self))
	if p.Kind.OnePerNode {
		text += " on each node"
	}
	for _, name := range slices.Sorted(maps.Keys(p.Requests)) {
		if amount := p.Requests[name]; name == "cpu" {
			text += fmt.Sprintf(" %dm", amount)
		} else {
			text += fmt.Sprintf(" %dMi", amount>>20)
		}
	}
	for _, c := range p.Constraints {
		text += "; " + c.Predicate(p.Workload, selector.Spelling{}).Rule("it")
	}
	return strings.NewReplacer("app.kubernetes.io/", "", "elasticsearch.k8s.elastic.co/", "", "strimzi.io/", "").Replace(text)
}

func TestWhatEachPartIs(t *testing.T) {
	want := strings.Split(strings.TrimSpace(`
Prometheus/city x6 self(instance:city and name:prometheus) 245m 50Mi
PrometheusAgent/edge x1 self(instance:edge and name:prometheus-agent) on each node 10m 50Mi
PrometheusAgent/relay x2 self(instance:relay and name:prometheus-agent) 10m 50Mi
Alertmanager/pager x1 self(instance:pager and name:alertmanager) 10m 250Mi
ThanosRuler/rules x2 self(instance:rules and name:thanos-ruler) 10m 250Mi
Cluster/orders x3 self(cnpg.io/cluster:orders and cnpg.io/podRole:instance) 1000m; required: it ^ self per rack
Pooler/orders-rw x2 self(cnpg.io/poolerName:orders-rw)
Kafka/bus (entityOperator) x1 self(name:bus-entity-operator) 150m
Kafka/bus (cruiseControl) x1 self(name:bus-cruise-control)
Kafka/bus (kafkaExporter) x1 self(name:bus-kafka-exporter)
KafkaNodePool/brokers x4 self(cluster:bus and pool-name:brokers) 4096Mi; required: it @ rack:*
KafkaNodePool/quorum x3 self(cluster:bus and pool-name:quorum)
KafkaConnect/sinks x2 self(kind:KafkaConnect and name:sinks-connect)
KafkaConnect/sinks (build) x1 self(kind:KafkaConnect and name:sinks-connect-build)
Elasticsearch/logs (hot) x3 self(statefulset-name:logs-es-hot) 2000m 2048Mi; required: it spread of cluster-name:logs and statefulset-name:logs-es-hot per zone with tainted; required: it @ zone:a, zone:b; preferred:100 it ^ cluster-name:logs
Elasticsearch/logs (cold) x1 self(statefulset-name:logs-es-cold) 500m; required: it @ zone:*; preferred:100 it ^ cluster-name:logs
Kibana/logs x1 self(kibana.k8s.elastic.co/name:logs) 2048Mi
CephCluster/ceph (mon) x4 self(app:rook-ceph-mon) 300m; required: it ^ self; required: it tolerates storage
CephCluster/ceph (arbiter) x1 self(app:rook-ceph-mon) 300m; required: it tolerates tiebreak; required: it ^ self
CephCluster/ceph (mgr) x2 self(app:rook-ceph-mgr); required: it ^ self per zone; required: it tolerates storage
CephCluster/ceph (osd) x0 self(app:rook-ceph-osd); required: it tolerates storage
CephCluster/ceph (prepareosd) x0 self(app:rook-ceph-osd-prepare); required: it tolerates storage
CephCluster/ceph (osd fast) x6 self(app:rook-ceph-osd and ceph.rook.io/DeviceSet:fast) 4096Mi; required: it tolerates storage
CephCluster/ceph (prepareosd fast) x0 self(app:rook-ceph-osd-prepare and ceph.rook.io/DeviceSet:fast); required: it tolerates storage
CephObjectStore/s3 x2 self(app:rook-ceph-rgw and rook_object_store:s3); required: it ^ self
RabbitmqCluster/queue x3 self(component:rabbitmq and name:queue) 1000m 2048Mi; preferred: it spread of name:queue per zone with tainted
RayJob/train (headGroupSpec) x1 self(ray.io/group:headgroup)
RayJob/train (gpu) x6 self(app:trainer)
RayJob/train (submitter) x1 self(ray.io/originated-from-cr-name:train and ray.io/originated-from-crd:RayJob)
RayService/serve (headGroupSpec) x1 self(ray.io/group:headgroup)`), "\n")
	all := pods(t, read(t, "testdata/parts.yaml"))
	if len(all) != len(want) {
		t.Fatalf("got %d workloads, want %d", len(all), len(want))
	}
	for i, p := range all {
		if got := describe(p); got != want[i] {
			t.Errorf("\n got: %s\nwant: %s", got, want[i])
		}
	}
	for _, kind := range operator.Kinds {
		if !slices.ContainsFunc(all, func(p solver.Template) bool { return p.Kind == kind }) {
			t.Errorf("parts.yaml has no %s", kind.Name)
		}
	}
}

func TestARulePicksAPartByItsLabels(t *testing.T) {
	for primary, want := range map[string]string{
		"team:obs":                    "Prometheus/city",
		"app.kubernetes.io/name:mine": "", // the operator's wins
		"team:data":                   "KafkaNodePool/brokers",
		"team:shop":                   "Cluster/orders",
		"cnpg.io/cluster:orders":      "Cluster/orders, Pooler/orders-rw",
		"rook-ceph-mon":               "CephCluster/ceph (mon), CephCluster/ceph (arbiter)",
		"ceph.rook.io/DeviceSet:fast": "CephCluster/ceph (osd fast), CephCluster/ceph (prepareosd fast)",
		"ray.io/node-type:worker":     "RayJob/train (gpu)",

		"app.kubernetes.io/name:dropped":                        "",
		"strimzi.io/controller-role:true":                       "KafkaNodePool/quorum",
		"strimzi.io/name:bus-kafka":                             "KafkaNodePool/brokers, KafkaNodePool/quorum",
		"strimzi.io/name:bus-kafka and not name(quorum)":        "KafkaNodePool/brokers",
		"name(bus) and not strimzi.io/pool-name:quorum":         "Kafka/bus (entityOperator), Kafka/bus (cruiseControl), Kafka/bus (kafkaExporter), KafkaNodePool/brokers",
		"elasticsearch.k8s.elastic.co/cluster-name:logs":        "Elasticsearch/logs (hot), Elasticsearch/logs (cold)",
		"app.kubernetes.io/component:rabbitmq, kind(Kibana)":    "Kibana/logs, RabbitmqCluster/queue",
		"operator.prometheus.io/name:relay, thanos-ruler:rules": "PrometheusAgent/relay, ThanosRuler/rules",
	} {
		out, found := compile("required: "+primary+" tolerates picked", read(t, "testdata/parts.yaml"), codegen.Options{InPlace: true})
		if found.HasErrors() {
			t.Fatal(found)
		}
		var picked []string
		for _, p := range pods(t, out) {
			if strings.Contains(describe(p), "tolerates picked") {
				picked = append(picked, p.String())
			}
		}
		if got := strings.Join(picked, ", "); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", primary, got, want)
		}
	}
}

func TestCounts(t *testing.T) {
	const pod = "{metadata: {labels: {app: a}}, spec: {containers: []}}"
	rollout := func(ref string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: r}, spec: {replicas: 7, workloadRef: {" + ref + "}}}\n---\n" +
			"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: 2, template: POD}}"
	}
	object := func(apiVersion, kind, spec string) string {
		return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: x}, spec: {" + spec + "}}"
	}
	jobSet := func(job string) string {
		return object("jobset.x-k8s.io/v1alpha2", "JobSet", "replicatedJobs: [{"+job+"}]")
	}
	leaders := func(spec string) string { return object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", spec) }
	workers := func(group string) string {
		return object("ray.io/v1", "RayCluster", "workerGroupSpecs: [{"+group+", template: POD}]")
	}
	knative := func(annotations string) string {
		return object("serving.knative.dev/v1", "Service", "template: {metadata: {annotations: {"+annotations+"}}, spec: {containers: []}}")
	}
	const byGroup = "leaderworkerset.sigs.k8s.io/template-revision-hash"
	for manifest, want := range map[string]string{
		jobSet("replicas: 3, template: {spec: {parallelism: 5, completions: 4, template: POD}}"): "12",
		jobSet("template: {spec: {template: POD}}"):                                              "1",

		leaders("replicas: 3, leaderWorkerTemplate: {size: 4, leaderTemplate: POD, workerTemplate: POD}"): "3 " + byGroup + ", 9 " + byGroup,
		leaders("replicas: 3, leaderWorkerTemplate: {size: 4, workerTemplate: POD}"):                      "12 " + byGroup,
		leaders("leaderWorkerTemplate: {leaderTemplate: POD, workerTemplate: POD}"):                       "1 " + byGroup + ", 0 " + byGroup,

		workers("groupName: g"):                               "0",
		workers("replicas: 1, minReplicas: 3, numOfHosts: 2"): "6",
		workers("replicas: 8, maxReplicas: 5"):                "5",
		workers("replicas: 8, suspend: true"):                 "0",

		knative(""): "1",
		knative(`autoscaling.knative.dev/min-scale: "4"`):                                            "4",
		knative(`autoscaling.knative.dev/minScale: "2", autoscaling.knative.dev/initial-scale: "6"`): "6",

		rollout("kind: Deployment, name: d"):                       "9 rollouts-pod-template-hash",
		rollout("kind: Deployment, name: d, scaleDown: onsuccess"): "7 rollouts-pod-template-hash",
		rollout("kind: Deployment, name: other"):                   "2 pod-template-hash",
		rollout("kind: ReplicaSet, name: d"):                       "2 pod-template-hash",
	} {
		var got []string
		for _, p := range pods(t, strings.ReplaceAll(manifest, "POD", pod)) {
			got = append(got, strings.TrimSpace(fmt.Sprint(p.Replicas, " ", p.Kind.RevisionLabel)))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\n got: %q\nwant: %s", manifest, got, want)
		}
	}
}

const kafka, pool = "---\n{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: k, namespace: %s}, spec: {kafka: {template: {pod: {tolerations: [{key: %s}]}}}}}\n",
	"---\n{apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: p, namespace: %s, labels: {strimzi.io/cluster: k}}, spec: {}}\n"

func TestAPoolInheritsFromTheNearestKafkaOfItsNamespace(t *testing.T) {
	var manifests []sema.Manifest
	for name, text := range map[string]string{
		"dev/kafka.yaml": fmt.Sprintf(kafka, "", "dev"), "prod/kafka.yaml": fmt.Sprintf(kafka, "", "prod"), "lab.yaml": fmt.Sprintf(kafka, "lab", "lab"),
		"dev/pools/p.yaml": fmt.Sprintf(pool, ""), "prod/p.yaml": fmt.Sprintf(pool, "shop"), "lab-pool.yaml": fmt.Sprintf(pool, "lab"),
	} {
		manifests = append(manifests, sema.Manifest{Name: name, Data: []byte(text)})
	}
	project, err := (*driver.Unit)(sema.NewProject(nil, manifests, sema.Options{})).Load(t.Context())
	if err != nil || len(project.Workloads) != 3 {
		t.Fatal(err, project.Workloads)
	}
	for _, w := range project.Workloads {
		if len(w.Constraints) != 1 || !strings.HasPrefix(w.At.File(), w.Constraints[0].Toleration.Key) {
			t.Errorf("the pool in %s has %s", w.At.File(), describe(solver.Template{Workload: w}))
		}
	}
}

func TestLimits(t *testing.T) {
	pools := func(n int) string { return fmt.Sprintf(kafka, "a", "t") + strings.Repeat(fmt.Sprintf(pool, "a"), n) }
	comments := func(n int) string { return strings.Repeat("- # sclc:pods app:a\n  replicas: 1\n", n) }
	for manifest, refused := range map[string]bool{
		pools(limit.Heirs): false, pools(limit.Heirs + 1): true, comments(limit.Declarations): false, comments(limit.Declarations + 1): true,
	} {
		if _, found := compile("", manifest, codegen.Options{}); found.HasErrors() != refused || refused && found[0].Code != "limit" {
			t.Errorf("for %d bytes of %.30q: %v", len(manifest), manifest, found)
		}
	}
}
