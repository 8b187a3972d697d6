package storage

import (
	"cmp"
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Object is a PersistentVolume, a PersistentVolumeClaim or a StorageClass.
type Object struct {
	Listed bool // it comes with all of its kind that the cluster has; the caller says so

	// One of these is set.
	volume *volume
	claim  *claim
	class  *class
}

type claimName struct{ namespace, name string }

// traits are what a claim asks for, and what a volume has.
type traits struct {
	class      string
	size       int64
	modes      modes
	block      bool
	attributes string // its VolumeAttributesClass
}

type volume struct {
	traits
	name     string
	labels   selector.Labels
	topology topology
	attaches bool // to a node, which is the only step that enforces ReadWriteOnce
	deleting bool

	owner    claimName // from claimRef
	ownerUID string
	released bool // that claim is gone
}

type claim struct {
	claimName
	traits
	hasClass bool // it names one, if only ""
	selector selector.Set
	binding
}

// binding is what a claim keeps when a manifest is applied over it.
type binding struct {
	uid, volume, selectedNode string
	bound, lost, deleting     bool
}

type class struct {
	name      string
	created   int64 // the greatest for one that is yet to be
	isDefault bool
	immediate bool
	extent    extent
	allowed   topology
}

// Read is false for an object of any other kind. The result holds no node of the tree.
func Read(d *tree.Decoder, o *manifest.Object, defaultNamespace string) (Object, bool) {
	switch {
	case o.Kind == "PersistentVolume" && o.APIVersion == "v1":
		return Object{volume: readVolume(d, o)}, true
	case o.Kind == "PersistentVolumeClaim" && o.APIVersion == "v1":
		c := readClaim(d, o.Node)
		c.claimName = claimName{cmp.Or(o.Namespace, defaultNamespace), o.Name}
		c.readState(o.Node)
		return Object{claim: &c}, true
	case o.Is(storagev1.GroupName, "StorageClass"):
		return Object{class: readClass(d, o)}, true
	}
	return Object{}, false
}

func annotation(object tree.Node, key string) tree.Node {
	return object.Get("metadata", "annotations", key)
}

func isDeleting(object tree.Node) bool {
	return object.Get("metadata", "deletionTimestamp").Str() != ""
}

// readTraits also reports whether the object names a class.
func readTraits(d *tree.Decoder, object, spec, sizes tree.Node) (traits, bool) {
	class := annotation(object, corev1.BetaStorageClassAnnotation)
	if class.Kind() == tree.Null {
		class = d.Child(spec, "storageClassName", tree.String)
	}
	t := traits{
		class: class.Str(), modes: readModes(d, spec), block: spec.Get("volumeMode").Str() == string(corev1.PersistentVolumeBlock),
		attributes: d.Child(spec, "volumeAttributesClassName", tree.String).Str(),
	}
	// Shared file systems claim to hold exbibytes.
	for name, quantity := range cluster.Quantities(d, sizes, "the size", math.MaxFloat64) {
		if name == corev1.ResourceStorage {
			t.size = cluster.Amount(name, quantity)
		}
	}
	return t, class.Kind() != tree.Null
}

func readVolume(d *tree.Decoder, o *manifest.Object) *volume {
	spec := d.Child(o.Node, "spec", tree.Map)
	ref, phase := d.Child(spec, "claimRef", tree.Map), corev1.PersistentVolumePhase(o.Node.Get("status", "phase").Str())
	v := &volume{
		name: o.Name, deleting: isDeleting(o.Node), attaches: attaches(spec),
		owner: claimName{ref.Get("namespace").Str(), ref.Get("name").Str()}, ownerUID: ref.Get("uid").Str(),
	}
	v.released = v.ownerUID != "" && (phase == corev1.VolumeReleased || phase == corev1.VolumeFailed)
	v.traits, _ = readTraits(d, o.Node, spec, spec.Get("capacity"))
	for key, value := range o.Node.Get("metadata", "labels").Entries() {
		v.labels = append(v.labels, selector.Label{Key: key.Text(), Value: value.Str()})
	}
	v.labels.Sort()

	var affinity corev1.NodeSelector
	required := d.Child(d.Child(spec, "nodeAffinity", tree.Map), "required", tree.Map)
	if required.Kind() == tree.Map && tree.Decode(d, required, "required", &affinity) {
		checkAffinity(d, required, &affinity)
	}
	v.topology = newTopology(affinity.NodeSelectorTerms, v.labels)
	return v
}

func checkAffinity(d *tree.Decoder, n tree.Node, affinity *corev1.NodeSelector) {
	const help = "write terms such as: matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]"
	if len(affinity.NodeSelectorTerms) == 0 {
		d.Faults.Add(code.Refused.Error(n.Span(), "the node affinity of a volume needs nodeSelectorTerms").WithHelp(help))
	} else if _, err := nodeaffinity.NewNodeSelector(affinity); err != nil {
		d.Faults.Add(code.Refused.Error(n.Span(), "the node affinity of this volume is not valid: %v", err).WithHelp(help))
	}
}

// readClaim reads what a claim and a claim template both have.
func readClaim(d *tree.Decoder, object tree.Node) claim {
	spec := d.Child(object, "spec", tree.Map)
	c := claim{selector: selector.All(), binding: binding{volume: d.Child(spec, "volumeName", tree.String).Str()}}
	c.traits, c.hasClass = readTraits(d, object, spec, d.Child(spec, "resources", tree.Map).Get("requests"))
	var written metav1.LabelSelector
	if n := spec.Get("selector"); n.Kind() != tree.Null && tree.Decode(d, n, "selector", &written) {
		var ok bool
		if c.selector, ok = selector.FromLabelSelector(&written); !ok {
			d.Faults.Add(code.Refused.Error(n.Span(), "the selector of this claim is not valid").
				WithHelp("use In or NotIn with values, or Exists or DoesNotExist without"))
		}
	}
	return c
}

func (c *claim) readState(object tree.Node) {
	phase := corev1.PersistentVolumeClaimPhase(object.Get("status", "phase").Str())
	c.uid, c.deleting, c.lost = object.Get("metadata", "uid").Str(), isDeleting(object), phase == corev1.ClaimLost
	c.bound = c.volume != "" && (phase == corev1.ClaimBound || annotation(object, "pv.kubernetes.io/bind-completed").Exists())
	c.selectedNode = annotation(object, "volume.kubernetes.io/selected-node").Str()
}

func readClass(d *tree.Decoder, o *manifest.Object) *class {
	c := &class{
		name: o.Name, created: math.MaxInt64,
		extent: extentOf(d.Child(o.Node, "provisioner", tree.String).Str(), o.Node.Get("parameters")),
		isDefault: annotation(o.Node, "storageclass.kubernetes.io/is-default-class").Str() == "true" ||
			annotation(o.Node, "storageclass.beta.kubernetes.io/is-default-class").Str() == "true",
	}
	if created, err := time.Parse(time.RFC3339, o.Node.Get("metadata", "creationTimestamp").Str()); err == nil {
		c.created = created.Unix()
	}
	switch mode := o.Node.Get("volumeBindingMode"); {
	case mode.Kind() == tree.Null, mode.Str() == string(storagev1.VolumeBindingImmediate):
		c.immediate = true
	case mode.Str() != string(storagev1.VolumeBindingWaitForFirstConsumer):
		d.Faults.Add(code.Refused.Error(mode.Span(), "volumeBindingMode cannot be %s", spell.Quote(mode.Str())).
			WithHelp("write Immediate or WaitForFirstConsumer"))
	}

	var allowed []corev1.TopologySelectorTerm
	tree.Decode(d, o.Node.Get("allowedTopologies"), "allowedTopologies", &allowed)
	terms := make([]corev1.NodeSelectorTerm, len(allowed))
	for i, term := range allowed {
		for _, e := range term.MatchLabelExpressions {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, in(e.Key, e.Values...))
		}
	}
	c.allowed = newTopology(terms, nil)
	return c
}
