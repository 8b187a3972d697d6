package admission_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/test/testcluster"
)

var randomPods = flag.Int("pods", 400, "how many random pods to send to the API server")

func TestAdmitsAsTheAPIServerDoes(t *testing.T) {
	s := server{T: t, Cluster: testcluster.Get(t)}
	s.install()
	var namespaces []string
	for _, c := range admissions {
		s.compare(c.namespace, c.spec)
		namespaces = append(namespaces, c.namespace)
	}
	for _, spec := range slices.Sorted(maps.Keys(tolerating)) {
		s.compare("plain", spec+", "+idle)
	}
	namespaces = xslices.Unique(namespaces)
	random, admitted := rand.New(rand.NewPCG(13, 34)), 0
	for i := range *randomPods {
		if s.compare(namespaces[i%len(namespaces)], randomSpec(random)) {
			admitted++
		}
	}
	if t.Logf("%d of %d random pods were admitted", admitted, *randomPods); min(admitted, *randomPods-admitted) < *randomPods/5 {
		t.Error("the pods are one-sided")
	}
}

type server struct {
	*testing.T
	*testcluster.Cluster
	pods int
}

// install creates the policies, and waits until admission goes by them. It sees those of a kind in order, so a last
// one of each kind tells.
func (s *server) install() {
	all := append(slices.Clone(policies), limitRange("last-range", "l", "{type: Pod, min: {cpu: 1}}"), quota("last-quota", "q", "hard: {pods: 0}"),
		priorityClass("last", "value: 1"), runtimeClass("last", "scheduling: {}"))
	for _, text := range all {
		if err := s.create(text); err != nil {
			s.Fatal(err)
		}
	}
	for _, q := range s.quotas("/api/v1") { // as the quota controller would
		q.Status = corev1.ResourceQuotaStatus{Hard: q.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range q.Spec.Hard {
			q.Status.Used[name] = *q.Status.Used.Name(name, "")
		}
		patch, err := json.Marshal(map[string]corev1.ResourceQuotaStatus{"status": q.Status})
		if err := errors.Join(err, s.Patch("/api/v1/namespaces/"+q.Namespace+"/resourcequotas/"+q.Name+"/status", string(patch))); err != nil {
			s.Fatal(err)
		}
	}
	s.Await("admission to see the policies", func() bool {
		takes := func(namespace, spec string) bool {
			return s.create(pod(namespace, "p", spec+idle), testcluster.DryRun) == nil
		}
		return !takes("last-range", "") && !takes("last-quota", "") && takes("plain", "priorityClassName: last, runtimeClassName: last, ")
	})
}

// create starts the text with a comment, or it would be taken for JSON.
func (s *server) create(text string, options ...testcluster.Option) error {
	return s.Create([]byte("#\n"+text), options...)
}

func (s *server) quotas(prefix string) []corev1.ResourceQuota {
	var list corev1.ResourceQuotaList
	s.Read(prefix+"/resourcequotas", &list)
	return list.Items
}

// compare reports whether the server took the pod.
func (s *server) compare(namespace, spec string) bool {
	s.pods++
	name, prefix := fmt.Sprint("p", s.pods), "/api/v1/namespaces/"+namespace
	text, before := pod(namespace, name, spec), s.quotas(prefix)
	got, w := admit(s.T, false, append(slices.Clone(dumped), text)...)
	err := s.create(text)
	if refusal, ok := errors.AsType[*testcluster.Refusal](err); err != nil && (!ok || refusal.Code != 403 && refusal.Code != 422) {
		s.Fatalf("%s: %v", text, err)
	}
	if (err != nil) != (got.Refusal != nil) {
		s.Errorf("%s\n\tserver: %v\n\tgot: %v", text, err, got.Refusal)
	}
	if err != nil || got.Refusal != nil {
		return err == nil
	}
	var stored corev1.Pod
	s.Read(prefix+"/pods/"+name, &stored)
	want := cluster.Footprint{
		Requests: cluster.ResourcesOf(podresource.PodRequests(&stored, podresource.PodResourcesOptions{})),
		Priority: *stored.Spec.Priority, NeverPreempts: *stored.Spec.PreemptionPolicy == corev1.PreemptNever,
	}
	for i, q := range s.quotas(prefix) {
		for resource, used := range q.Status.Used {
			unit := corev1.ResourceName(strings.TrimPrefix(string(resource), "limits."))
			if used.Sub(before[i].Status.Used[resource]); !used.IsZero() {
				want.Charges = append(want.Charges, cluster.Charge{Quota: &cluster.Quota{Name: q.Name, Resource: resource}, Amount: cluster.Amount(unit, used)})
			}
		}
	}
	if got, want := describe(got.Footprint)+"; "+describeTolerations(tolerations(got, w)), describe(want)+"; "+describeTolerations(stored.Spec.Tolerations); got != want {
		s.Errorf("%s\n\tserver: %s\n\tgot:    %s", text, want, got)
	}
	return true
}

func randomSpec(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rarely := func(choices ...string) string { return pick(pick(choices...), "", "", "") }
	resources := func() string {
		return "requests: {" + pick("", "", "cpu: 0,", "cpu: 100m,", "cpu: 300m,") + rarely("memory: 50,", "memory: 200,", "ephemeral-storage: 5,") +
			"}, limits: {" + pick("", "cpu: 200m,", "cpu: 400m,", "cpu: 600m,", "cpu: 2,") + rarely("memory: 200,", "memory: 900,") +
			rarely("hugepages-2Mi: 2Mi,", "hugepages-2Mi: 4Mi,", "example.com/gpu: 1,") + "}"
	}
	toleration := func() string {
		return "{key: " + pick("sandbox", "node.kubernetes.io/unreachable") + pick("", ", operator: Exists", ", operator: Equal, value: a") +
			pick("", ", effect: NoSchedule", ", effect: NoExecute", ", effect: NoExecute, tolerationSeconds: 9") + "}, "
	}
	return rarely("resources: {"+resources()+"}, ", "resources: {"+resources()+"}, ", "resources: {}, ") +
		rarely("priorityClassName: high, ", "priorityClassName: patient, ") + rarely("activeDeadlineSeconds: 9, ") +
		pick("", "runtimeClassName: vm, ", "runtimeClassName: sandbox, ") + "tolerations: [" + pick("", toleration()) + pick("", toleration()) + "], " +
		rarely(containerList("initContainers", pick("", sidecar), resources())+", ") + pick(containers(resources()), containers(resources(), resources()))
}
