package plan_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func bruteKind(apiVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

// bruteStored returns the metadata of an object that the API server has.
func bruteStored(kind, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: "default", UID: types.UID(kind + "-" + name), ResourceVersion: "7"}
}

func bruteOwner(kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: name, UID: bruteStored(kind, name).UID, Controller: new(true)}}
}

// manifests returns the release that is applied.
func (c *bruteChange) manifests() (documents []json.RawMessage) {
	for _, w := range c.after.workloads {
		documents = append(documents, c.after.controller(w, metav1.ObjectMeta{Name: w.name}))
	}
	return documents
}

// dump returns the cluster as kubectl would print it.
func (c *bruteChange) dump() (documents []json.RawMessage) {
	b := c.before
	for _, node := range b.nodes {
		documents = append(documents, asJSON(node))
	}
	for _, w := range b.workloads {
		if w.absent || c.podsOnly {
			continue
		}
		if documents = append(documents, b.controller(w, bruteStored(w.kind, w.name))); w.kind == "Deployment" {
			documents = append(documents, bruteReplicaSet(w))
		}
	}
	for i, p := range c.running.pods {
		documents = append(documents, asJSON(b.storedPod(p, i)))
	}
	return slices.Concat(documents, c.policies(bruteUsage(b.podsOf(c.running))), b.storageObjects(c.running))
}

func bruteTemplate(w bruteWorkload) corev1.PodTemplateSpec {
	pod := w.templates[w.revision()].DeepCopy()
	if w.claims && w.kind == "Deployment" {
		pod.Spec.Volumes = bruteVolumes(w, 0)
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec}
}

func (c bruteCluster) controller(w bruteWorkload, meta metav1.ObjectMeta) json.RawMessage {
	kind, replicas := bruteKind("apps/v1", w.kind), new(int32(w.replicas))
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.name}}
	switch w.kind {
	case "DaemonSet":
		return asJSON(appsv1.DaemonSet{TypeMeta: kind, ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{
			Selector: selector, Template: bruteTemplate(w),
			UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxSurge: &w.surge, MaxUnavailable: &w.unavailable}},
		}})
	case "StatefulSet":
		set := appsv1.StatefulSet{TypeMeta: kind, ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
			Replicas: replicas, Selector: selector, Template: bruteTemplate(w), ServiceName: w.name,
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(w.partition))}},
		}}
		if w.parallel {
			set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
		}
		if w.claims {
			set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: c.claimSpec()}}
		}
		if meta.UID != "" {
			set.Status.CurrentRevision, set.Status.UpdateRevision = w.name+"-"+bruteHash(0), w.name+"-"+bruteHash(0)
		}
		return asJSON(set)
	}
	strategy := appsv1.DeploymentStrategy{Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: &w.surge, MaxUnavailable: &w.unavailable}}
	if w.recreate {
		strategy = appsv1.DeploymentStrategy{Type: "Recreate"}
	}
	return asJSON(appsv1.Deployment{TypeMeta: kind, ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: replicas, Selector: selector, Template: bruteTemplate(w), Strategy: strategy}})
}

func bruteReplicaSet(w bruteWorkload) json.RawMessage {
	hash, template := w.name+bruteHash(0), bruteTemplate(w)
	template.Labels["pod-template-hash"] = hash
	meta := bruteStored("ReplicaSet", w.name+"-"+hash)
	meta.Labels, meta.OwnerReferences = template.Labels, bruteOwner(w.kind, w.name)
	return asJSON(appsv1.ReplicaSet{TypeMeta: bruteKind("apps/v1", "ReplicaSet"), ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{
		Replicas: new(int32(w.replicas)), Template: template, Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.name, "pod-template-hash": hash}},
	}})
}

func (c bruteCluster) storedPod(p brutePod, serial int) *corev1.Pod {
	pod, node := c.pod(p).DeepCopy(), ""
	if p.node != noNode {
		node = c.nodes[p.node].Name
	}
	if p.owner == noOwner {
		return bruteRunning(pod, node)
	}
	own := c.workloads[p.owner]
	pod.OwnerReferences = bruteOwner(own.kind, own.name)
	if own.kind == "Deployment" {
		pod.OwnerReferences = bruteOwner("ReplicaSet", own.name+"-"+pod.Labels["pod-template-hash"])
	}
	if pod.GenerateName = pod.OwnerReferences[0].Name + "-"; own.kind == "StatefulSet" {
		pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, own.name
	} else {
		pod.Name = fmt.Sprint(pod.GenerateName, "xkqz", string(rune('a'+serial)))
	}
	if own.claims {
		pod.Spec.Volumes = bruteVolumes(own, p.slot)
	}
	return bruteRunning(pod, node)
}

