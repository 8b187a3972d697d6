package changes_test

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/sclc/sclc/internal/test/testcluster"
)

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, among ...T) T { return among[d.IntN(len(among))] }

// world is a random cluster, as its owner thinks of it.
type world struct {
	dice
	namespaces []string // the first has most workloads, and the policies
	zones      []string
	nodes      []testcluster.Node
	workloads  []workload
	earlier    map[string]workload // the release before the present one, by name
	stuck      []string            // the workloads that have not finished
	serial     int
	quota      *corev1.ResourceQuota
	ranged     bool // there is a LimitRange
}

func newWorld(seed uint64) *world {
	w := &world{dice: dice{rand.New(rand.NewPCG(seed, 1))}, earlier: map[string]workload{},
		// Admission remembers the policies of a namespace for a while, so no name is used again.
		namespaces: []string{fmt.Sprint("shop-", seed), fmt.Sprint("tools-", seed)}}
	count := pick(w.dice, 2, 3, 3, 4, 4, 5)
	w.zones = []string{"zone-a", "zone-b", "zone-c"}[:min(count, pick(w.dice, 1, 2, 2, 3, 3))]
	for i := range count {
		node := testcluster.Node{Name: fmt.Sprint("node-", i+1), Room: cpu(pick[int64](w.dice, 1000, 2000, 2000, 3000, 4000)),
			Labels: map[string]string{zone: w.zones[i%len(w.zones)], corev1.LabelOSStable: "linux"}}
		node.Room[corev1.ResourcePods] = resource.MustParse(pick(w.dice, "3", "110", "110", "110", "110", "110"))
		if i == 0 || w.chance(50) {
			node.Labels[diskLabel] = "ssd"
		}
		if i > 0 && w.chance(15) {
			node.Taints = []corev1.Taint{{Key: dedicated, Effect: corev1.TaintEffectNoSchedule}}
		}
		w.nodes = append(w.nodes, node)
	}
	return w
}

// fixtures are the objects that belong to no namespace.
func (w *world) fixtures() []runtime.Object {
	priority := func(name string, value int32, policy corev1.PreemptionPolicy) runtime.Object {
		return &schedulingv1.PriorityClass{TypeMeta: metav1.TypeMeta{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"},
			ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value, PreemptionPolicy: &policy}
	}
	return append(w.storage(), priority("low", -10, corev1.PreemptLowerPriority),
		priority("high", 1000, corev1.PreemptLowerPriority), priority("patient", 2000, corev1.PreemptNever))
}

// start makes the workloads that run before any change.
func (w *world) start() (objects []runtime.Object) {
	for range 2 + w.IntN(3) {
		objects = append(objects, w.add().objects()...)
	}
	return objects
}

// giveUp drops most of the workloads that hang. The rest stay for a later change to mend, or to meet.
func (w *world) giveUp(finished func(name string) bool) (dropped []workload) {
	all := w.workloads
	w.workloads, w.stuck = nil, nil
	for _, each := range all {
		switch drop := w.chance(70); {
		case finished(each.name):
			w.workloads = append(w.workloads, each)
		case drop:
			dropped = append(dropped, each)
		default:
			w.workloads, w.stuck = append(w.workloads, each), append(w.stuck, each.name)
		}
	}
	return dropped
}

// closeNode now and then chooses a node to cordon or to taint.
func (w *world) closeNode() (node, taint string, ok bool) {
	return pick(w.dice, w.nodes...).Name, pick(w.dice, corev1.TaintNodeUnschedulable, dedicated), w.chance(10)
}

// newPolicies now and then makes a LimitRange, or a quota that leaves little room above what is used.
func (w *world) newPolicies(used corev1.ResourceList) (objects []runtime.Object) {
	meta := metav1.ObjectMeta{Namespace: w.namespaces[0], Name: "policy"}
	if !w.ranged && w.chance(12) {
		w.ranged = true
		limits := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer,
			DefaultRequest: cpu(pick[int64](w.dice, 100, 500)), Default: cpu(pick[int64](w.dice, 500, 1000, 1500))}
		if w.chance(40) {
			limits.Max = cpu(1500)
		}
		objects = append(objects, &corev1.LimitRange{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "LimitRange"},
			ObjectMeta: meta, Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{limits}}})
	}
	if w.quota == nil && w.chance(10) {
		name := pick(w.dice, corev1.ResourcePods, corev1.ResourceRequestsCPU)
		if w.ranged && w.chance(40) {
			name = corev1.ResourceLimitsCPU
		}
		w.quota = &corev1.ResourceQuota{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ResourceQuota"},
			ObjectMeta: meta, Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{name: used[name]}}}
		w.raiseQuota(pick[int64](w.dice, 0, 0, 1, 2, 4))
		objects = append(objects, w.quota)
	}
	return objects
}

// raiseQuota makes room for so many more pods of half a CPU.
func (w *world) raiseQuota(pods int64) {
	for name, hard := range w.quota.Spec.Hard {
		if name == corev1.ResourcePods {
			hard.Add(*resource.NewQuantity(pods, resource.DecimalSI))
		} else {
			hard.Add(cpu(500 * pods)[corev1.ResourceCPU])
		}
		w.quota.Spec.Hard[name] = hard
	}
}
