package changes_test

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	host      = corev1.LabelHostname
	zone      = corev1.LabelTopologyZone
	appLabel  = "app"
	diskLabel = "disk"
	dedicated = "dedicated" // the key of a taint
)

type kind string

const (
	deployment  kind = "Deployment"
	replicaSet  kind = "ReplicaSet"
	statefulSet kind = "StatefulSet"
	daemonSet   kind = "DaemonSet"
)

func (k kind) path(namespace, name string) string {
	return "/apis/apps/v1/namespaces/" + namespace + "/" + strings.ToLower(string(k)) + "s/" + name
}

// workload is a manifest in brief. An edit replaces its slices and never writes to them, so a copy is a release.
type workload struct {
	kind            kind
	namespace, name string
	replicas        int32
	budget          *policyv1.PodDisruptionBudgetSpec

	strategy           string // its type; "" for the default
	surge, unavailable intstr.IntOrString
	partition          int32
	parallel           bool

	version    int
	cpu        int64 // in thousandths; 0 for no request
	limited    bool  // it has a limit, of twice the request
	port       int32
	priority   string
	tolerant   bool
	rules      []rule
	claim, own disk // of all its pods, and of each
}

// rule adds one constraint to a pod.
type rule func(*corev1.PodSpec)

// objects are what a release of the workload holds.
func (w workload) objects() (objects []runtime.Object) {
	meta := metav1.ObjectMeta{Namespace: w.namespace, Name: w.name}
	if w.claim != (disk{}) {
		objects = append(objects, &corev1.PersistentVolumeClaim{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}, ObjectMeta: meta, Spec: w.claim.spec()})
	}
	if w.budget != nil {
		objects = append(objects, &policyv1.PodDisruptionBudget{
			TypeMeta: metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"}, ObjectMeta: meta, Spec: *w.budget})
	}
	return append(objects, w.object(meta))
}

func (w workload) object(meta metav1.ObjectMeta) runtime.Object {
	head, rolling := metav1.TypeMeta{APIVersion: "apps/v1", Kind: string(w.kind)}, w.strategy == "RollingUpdate"
	switch w.kind {
	case statefulSet:
		spec := appsv1.StatefulSetSpec{Replicas: &w.replicas, Selector: podsOf(w.name), Template: w.template(), ServiceName: w.name}
		spec.UpdateStrategy.Type = appsv1.StatefulSetUpdateStrategyType(w.strategy)
		if rolling {
			spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &w.partition}
		}
		if w.parallel {
			spec.PodManagementPolicy = appsv1.ParallelPodManagement
		}
		if w.own != (disk{}) {
			spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: w.own.spec()}}
		}
		return &appsv1.StatefulSet{TypeMeta: head, ObjectMeta: meta, Spec: spec}
	case daemonSet:
		spec := appsv1.DaemonSetSpec{Selector: podsOf(w.name), Template: w.template()}
		spec.UpdateStrategy.Type = appsv1.DaemonSetUpdateStrategyType(w.strategy)
		if rolling {
			spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxSurge: &w.surge, MaxUnavailable: &w.unavailable}
		}
		return &appsv1.DaemonSet{TypeMeta: head, ObjectMeta: meta, Spec: spec}
	default:
		spec := appsv1.DeploymentSpec{Replicas: &w.replicas, Selector: podsOf(w.name), Template: w.template()}
		spec.Strategy.Type = appsv1.DeploymentStrategyType(w.strategy)
		if rolling {
			spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: &w.surge, MaxUnavailable: &w.unavailable}
		}
		return &appsv1.Deployment{TypeMeta: head, ObjectMeta: meta, Spec: spec}
	}
}

func podsOf(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: name}}
}

func cpu(thousandths int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(thousandths, resource.DecimalSI)}
}

func (w workload) template() corev1.PodTemplateSpec {
	container := corev1.Container{Name: "main", Image: fmt.Sprintf("%s:%d", w.name, w.version)}
	if w.cpu > 0 {
		container.Resources.Requests = cpu(w.cpu)
		if w.limited {
			container.Resources.Limits = cpu(2 * w.cpu)
		}
	}
	if w.port != 0 {
		container.Ports = []corev1.ContainerPort{{ContainerPort: w.port, HostPort: w.port}}
	}
	spec := corev1.PodSpec{PriorityClassName: w.priority}
	if w.tolerant {
		spec.Tolerations = []corev1.Toleration{{Key: dedicated, Operator: corev1.TolerationOpExists}}
	}
	if w.claim != (disk{}) {
		spec.Volumes = []corev1.Volume{{Name: "files", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: w.name}}}}
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "files", MountPath: "/files"})
	}
	if w.own != (disk{}) {
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "data", MountPath: "/data"})
	}
	spec.Containers = []corev1.Container{container}
	for _, add := range w.rules {
		add(&spec)
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: podsOf(w.name).MatchLabels}, Spec: spec}
}
