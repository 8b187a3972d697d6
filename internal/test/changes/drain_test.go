package changes_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/test/testcluster"
)

var drainClusters = flag.Uint64("drains", 5, "how many clusters to drain, each with the next seed")

// What `plan --drain` passes must be drained by kubectl in any order, and what it refuses must hang as it says.
func TestPlanForetellsWhatDrainsDo(t *testing.T) {
	programs := findPrograms(t)
	c := startCluster(t)
	tally := map[result]int{}
	for seed := *firstSeed; seed < *firstSeed+*drainClusters; seed++ {
		l := &live{t: t, Cluster: c, programs: programs, timing: dice{rand.New(rand.NewPCG(seed, 0))}}
		w := newWorld(1<<32 + seed) // its namespaces are none of the other test's
		l.build(w)
		if l.drift(w); !l.restless {
			l.create(w.moreBudgets()...)
			l.sicken(w)
			tally[l.tryDrains(w, fmt.Sprint("seed-", seed, "-drain"))]++
		}
		l.clear(w)
	}
	report(t, tally, "drain")
}

// moreBudgets gives most workloads a budget, and some a second.
func (w *world) moreBudgets() (budgets []runtime.Object) {
	for _, each := range w.workloads {
		if each.budget != nil && !w.chance(8) || w.chance(10) || each.kind == daemonSet && !w.chance(30) {
			continue
		}
		spec := policyv1.PodDisruptionBudgetSpec{Selector: podsOf(each.name)}
		switch n := w.IntN(100); {
		case n < 55:
			spec.MaxUnavailable = new(intstr.Parse(pick(w.dice, "1", "1", "1", "1", "2", "25%", "50%")))
		case n < 85:
			spec.MinAvailable = new(intstr.FromInt32(max(each.replicas-pick[int32](w.dice, 1, 1, 1, 1, 1, 2, 0), 0)))
		case n < 98:
			spec.MinAvailable = new(intstr.FromString(pick(w.dice, "30%", "50%", "67%")))
		}
		if other := pick(w.dice, w.workloads...); w.chance(10) {
			spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: appLabel, Operator: metav1.LabelSelectorOpIn, Values: []string{each.name, other.name}}}}
		}
		if w.chance(30) {
			spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
		}
		budgets = append(budgets, &policyv1.PodDisruptionBudget{TypeMeta: metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
			ObjectMeta: metav1.ObjectMeta{Namespace: each.namespace, Name: each.name + "-more"}, Spec: spec})
	}
	return budgets
}

// sicken now and then has every pod of one workload cease to be ready, and each that replaces one.
func (l *live) sicken(w *world) {
	if len(w.workloads) > 0 && w.chance(15) {
		l.sickly = pick(w.dice, w.workloads...).name
	}
	l.settle()
}

var (
	drainError = regexp.MustCompile(`^(node-\d+) cannot be drained|^the nodes cannot all be drained`)
	refusedPod = regexp.MustCompile(`error when evicting pods/"([^"]+)"`)
)

