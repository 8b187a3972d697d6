package plan_test

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// bruteTopics says what a case may have.
type bruteTopics struct {
	updates, volumes, admission, priority, loss bool

	kind string // of the first workload, which then runs already and has several replicas
}

// bruteChange is a random cluster on which a release runs, and the release that is applied over it.
type bruteChange struct {
	bruteTopics
	dice *smallCase

	before, after bruteCluster
	running       bruteState // the end of a run of the earlier release
	start         bruteState // the same once the change is applied
	podsOnly      bool       // the dump lacks the controllers
	lose          bruteLoss
}

func newBruteChange(dice *smallCase, topics bruteTopics) *bruteChange {
	for {
		dice.plain = !dice.oneIn(3)
		if c := (&bruteChange{bruteTopics: topics, dice: dice}); c.runEarlierRelease() {
			if c.change(); c.loss {
				c.lose = newBruteLoss(c)
			}
			return c
		}
	}
}

// runEarlierRelease follows one run to its end. It is false for most of those that hang.
func (c *bruteChange) runEarlierRelease() bool {
	d, b := c.dice, &c.before
	b.admitted = map[brutePod]*corev1.Pod{}
	workloads := anyOf(d, 1, 1, 2)
	for i := range anyOf(d, 2, 3, 3, 5-workloads) {
		node := d.node(fmt.Sprint("n", i))
		if node.Labels[corev1.LabelHostname] = node.Name; node.Labels[corev1.LabelTopologyZone] == "" {
			node.Labels[corev1.LabelTopologyZone] = "c"
		}
		b.nodes = append(b.nodes, node)
	}
	if c.admission && d.oneIn(3) {
		b.limits = c.limitRange()
	}
	c.seatOthers()
	for w := range workloads {
		b.workloads = append(b.workloads, c.workload(fmt.Sprint("w", w), bruteReplicas-workloads))
		c.running = b.applied(c.running, w, false)
	}
	if c.volumes {
		c.addStorage()
	}
	for next := b.steps(c.running); len(next) > 0; next = b.steps(c.running) {
		c.running = anyOf(d, next...)
	}
	unattached := slices.ContainsFunc(c.running.pods, func(p brutePod) bool { return p.node != noNode && !p.started })
	return b.finished(c.running) || !unattached && !c.loss && d.oneIn(12)
}

func (c *bruteChange) seatOthers() {
	d, b := c.dice, &c.before
	for i := range anyOf(d, 0, 1, 2, 3) + 2*bruteBit(c.priority) {
		pod, node := c.template(fmt.Sprint("other", i)), d.IntN(len(b.nodes))
		if c.priority {
			pod.Spec.PriorityClassName = anyOf(d, "low", "low", "", "high")
		}
		b.others = append(b.others, pod)
		p := brutePod{owner: noOwner, slot: i, node: node, started: true}
		if !b.refuses(c.running, p) && b.passes(c.running, b.judge(c.running), p, node) {
			c.running = c.running.with(p)
		}
	}
}

// template is mostly a pod with one of the usual rules, since random terms seldom let any run finish.
func (c *bruteChange) template(name string) *corev1.Pod {
	d := c.dice
	pod := d.pod(name)
	pod.Namespace = "default"
	for i := range pod.Spec.Tolerations {
		pod.Spec.Tolerations[i].Key = "gpu"
	}
	if own := &pod.Spec.Containers[0]; own.Resources.Requests == nil && (c.priority || d.oneIn(3)) {
		own.Resources.Requests = bruteCPU(anyOf(d, "1", "2", "2", "3"))
	}
	if c.priority {
		pod.Spec.PriorityClassName = anyOf(d, "low", "", "", "high", "high", "patient")
	}
	if d.oneIn(3) {
		return pod
	}
	self := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	key := anyOf(d, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone)
	revision := anyOf(d, nil, nil, []string{"pod-template-hash"})
	pod.Spec.Affinity.PodAffinity, pod.Spec.Affinity.PodAntiAffinity, pod.Spec.TopologySpreadConstraints = &corev1.PodAffinity{}, &corev1.PodAntiAffinity{}, nil
	switch d.IntN(5) {
	case 0, 1:
		pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{
			{LabelSelector: self, TopologyKey: key, MatchLabelKeys: revision},
		}
	case 2:
		spread := d.spread(name, key)
		spread.LabelSelector, spread.MatchLabelKeys = self, revision
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{spread}
	}
	return pod
}

func bruteCPU(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
}

func (c *bruteChange) workload(name string, most int) bruteWorkload {
	d := c.dice
	w := bruteWorkload{name: name, kind: anyOf(d, "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet")}
	if w.kind == "DaemonSet" && (c.loss || c.volumes && name == "w0") {
		w.kind = "StatefulSet"
	}
	w.templates, w.replicas, w.parallel, w.absent = []*corev1.Pod{c.template(name)}, 1+d.IntN(most), d.oneIn(3), d.oneIn(4)
	if c.kind != "" && name == "w0" {
		w.kind, w.replicas, w.absent = c.kind, max(w.replicas, 2), false
	}
	if w.claims = c.volumes && w.kind != "DaemonSet" && (name == "w0" || d.oneIn(2)); w.claims && w.kind == "Deployment" {
		w.replicas = anyOf(d, 1, 1, 1, 2)
	}
	bounds := anyOf(d, [][2]string{{"25%", "25%"}, {"25%", "25%"}, {"1", "0"}, {"0", "1"}, {"1", "1"}, {"100%", "50%"}, {"0", "2"}}...)
	if w.kind == "DaemonSet" {
		bounds = anyOf(d, [][2]string{{"0", "1"}, {"0", "1"}, {"0", "50%"}, {"1", "0"}, {"100%", "0"}}...)
	}
	w.surge, w.unavailable, w.recreate = intstr.Parse(bounds[0]), intstr.Parse(bounds[1]), d.oneIn(6)
	return w
}

