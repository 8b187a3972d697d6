package plan_test

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// bruteCluster is a cluster, and what its controllers have been asked for. Its runs are all the orders in which the
// controllers and the scheduler can take their steps, with all the choices that they have.
type bruteCluster struct {
	nodes     []corev1.Node
	others    []*corev1.Pod // of no given workload
	workloads []bruteWorkload
	storage   bruteStorage
	quota     corev1.ResourceList
	limits    *corev1.LimitRangeItem
	preempts  bool

	admitted map[brutePod]*corev1.Pod
}

const (
	bruteWorkloads = 2
	bruteReplicas  = 4

	noOwner = -1
	noNode  = -1
)

type brutePod struct {
	owner    int  // a workload, or noOwner
	revision int  // of its owner's template
	slot     int  // its ordinal, the node that a DaemonSet made it for, or its index among the others
	node     int  // or noNode
	started  bool // its volume is attached too
	early    bool // it is older than the LimitRange
}

type bruteState struct {
	pods  []brutePod
	sizes [bruteWorkloads]struct{ old, current int } // of a Deployment's ReplicaSets
	disks [bruteWorkloads][bruteReplicas]bruteDomain // by claim; zero until it is bound
}

func (p brutePod) key() [5]int {
	return [...]int{p.owner, p.revision, p.slot, p.node, 2*bruteBit(p.started) + bruteBit(p.early)}
}

func bruteBit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (s bruteState) key() string {
	var key []byte
	for _, p := range s.pods {
		for _, n := range p.key() {
			key = append(key, byte(n))
		}
	}
	for w, size := range s.sizes {
		key = append(key, byte(size.old), byte(size.current))
		for _, disk := range s.disks[w] {
			key = append(append(key, disk.value...), 0)
		}
	}
	return string(key)
}

func (s bruteState) with(p brutePod) bruteState {
	i, _ := slices.BinarySearchFunc(s.pods, p, func(a, b brutePod) int {
		one, other := a.key(), b.key()
		return slices.Compare(one[:], other[:])
	})
	s.pods = slices.Insert(slices.Clip(s.pods), i, p)
	return s
}

func (s bruteState) without(pods ...brutePod) bruteState {
	s.pods = slices.Clone(s.pods)
	for _, p := range pods {
		i := slices.Index(s.pods, p)
		s.pods = slices.Delete(s.pods, i, i+1)
	}
	return s
}

func bruteFilter(pods []brutePod, keep func(brutePod) bool) []brutePod {
	return slices.DeleteFunc(slices.Clone(pods), func(p brutePod) bool { return !keep(p) })
}

func (s bruteState) of(w int) []brutePod {
	return bruteFilter(s.pods, func(p brutePod) bool { return p.owner == w })
}

// later returns the state once the terminating pods have gone. No run waits for that, as nothing bounds the wait.
func (c bruteCluster) later(s bruteState) bruteState {
	return s.without(bruteFilter(s.pods, func(p brutePod) bool { return c.pod(p).DeletionTimestamp != nil })...)
}

// edited returns a copy of the cluster with a change.
func (c bruteCluster) edited(edit func(*bruteCluster)) bruteCluster {
	c.nodes, c.workloads, c.admitted = slices.Clone(c.nodes), slices.Clone(c.workloads), map[brutePod]*corev1.Pod{}
	edit(&c)
	return c
}

// steps returns each state that can come next.
func (c bruteCluster) steps(s bruteState) []bruteState {
	next := slices.Concat(c.schedulerSteps(s), c.provisionerSteps(s))
	for w := range c.workloads {
		next = append(next, c.controllerSteps(s, w)...)
	}
	for i := range next {
		next[i] = c.startPods(next[i])
	}
	return next
}

// reaches reports whether some run comes to a state that meets a goal. A run ends once every workload is done.
func (c bruteCluster) reaches(start bruteState, goal func(s bruteState, last bool) bool) bool {
	seen := map[string]bool{}
	var visit func(bruteState) bool
	visit = func(s bruteState) bool {
		key := s.key()
		if seen[key] {
			return false
		}
		seen[key] = true
		var next []bruteState
		if !c.finished(s) {
			next = c.steps(s)
		}
		return goal(s, len(next) == 0) || slices.ContainsFunc(next, visit)
	}
	return visit(c.startPods(start))
}

func (c bruteCluster) finished(s bruteState) bool {
	for w := range c.workloads {
		if !c.done(s, w) {
			return false
		}
	}
	return true
}

func (c bruteCluster) finishesWith(start bruteState, holds func(bruteState) bool) bool {
	return c.reaches(start, func(s bruteState, last bool) bool { return last && c.finished(s) && holds(s) })
}

func (c bruteCluster) canFinish(start bruteState) bool {
	return c.finishesWith(start, func(bruteState) bool { return true })
}

func (c bruteCluster) canHang(start bruteState) bool {
	return c.reaches(start, func(s bruteState, last bool) bool { return last && !c.finished(s) })
}

// nodesOf returns the node of each pod of a workload, sorted.
func (c bruteCluster) nodesOf(s bruteState, w int) (nodes []string) {
	for _, p := range s.of(w) {
		nodes = append(nodes, c.nodes[p.node].Name)
	}
	slices.Sort(nodes)
	return nodes
}