func (l *live) tryDrains(w *world, name string) result {
	dump := l.dump()
	answer := l.ask(map[string][]byte{"dump.yaml": dump}, "--cluster", "dump.yaml", "--drain")
	got, order := result{passes, finishes}, xslices.Map(w.nodes, func(n testcluster.Node) string { return n.Name })
	if answer.Verdict != "fits" && answer.Verdict != "impossible" {
		got.claim = fails
	}
	for _, d := range answer.Diagnostics {
		switch named := drainError.FindStringSubmatch(d.Message); {
		case got.claim == refuses:
		case d.Code == "stuck-drain" && d.Severity == "error":
			if got.claim = refuses; named[1] != "" {
				order = named[1:]
			}
		case d.Code == "stuck-drain", d.Code == "search-budget", d.Code == "not-modelled" && strings.Contains(d.Message, "drain"):
			got.claim = warns
		}
	}
	if got.claim == passes {
		w.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	story := ""
	for _, node := range order {
		said, isDrained, unsound := l.drain(node)
		if story += said; unsound || l.restless {
			got.outcome = provesNothing
		} else if !isDrained {
			got.outcome = hangs
		}
		if got.outcome != finishes {
			break
		}
	}
	l.conclude(name, fmt.Sprintf("the drain of %s", order), got, fmt.Sprintf("%s\n%s\nAfterwards:\n%s", answer, story, l.last), map[string][]byte{"dump.yaml": dump})
	return got
}

// drain runs kubectl drain, and uncordons the node once the cluster has come to rest. kubectl waits five seconds before it
// asks again for an eviction that was refused, so it is started anew for as long as it gets any.
func (l *live) drain(node string) (said string, isDrained, unsound bool) {
	var before corev1.Node
	path := "/api/v1/nodes/" + node
	l.Read(path, &before)
	// The controller that taints a cordoned node would also find that no kubelet reports.
	closed := before.Spec.DeepCopy()
	if !closed.Unschedulable {
		closed.Unschedulable, closed.Taints = true, append(closed.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	setSpec := func(spec *corev1.NodeSpec) {
		must(l.t, l.Patch(path, fmt.Sprintf(`{"spec": {"unschedulable": %t, "taints": %s}}`, spec.Unschedulable, asJSON(l.t, spec.Taints))))
		l.Sync()
	}
	setSpec(closed)
	leaving := xslices.Filter(l.last.pods.Items, func(p corev1.Pod) bool {
		return p.Spec.NodeName == node && metav1.GetControllerOf(&p).Kind != string(daemonSet)
	})
	for left := len(leaving) + 1; !isDrained && len(leaving) < left; {
		left = len(leaving)
		var text string
		var doubtful bool
		text, isDrained, doubtful = l.runDrain(node, leaving)
		said, unsound = said+text, unsound || doubtful
		leaving = slices.DeleteFunc(leaving, func(p corev1.Pod) bool { return !l.last.holds(&p) })
		isDrained = isDrained || len(leaving) == 0
	}
	if isDrained {
		setSpec(&before.Spec)
		_, doubtful := l.settle()
		unsound = unsound || doubtful
	}
	return said, isDrained, unsound
}

// runDrain lets kubectl ask once for each eviction, and the cluster come to rest.
func (l *live) runDrain(node string, leaving []corev1.Pod) (said string, isDrained, unsound bool) {
	output, err := os.Create(filepath.Join(l.folder, "drain.txt"))
	must(l.t, err)
	defer func() { must(l.t, output.Close()) }()
	kubectl := exec.Command(l.kubectl, "drain", node, "--ignore-daemonsets", "--kubeconfig", l.Kubeconfig(), "--cache-dir", l.folder)
	kubectl.Stdout, kubectl.Stderr = output, output
	must(l.t, kubectl.Start())
	var exit error
	ended := make(chan struct{})
	go func() { exit = kubectl.Wait(); close(ended) }()
	var text []byte
	refusals := func(p corev1.Pod) int {
		return len(xslices.Filter(refusedPod.FindAllSubmatch(text, -1), func(m [][]byte) bool { return string(m[1]) == p.Name }))
	}
	l.Await("kubectl to ask for each eviction", func() bool {
		select {
		case <-ended:
			return true
		default:
		}
		text, _ = os.ReadFile(output.Name())
		now := l.look()
		l.standIn(now)
		// A pod under two budgets is told of only once all the others have gone, so a second round ends the wait too.
		return slices.ContainsFunc(leaving, func(p corev1.Pod) bool { return refusals(p) > 1 }) ||
			refusedPod.Match(text) && !slices.ContainsFunc(leaving, func(p corev1.Pod) bool { return now.holds(&p) && refusals(p) == 0 })
	})
	_ = kubectl.Process.Kill() // it may have ended
	<-ended
	text, err = os.ReadFile(output.Name())
	must(l.t, err)
	_, unsound = l.settle()
	return string(text), exit == nil, unsound
}

// holds reports whether that very pod is there, and is not being deleted.
func (s *snapshot) holds(pod *corev1.Pod) bool {
	return slices.ContainsFunc(s.pods.Items, func(p corev1.Pod) bool { return p.UID == pod.UID && p.DeletionTimestamp == nil })
}

// lags reports whether the disruption controller has yet to bring a budget's status up to date.
func (s *snapshot) lags(b policyv1.PodDisruptionBudget) bool {
	if slices.ContainsFunc(b.Status.Conditions, func(c metav1.Condition) bool { return c.Reason == policyv1.SyncFailedReason }) {
		return false
	}
	selector, _ := metav1.LabelSelectorAsSelector(b.Spec.Selector) // the API server has taken it
	_, healthy := s.count(func(p *corev1.Pod) bool {
		return p.Namespace == b.Namespace && selector.Matches(labels.Set(p.Labels)) && p.DeletionTimestamp == nil
	})
	return b.Status.ObservedGeneration != b.Generation || b.Status.CurrentHealthy != healthy || len(b.Status.DisruptedPods) > 0
}
