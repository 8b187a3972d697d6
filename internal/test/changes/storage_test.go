package changes_test

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type class struct {
	provisioner string
	tiedTo      string // the label of a node that its volumes must share
	immediate   bool
}

var classes = map[string]class{
	"zonal":       {provisioner: "pd.csi.storage.gke.io", tiedTo: zone},
	"zonal-eager": {provisioner: "pd.csi.storage.gke.io", tiedTo: zone, immediate: true},
	"local":       {provisioner: "rancher.io/local-path", tiedTo: host},
	"stock":       {provisioner: "kubernetes.io/no-provisioner", tiedTo: host},
	"network":     {provisioner: "nfs.csi.k8s.io", immediate: true},
}

// disk is what a claim asks for. The zero value is no claim.
type disk struct {
	class  string // "" for the default
	access corev1.PersistentVolumeAccessMode
	size   string
}

func (d dice) disk() disk {
	made := disk{pick(d, "", "zonal", "zonal", "zonal-eager", "local", "stock", "stock", "network"), corev1.ReadWriteOnce, pick(d, "1Gi", "1Gi", "5Gi")}
	switch {
	case made.class == "network":
		made.access = corev1.ReadWriteMany
	case d.chance(3):
		made.class = "missing"
	case made.class != "stock" && d.chance(25):
		made.access = corev1.ReadWriteOncePod
	}
	return made
}

func (d disk) spec() corev1.PersistentVolumeClaimSpec {
	spec := corev1.PersistentVolumeClaimSpec{AccessModes: []corev1.PersistentVolumeAccessMode{d.access},
		Resources: corev1.VolumeResourceRequirements{Requests: storage(d.size)}}
	if d.class != "" {
		spec.StorageClassName = &d.class
	}
	return spec
}

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

// storage makes the classes, and a stock of static volumes.
func (w *world) storage() (objects []runtime.Object) {
	byDefault := pick(w.dice, "zonal", "zonal", "zonal-eager", "local", "")
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		made := &storagev1.StorageClass{
			TypeMeta: metav1.TypeMeta{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}, ObjectMeta: metav1.ObjectMeta{Name: name},
			Provisioner: classes[name].provisioner, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer)}
		if classes[name].immediate {
			made.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
		}
		if name == byDefault {
			made.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
		}
		if classes[name].tiedTo == zone && w.chance(25) {
			made.AllowedTopologies = []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{
				{Key: zone, Values: w.zones[:1+w.IntN(len(w.zones))]}}}}
		}
		objects = append(objects, made)
	}
	for i := range 1 + w.IntN(6) {
		objects = append(objects, newVolume(fmt.Sprint("stock-", i), "stock", pick(w.dice, w.nodes...).Name, corev1.ReadWriteOnce, storage(pick(w.dice, "2Gi", "10Gi", "10Gi"))))
	}
	return objects
}

func newVolume(name, class, domain string, access corev1.PersistentVolumeAccessMode, size corev1.ResourceList) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolume"}, ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{StorageClassName: class, Capacity: size, AccessModes: []corev1.PersistentVolumeAccessMode{access}}}
	key := classes[class].tiedTo
	if key == host {
		volume.Spec.Local = &corev1.LocalVolumeSource{Path: "/disks/" + name}
	} else {
		volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: classes[class].provisioner, VolumeHandle: name}
	}
	if key != "" {
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: nodesWith(key, corev1.NodeSelectorOpIn, domain)}
	}
	return volume
}

func nodesWith(key string, operator corev1.NodeSelectorOperator, value string) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: operator, Values: []string{value}}}}}}
}