// bruteRunning adds what the API server and the kubelet do to a pod. With no node it is pending.
func bruteRunning(pod *corev1.Pod, node string) *corev1.Pod {
	pod.UID, pod.ResourceVersion, pod.Spec.NodeName, pod.Status.Phase = bruteStored("Pod", pod.Name).UID, "7", node, corev1.PodPending
	if node != "" {
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	}
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: taint, Operator: "Exists", Effect: "NoExecute", TolerationSeconds: new(int64(300))})
	}
	for _, terms := range [][]corev1.PodAffinityTerm{
		pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
	} {
		for i, term := range terms {
			terms[i].LabelSelector = bruteMerged(bruteMerged(term.LabelSelector, pod, "In", term.MatchLabelKeys), pod, "NotIn", term.MismatchLabelKeys)
		}
	}
	for i, spread := range pod.Spec.TopologySpreadConstraints {
		pod.Spec.TopologySpreadConstraints[i].LabelSelector = bruteMerged(spread.LabelSelector, pod, "In", spread.MatchLabelKeys)
	}
	return pod
}

func (c *bruteChange) policies(used corev1.ResourceList) (documents []json.RawMessage) {
	if hard := c.before.quota; hard != nil {
		maps.DeleteFunc(used, func(name corev1.ResourceName, _ resource.Quantity) bool { _, limited := hard[name]; return !limited })
		documents = append(documents, asJSON(corev1.ResourceQuota{
			TypeMeta: bruteKind("v1", "ResourceQuota"), ObjectMeta: bruteStored("ResourceQuota", "team"),
			Spec: corev1.ResourceQuotaSpec{Hard: hard}, Status: corev1.ResourceQuotaStatus{Hard: hard, Used: used},
		}))
	}
	if limits := c.before.limits; limits != nil {
		documents = append(documents, asJSON(corev1.LimitRange{
			TypeMeta: bruteKind("v1", "LimitRange"), ObjectMeta: bruteStored("LimitRange", "defaults"), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{*limits}},
		}))
	}
	if !c.priority {
		return documents
	}
	for _, name := range slices.Sorted(maps.Keys(brutePriorities)) {
		documents = append(documents, asJSON(schedulingv1.PriorityClass{
			TypeMeta: bruteKind("scheduling.k8s.io/v1", "PriorityClass"), ObjectMeta: metav1.ObjectMeta{Name: name},
			Value: brutePriorities[name], PreemptionPolicy: brutePreemptionPolicy(name),
		}))
	}
	return documents
}

func bruteClaimName(w bruteWorkload, claim int) string {
	if w.kind == "StatefulSet" {
		return fmt.Sprint("data-", w.name, "-", claim)
	}
	return "data-" + w.name
}

func bruteVolumes(w bruteWorkload, claim int) []corev1.Volume {
	source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: bruteClaimName(w, claim)}
	return []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}}}
}

func (c bruteCluster) claimSpec() corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{c.storage.mode}, StorageClassName: new("disks"),
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}
}

func (c bruteCluster) storageClass() storagev1.StorageClass {
	class := storagev1.StorageClass{
		TypeMeta: bruteKind("storage.k8s.io/v1", "StorageClass"), ObjectMeta: metav1.ObjectMeta{Name: "disks"},
		Provisioner: "ebs.csi.aws.com", VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	switch {
	case c.storage.static:
		class.Provisioner = "kubernetes.io/no-provisioner"
	case c.storage.key == corev1.LabelHostname:
		class.Provisioner = "topolvm.io"
	case c.storage.immediate:
		class.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	}
	if c.storage.zones != nil {
		class.AllowedTopologies = []corev1.TopologySelectorTerm{
			{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: c.storage.zones}}},
		}
	}
	return class
}

func (c bruteCluster) volume(name string, disk bruteDomain) corev1.PersistentVolume {
	claim := c.claimSpec()
	return corev1.PersistentVolume{
		TypeMeta: bruteKind("v1", "PersistentVolume"), ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: claim.Resources.Requests, AccessModes: claim.AccessModes, StorageClassName: *claim.StorageClassName,
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disks.example.com", VolumeHandle: name}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{
				{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: disk.key, Operator: "In", Values: []string{disk.value}}}},
			}}},
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable},
	}
}

func (c bruteCluster) storageObjects(s bruteState) (documents []json.RawMessage) {
	if c.storage.key == "" {
		return nil
	}
	documents = append(documents, asJSON(c.storageClass()))
	for i, disk := range c.freeVolumes(s) {
		documents = append(documents, asJSON(c.volume(fmt.Sprint("free-", i), disk)))
	}
	for w, own := range c.workloads {
		for i, disk := range s.disks[w] {
			name := bruteClaimName(own, i)
			claim := corev1.PersistentVolumeClaim{TypeMeta: bruteKind("v1", "PersistentVolumeClaim"), ObjectMeta: bruteStored("PersistentVolumeClaim", name), Spec: c.claimSpec()}
			named := own.kind == "Deployment" && i == 0 || slices.ContainsFunc(s.of(w), func(p brutePod) bool { return p.slot == i })
			if disk != (bruteDomain{}) {
				volume := c.volume("disk-of-"+name, disk)
				volume.Spec.ClaimRef, volume.Status.Phase = &corev1.ObjectReference{Namespace: claim.Namespace, Name: name, UID: claim.UID}, corev1.VolumeBound
				claim.Spec.VolumeName, claim.Status.Phase, claim.Annotations = volume.Name, corev1.ClaimBound, map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
				documents = append(documents, asJSON(volume), asJSON(claim))
			} else if own.claims && named {
				claim.Status.Phase = corev1.ClaimPending
				documents = append(documents, asJSON(claim))
			}
		}
	}
	return documents
}