func (c *bruteChange) addStorage() {
	d, b := c.dice, &c.before
	s := &b.storage
	s.key = anyOf(d, corev1.LabelTopologyZone, corev1.LabelTopologyZone, corev1.LabelHostname)
	s.mode = anyOf(d, corev1.ReadWriteOnce, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	somewhere := func() bruteDomain { return bruteDomain{s.key, anyOf(d, b.nodes...).Labels[s.key]} }
	switch s.static = d.oneIn(3); {
	case s.static:
		for range 1 + d.IntN(4) {
			s.stock = append(s.stock, somewhere())
		}
	case s.key == corev1.LabelTopologyZone:
		s.immediate, s.zones = d.oneIn(4), anyOf(d, nil, nil, []string{"a"}, []string{"b", "c"})
	}
	for w, own := range b.workloads { // claims outlive their pods
		for claim := range 1 + 2*bruteBit(own.kind == "StatefulSet") {
			if own.claims && d.oneIn(4) {
				if c.running.disks[w][claim] = somewhere(); s.static {
					s.stock = append(s.stock, c.running.disks[w][claim])
				}
			}
		}
	}
}

func (c *bruteChange) limitRange() *corev1.LimitRangeItem {
	d := c.dice
	return &corev1.LimitRangeItem{
		Type: corev1.LimitTypeContainer, DefaultRequest: bruteCPU(anyOf(d, "1500m", "2500m", "2500m")), Default: anyOf(d, nil, nil, bruteCPU("2500m")),
	}
}

func (c *bruteChange) change() {
	d := c.dice
	c.before = c.before.edited(func(b *bruteCluster) {
		for _, pod := range b.others {
			if d.oneIn(5) {
				pod.DeletionTimestamp = new(metav1.NewTime(time.Unix(1<<31, 0)))
			}
		}
	})
	if d.oneIn(8) {
		c.before.nodes[d.IntN(len(c.before.nodes))].Spec.Unschedulable = true
	}
	if c.admission && c.before.limits == nil && d.oneIn(2) {
		c.before = c.before.edited(func(b *bruteCluster) { b.limits = c.limitRange() })
		for i := range c.running.pods {
			c.running.pods[i].early = true
		}
	}
	if c.admission && !d.oneIn(3) {
		name := anyOf(d, corev1.ResourcePods, corev1.ResourceRequestsCPU)
		hard := bruteUsage(c.before.podsOf(c.running))[name]
		hard.Add(resource.MustParse(anyOf(d, "0", "0", "1", "2", "4")))
		c.before.quota = corev1.ResourceList{name: hard}
	}
	c.start, c.podsOnly = c.running, d.oneIn(5)
	c.after = c.before.edited(func(a *bruteCluster) {
		a.preempts = c.priority
		for w := range a.workloads {
			c.changeWorkload(&a.workloads[w], bruteReplicas-len(a.workloads))
			c.start = a.applied(c.start, w, a.workloads[w].revision() > 0)
			c.podsOnly = c.podsOnly && c.before.done(c.running, w)
		}
	})
}

func (c *bruteChange) changeWorkload(w *bruteWorkload, most int) {
	d, had := c.dice, w.replicas
	if w.claims && w.kind == "Deployment" && !d.oneIn(4) {
		most = 1
	}
	updated := c.updates && !d.oneIn(4)
	if w.absent || d.oneIn(2+2*bruteBit(updated)) {
		w.replicas = 1 + d.IntN(most)
	}
	if w.absent || !updated {
		w.absent = false
		return
	}
	old := w.templates[0]
	pod := old.DeepCopy()
	switch d.IntN(6) {
	case 0, 1:
		// The DaemonSet controller treats a pod that no longer tolerates its node in ways that the brute force lacks.
		pod = c.template(w.name)
		pod.Spec.Tolerations = old.Spec.Tolerations
	case 2:
		pod.Spec.Containers[0].Resources.Requests = bruteCPU(anyOf(d, "1", "2", "3"))
	case 3: // the old pods' rules still hold against the new
		pod.Spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{}
		pod.Spec.NodeSelector = map[string]string{corev1.LabelTopologyZone: anyOf(d, c.before.nodes...).Labels[corev1.LabelTopologyZone]}
	}
	pod.Spec.Containers[0].Image = "app:2"
	w.templates = []*corev1.Pod{old, pod}
	if w.kind == "StatefulSet" && d.oneIn(2) {
		w.partition = 1 + d.IntN(had)
	}
}
