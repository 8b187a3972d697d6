package changes_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/base/xslices"
)

// snapshot is the cluster as the API server shows it. It is read list by list, so only two that agree show a rest.
type snapshot struct {
	controllers []controller
	pods        corev1.PodList
	claims      corev1.PersistentVolumeClaimList
	volumes     corev1.PersistentVolumeList
	quotas      corev1.ResourceQuotaList
	budgets     policyv1.PodDisruptionBudgetList
}

// controller is an object that owns pods or ReplicaSets.
type controller struct {
	metav1.ObjectMeta
	kind     kind
	current  bool // its status speaks of its present spec and pods
	finished bool
}

func (c controller) path() string { return c.kind.path(c.Namespace, c.Name) }

func (l *live) look() *snapshot {
	s := &snapshot{}
	var (
		deployments  appsv1.DeploymentList
		replicaSets  appsv1.ReplicaSetList
		statefulSets appsv1.StatefulSetList
		daemonSets   appsv1.DaemonSetList
	)
	l.Read("/apis/apps/v1/deployments", &deployments)
	l.Read("/apis/apps/v1/replicasets", &replicaSets)
	l.Read("/apis/apps/v1/statefulsets", &statefulSets)
	l.Read("/apis/apps/v1/daemonsets", &daemonSets)
	l.Read("/api/v1/pods", &s.pods)
	l.Read("/api/v1/persistentvolumeclaims", &s.claims)
	l.Read("/api/v1/persistentvolumes", &s.volumes)
	l.Read("/api/v1/resourcequotas", &s.quotas)
	l.Read("/apis/policy/v1/poddisruptionbudgets", &s.budgets)
	s.controllers = slices.Concat(
		xslices.Map(deployments.Items, s.deployment), xslices.Map(replicaSets.Items, s.replicaSet),
		xslices.Map(statefulSets.Items, s.statefulSet), xslices.Map(daemonSets.Items, s.daemonSet))
	return s
}

func (s *snapshot) deployment(d appsv1.Deployment) controller {
	all, ready := s.count(func(p *corev1.Pod) bool { return p.Labels[appLabel] == d.Name })
	want, status := *d.Spec.Replicas, d.Status
	return controller{ObjectMeta: d.ObjectMeta, kind: deployment,
		current:  status.ObservedGeneration == d.Generation && status.Replicas == all && status.AvailableReplicas == ready,
		finished: all == want && ready == want && status.UpdatedReplicas == want}
}

func (s *snapshot) replicaSet(r appsv1.ReplicaSet) controller {
	all, ready := s.count(func(p *corev1.Pod) bool { return metav1.IsControlledBy(p, &r) })
	want, status := *r.Spec.Replicas, r.Status
	refused := slices.ContainsFunc(status.Conditions, func(c appsv1.ReplicaSetCondition) bool { return c.Type == appsv1.ReplicaSetReplicaFailure })
	return controller{ObjectMeta: r.ObjectMeta, kind: replicaSet,
		current: status.ObservedGeneration == r.Generation && status.Replicas == all && status.AvailableReplicas == ready &&
			(all == want || all < want && refused),
		finished: ready == want}
}

func (s *snapshot) statefulSet(set appsv1.StatefulSet) controller {
	own := func(p *corev1.Pod) bool { return metav1.IsControlledBy(p, &set) }
	all, ready := s.count(own)
	strategy, want, status := set.Spec.UpdateStrategy, *set.Spec.Replicas, set.Status
	outdated, _ := s.count(func(p *corev1.Pod) bool {
		ordinal, _ := strconv.Atoi(p.Labels[appsv1.PodIndexLabel])
		held := strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || strategy.RollingUpdate != nil && ordinal < int(*strategy.RollingUpdate.Partition)
		return own(p) && (ordinal >= int(want) || !held && p.Labels[appsv1.StatefulSetRevisionLabel] != status.UpdateRevision)
	})
	return controller{ObjectMeta: set.ObjectMeta, kind: statefulSet,
		current:  status.ObservedGeneration == set.Generation && status.Replicas == all && status.ReadyReplicas == ready,
		finished: ready == want && outdated == 0}
}

func (s *snapshot) daemonSet(d appsv1.DaemonSet) controller {
	own := xslices.Filter(s.pods.Items, func(p corev1.Pod) bool { return metav1.IsControlledBy(&p, &d) })
	// The status counts nodes, of which one may have an old pod and a new. A pod's affinity names its node.
	nodes := xslices.UniqueBy(own, func(p corev1.Pod) string {
		return p.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]
	})
	all, ready := s.count(func(p *corev1.Pod) bool { return metav1.IsControlledBy(p, &d) })
	want, status := d.Status.DesiredNumberScheduled, d.Status
	updated := status.UpdatedNumberScheduled == want || d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	return controller{ObjectMeta: d.ObjectMeta, kind: daemonSet,
		current:  status.ObservedGeneration == d.Generation && int(status.CurrentNumberScheduled+status.NumberMisscheduled) == len(nodes),
		finished: updated && status.NumberAvailable == want && ready == all}
}

func (s *snapshot) count(chosen func(*corev1.Pod) bool) (all, ready int32) {
	for i := range s.pods.Items {
		if p := &s.pods.Items[i]; chosen(p) {
			all++
			if isReady(p) {
				ready++
			}
		}
	}
	return all, ready
}

func running(p *corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning }

func isReady(p *corev1.Pod) bool {
	return slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue })
}

// whyPending is the scheduler's reason to give a pod no node, if it has given one.
func whyPending(p *corev1.Pod) string {
	for _, condition := range p.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return condition.Message
		}
	}
	return ""
}

