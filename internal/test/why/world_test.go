package why_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/test/testcluster"
)

const (
	host = corev1.LabelHostname
	zone = corev1.LabelTopologyZone

	podsPerCluster = 6
)

// world is a random cluster. Its running pods are put on their nodes whatever the rules say, as after a change of labels.
type world struct {
	*rand.Rand
	seed    uint64
	nodes   []testcluster.Node
	storage string   // as YAML
	claims  []string // that a pod may name
	running []*corev1.Pod
	pending []*corev1.Pod
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

var taints = []corev1.Taint{
	{Key: "dedicated", Value: "gpu", Effect: corev1.TaintEffectNoSchedule},
	{Key: "spot", Effect: corev1.TaintEffectNoExecute},
	{Key: "slow", Effect: corev1.TaintEffectPreferNoSchedule},
	{Key: corev1.TaintNodeDiskPressure, Effect: corev1.TaintEffectNoSchedule},
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed}
	for i := range 2 + w.IntN(4) {
		w.nodes = append(w.nodes, w.node(fmt.Sprint("n", i)))
	}
	for i := range 3 {
		w.addClaim(i)
	}
	for i := range len(w.nodes) + w.IntN(2*len(w.nodes)) {
		w.running = append(w.running, w.runningPod(fmt.Sprint("runs-", i)))
	}
	for i := range podsPerCluster {
		w.pending = append(w.pending, w.pendingPod(fmt.Sprint("waits-", i)))
	}
	return w
}

func (w *world) node(name string) testcluster.Node {
	n := testcluster.Node{Name: name, Labels: map[string]string{}, Cordoned: w.chance(15), Room: corev1.ResourceList{
		"cpu": resource.MustParse(pick(w, "1", "2", "2", "4")), "memory": resource.MustParse(pick(w, "2G", "4Gi")), "pods": resource.MustParse(pick(w, "3", "20", "20", "20")),
	}}
	if w.chance(90) {
		n.Labels[zone] = pick(w, "a", "b", "c")
	}
	if w.chance(50) {
		n.Labels["disk"] = pick(w, "ssd", "hdd")
	}
	for _, taint := range taints {
		if w.chance(12) {
			n.Taints = append(n.Taints, taint)
		}
	}
	return n
}

// addClaim makes a claim that is bound to a zonal or a local volume, or one that waits for a volume in vain.
func (w *world) addClaim(i int) {
	name, access := fmt.Sprintf("claim%dof%d", i, w.seed), pick(w, "ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")
	w.claims = append(w.claims, name)
	const claim = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, annotations: {%s}}, spec: {accessModes: [%s], resources: {requests: {storage: 1Gi}}, %s}}\n"
	if w.chance(12) {
		w.storage += fmt.Sprintf(claim, name, "", access, "storageClassName: eager")
		return
	}
	key, value := zone, pick(w, "a", "b")
	if w.chance(30) {
		key, value = host, pick(w, w.nodes...).Name
	}
	w.storage += fmt.Sprintf(claim, name, "pv.kubernetes.io/bind-completed: 'yes'", access, "volumeName: "+name) + fmt.Sprintf(`---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {accessModes: [%s], capacity: {storage: 1Gi}, claimRef: {namespace: default, name: %[1]s},
 csi: {driver: disk.example.com, volumeHandle: %[1]s}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %[3]s, operator: In, values: [%s]}]}]}}}}
`, name, access, key, value)
}

