package changes_test

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/sclc/sclc/internal/base/xslices"
)

const (
	selectedNode      = "volume.kubernetes.io/selected-node"
	wantedProvisioner = "volume.kubernetes.io/storage-provisioner"
)

// standIn does the work of the kubelets, the attacher and the provisioners, and reports whether there was any.
// It puts off some at random, so that pods start and end in many orders.
func (l *live) standIn(s *snapshot) (busy bool) {
	now := func() bool {
		busy = true
		return l.timing.chance(70)
	}
	for i := range s.pods.Items {
		p := &s.pods.Items[i]
		path := "/api/v1/namespaces/" + p.Namespace + "/pods/" + p.Name
		ready := corev1.ConditionTrue
		if p.Labels[appLabel] == l.sickly {
			ready = corev1.ConditionFalse
		}
		switch {
		case p.Spec.NodeName == "":
		case p.DeletionTimestamp != nil:
			if now() {
				l.Delete(path)
			}
		case (!running(p) && s.canAttach(p) || isReady(p) && ready == corev1.ConditionFalse) && now():
			if l.PatchStatus(path, p.ResourceVersion, fmt.Sprintf(`{"phase": "Running", "conditions": [{"type": "PodScheduled", "status": "True"}, {"type": "Ready", "status": %q}]}`, ready)) {
				p.Status.Phase = corev1.PodRunning // it holds its volumes against the pods after it
			}
		}
	}
	for _, claim := range s.claims.Items {
		made := slices.ContainsFunc(s.volumes.Items, func(v corev1.PersistentVolume) bool { return v.Name == volumeName(claim) })
		if claim.Annotations[wantedProvisioner] != "" && !made && now() {
			l.provision(claim)
		}
	}
	return busy
}

// canAttach is false while a pod on another node runs with one of this pod's ReadWriteOnce claims.
func (s *snapshot) canAttach(p *corev1.Pod) bool {
	for _, claim := range s.claims.Items {
		if claim.Spec.AccessModes[0] != corev1.ReadWriteMany && mounts(p, claim) && slices.ContainsFunc(s.pods.Items, func(other corev1.Pod) bool {
			return running(&other) && other.Spec.NodeName != p.Spec.NodeName && mounts(&other, claim)
		}) {
			return false
		}
	}
	return true
}

func mounts(p *corev1.Pod, claim corev1.PersistentVolumeClaim) bool {
	return p.Namespace == claim.Namespace && slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
	})
}

func volumeName(claim corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

// provision makes a disk by the node that the scheduler chose, or else by any that the class allows.
func (l *live) provision(claim corev1.PersistentVolumeClaim) {
	var class storagev1.StorageClass
	var nodes corev1.NodeList
	l.Read("/apis/storage.k8s.io/v1/storageclasses/"+*claim.Spec.StorageClassName, &class)
	l.Read("/api/v1/nodes", &nodes)
	node := pick(l.timing, xslices.Filter(nodes.Items, func(n corev1.Node) bool {
		if chosen := claim.Annotations[selectedNode]; chosen != "" {
			return n.Name == chosen
		}
		return class.AllowedTopologies == nil ||
			slices.Contains(class.AllowedTopologies[0].MatchLabelExpressions[0].Values, n.Labels[corev1.LabelTopologyZone])
	})...)
	volume := newVolume(volumeName(claim), class.Name, node.Labels[classes[class.Name].tiedTo], claim.Spec.AccessModes[0], claim.Spec.Resources.Requests)
	volume.Annotations = map[string]string{"pv.kubernetes.io/provisioned-by": class.Provisioner}
	volume.Spec.ClaimRef = &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	l.create(volume)
}