func (s *snapshot) finished(workload string) bool {
	return slices.ContainsFunc(s.controllers, func(c controller) bool { return c.Name == workload && c.finished })
}

func (s *snapshot) allFinished() bool {
	return !slices.ContainsFunc(s.controllers, func(c controller) bool { return !c.finished })
}

// owed reports whether the scheduler or a controller has yet to react to something.
func (s *snapshot) owed() bool {
	orphan := func(object metav1.Object) bool {
		return metav1.GetControllerOf(object) != nil &&
			!slices.ContainsFunc(s.controllers, func(c controller) bool { return metav1.IsControlledBy(object, &c) })
	}
	return slices.ContainsFunc(s.controllers, func(c controller) bool { return !c.current || orphan(&c) }) ||
		slices.ContainsFunc(s.pods.Items, func(p corev1.Pod) bool {
			return orphan(&p) || p.Spec.NodeName == "" && (whyPending(&p) == "" || p.Status.NominatedNodeName != "")
		}) ||
		slices.ContainsFunc(s.claims.Items, func(c corev1.PersistentVolumeClaim) bool {
			class := c.Spec.StorageClassName
			return c.Status.Phase != corev1.ClaimBound && (c.Annotations[selectedNode] != "" || class != nil && classes[*class].immediate)
		}) ||
		slices.ContainsFunc(s.volumes.Items, func(v corev1.PersistentVolume) bool {
			return v.Status.Phase == corev1.VolumePending || v.Spec.ClaimRef != nil && v.Status.Phase == corev1.VolumeAvailable
		}) ||
		slices.ContainsFunc(s.budgets.Items, s.lags) ||
		slices.ContainsFunc(s.quotas.Items, s.miscounts)
}

func (s *snapshot) miscounts(quota corev1.ResourceQuota) bool {
	usage := s.usage(quota.Namespace)
	for name, hard := range quota.Spec.Hard {
		used, counted := quota.Status.Used[name]
		if !counted || !used.Equal(usage[name]) || !hard.Equal(quota.Status.Hard[name]) {
			return true
		}
	}
	return false
}

func (s *snapshot) usage(namespace string) corev1.ResourceList {
	sum := corev1.ResourceList{}
	for _, p := range s.pods.Items {
		if p.Namespace != namespace {
			continue
		}
		for name, amount := range charges(&p) {
			amount.Add(sum[name])
			sum[name] = amount
		}
	}
	return sum
}

func charges(p *corev1.Pod) corev1.ResourceList {
	resources := p.Spec.Containers[0].Resources
	return corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1"),
		corev1.ResourceRequestsCPU: *resources.Requests.Cpu(), corev1.ResourceLimitsCPU: *resources.Limits.Cpu()}
}

// overdraws reports whether a pod has been admitted since an earlier snapshot that its quota had no room for.
// None is missed, as a pod that has a node stays until the kubelet's stand-in has seen it.
func (s *snapshot) overdraws(earlier *snapshot) bool {
	for _, quota := range s.quotas.Items {
		for name, used := range s.usage(quota.Namespace) {
			if hard, limited := quota.Spec.Hard[name]; !limited || used.Cmp(hard) <= 0 {
				continue
			}
			for _, p := range s.pods.Items {
				known := slices.ContainsFunc(earlier.pods.Items, func(old corev1.Pod) bool { return old.UID == p.UID })
				if amount := charges(&p)[name]; !known && p.Namespace == quota.Namespace && !amount.IsZero() {
					return true
				}
			}
		}
	}
	return false
}

func (s *snapshot) boundClaims() int {
	return len(xslices.Filter(s.claims.Items, func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase == corev1.ClaimBound }))
}

// progress differs between two snapshots if anybody took a step between them.
func (s *snapshot) progress() string {
	var text strings.Builder
	for _, c := range s.controllers {
		fmt.Fprintln(&text, c.UID, c.Generation)
	}
	for _, p := range s.pods.Items {
		fmt.Fprintln(&text, p.UID, p.Spec.NodeName, p.Status.Phase, p.DeletionTimestamp != nil)
	}
	for _, c := range s.claims.Items {
		fmt.Fprintln(&text, c.UID, c.Status.Phase)
	}
	for _, q := range s.quotas.Items {
		fmt.Fprintln(&text, q.UID, q.ResourceVersion)
	}
	return text.String()
}

func (s *snapshot) String() string {
	var text strings.Builder
	for _, p := range s.pods.Items {
		state := "runs on " + p.Spec.NodeName
		if p.Spec.NodeName == "" {
			state = "has no node: " + whyPending(&p)
		} else if !running(&p) {
			state = "waits for its volume on " + p.Spec.NodeName
		}
		fmt.Fprintf(&text, "  %s (%s) %s\n", p.Name, p.Spec.Containers[0].Image, state)
	}
	return text.String()
}

// refusals names the controllers that have not finished, each with the last pod that it failed to create.
func (l *live) refusals(s *snapshot) (text string) {
	for _, c := range xslices.Filter(s.controllers, func(c controller) bool { return !c.finished }) {
		var events corev1.EventList
		l.Read("/api/v1/namespaces/"+c.Namespace+"/events?fieldSelector=reason=FailedCreate,involvedObject.uid="+string(c.UID), &events)
		text += fmt.Sprintf("  %s %s has not finished", c.kind, c.Name)
		if n := len(events.Items); n > 0 {
			text += "; it was once told: " + events.Items[n-1].Message
		}
		text += "\n"
	}
	return text
}