func (w *world) pod(name string, cpus ...string) *corev1.Pod {
	p := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: pick(w, "default", "default", "default", "other"), Labels: map[string]string{"app": w.app()}},
		Spec: corev1.PodSpec{Affinity: &corev1.Affinity{}, Containers: []corev1.Container{{Name: "main", Image: "none", Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{"cpu": resource.MustParse(pick(w, cpus...)), "memory": resource.MustParse(pick(w, "0", "256Mi", "500M", "1500Mi"))},
		}}}},
	}
	if w.chance(25) {
		p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: pick[int32](w, 80, 80, 81), Protocol: pick[corev1.Protocol](w, "TCP", "TCP", "TCP", "UDP")}}
	}
	if w.chance(25) {
		p.Spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: w.terms()}
	}
	if w.chance(20) && p.Namespace == "default" {
		mount(p, pick(w, w.claims...))
	}
	for _, taint := range taints[:2] {
		if w.chance(25) {
			p.Spec.Tolerations = append(p.Spec.Tolerations, corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists})
		}
	}
	return p
}

func mount(p *corev1.Pod, claim string) {
	p.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}}}
}

func (w *world) app() string { return pick(w, "web", "web", "db", "cache") }

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

// keys returns topology keys that differ, so that a key tells which term a fix is about.
func (w *world) keys() []string {
	return pick(w, []string{host}, []string{host}, []string{zone}, []string{zone}, []string{host, zone})
}

func (w *world) terms() (terms []corev1.PodAffinityTerm) {
	for _, key := range w.keys() {
		term := corev1.PodAffinityTerm{TopologyKey: key, LabelSelector: selecting(w.app())}
		if w.chance(25) {
			term.NamespaceSelector = pick(w, &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"team": "blue"}})
		}
		terms = append(terms, term)
	}
	return terms
}

func ownByDaemonSet(p *corev1.Pod) {
	p.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "ds-" + p.Name, UID: "1", Controller: new(true)}}
}

func (w *world) runningPod(name string) *corev1.Pod {
	p := w.pod(name, "100m", "250m", "500m", "900m")
	p.Spec.NodeName = pick(w, w.nodes...).Name
	// A kubelet admits no second pod on a port. The scheduler counts on that, and frees the port when either has gone.
	if main := &p.Spec.Containers[0]; slices.ContainsFunc(w.running, func(other *corev1.Pod) bool {
		return other.Spec.NodeName == p.Spec.NodeName && slices.Equal(other.Spec.Containers[0].Ports, main.Ports)
	}) {
		main.Ports = nil
	}
	switch w.IntN(12) {
	case 0:
		p.Finalizers = []string{"sclc.test/terminating"}
	case 1:
		p.Status.Phase = corev1.PodSucceeded
	case 2:
		ownByDaemonSet(p)
	}
	return p
}

func (w *world) pendingPod(name string) *corev1.Pod {
	p := w.pod(name, "0", "100m", "500m", "1", "1500m", "3")
	require := func(terms ...corev1.NodeSelectorTerm) {
		p.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	}
	term := func(key string, values ...string) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: key, Operator: pick(w, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn), Values: []string{pick(w, values...)}},
		}}
	}
	switch w.IntN(10) {
	case 0, 1:
		p.Spec.NodeSelector = map[string]string{"disk": pick(w, "ssd", "nvme")}
	case 2:
		require(term(zone, "a", "b"))
	case 3:
		require(term(zone, "c", "d"), term("disk", "ssd", "hdd"))
	case 4:
		ownByDaemonSet(p)
		require(corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{pick(w, w.nodes...).Name}}}})
	}
	if w.chance(25) {
		p.Spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: w.terms()}
	}
	if w.chance(45) {
		for _, key := range w.keys() {
			p.Spec.TopologySpreadConstraints = append(p.Spec.TopologySpreadConstraints, w.spread(key, pick(w, p.Labels["app"], p.Labels["app"], "web")))
		}
	}
	if w.chance(2) && p.Namespace == "default" {
		mount(p, pick(w, "missing", "data-db-0"))
	}
	return p
}

func (w *world) spread(key, app string) corev1.TopologySpreadConstraint {
	s := corev1.TopologySpreadConstraint{TopologyKey: key, MaxSkew: 1, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: selecting(app)}
	switch w.IntN(6) {
	case 0:
		s.MinDomains = new(int32(4))
	case 1:
		s.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	case 2:
		s.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	}
	return s
}
