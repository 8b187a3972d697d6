package storage

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// binder finds the volumes of one workload.
type binder struct {
	*Catalog
	workload *ir.Workload
	notes    diag.List

	at     diag.Span // where the workload asks for the claim in hand
	wanted int       // how many such claims it has
}

const (
	dumpHelp = "pass --cluster the output of: kubectl get pv,pvc,sc -A -o yaml"
	moveHelp = "keep a node that the pod can use where its volume lies, or move its data to a new claim"
)

func (b *binder) note(message, help string) {
	b.notes.Add(code.NotModelled.Note(b.at, "%s", message).WithHelp("%s", help))
}

func (b *binder) refuse(where, help string) cluster.Volume {
	return cluster.Volume{Reach: b.atlas.refusal(where, help)}
}

// ofStatefulSet matches a name that a claim template may give, though no object has it yet.
var ofStatefulSet = regexp.MustCompile(`.-.+-\d+$`)

// named binds a claim that a pod names.
func (b *binder) named(name claimName) (v cluster.Volume) {
	switch c := b.claims[name]; {
	case c != nil:
		v = b.bind(c, "the claim "+name.name)
	case b.listsClaims && b.workload.NodeName == "" && (b.isFinal || !ofStatefulSet.MatchString(name.name)):
		v = b.refuse("does not exist: the namespace "+name.namespace+" has no such claim", "create the claim or, if the cluster has it, "+dumpHelp)
	default:
		b.note(fmt.Sprintf("the claim %s is not among the inputs, so %s is planned as if that existed and any node could use it", name.name, b.workload),
			"give its manifest too, or "+dumpHelp)
	}
	v.Claim, v.At = name.name, b.at
	return v
}

// bind works out the volume of a claim, which notes call subject.
func (b *binder) bind(written *claim, subject string) cluster.Volume {
	c := *written
	if !c.hasClass && b.defaultClass != nil {
		c.class, c.hasClass = b.defaultClass.name, true
	}
	switch {
	case c.deleting:
		v := b.refuse("can serve no new pod: the claim is being deleted", "let the claim go, and create it anew")
		v.Access = c.modes.access()
		return v
	case c.lost:
		return b.refuse("is lost: the PersistentVolume "+c.volume+" is gone, or serves another claim", "restore that volume, or delete the claim and create it anew")
	case c.volume != "":
		return b.bindByName(&c, subject)
	}
	if v := b.reservedFor(&c); v != nil {
		return b.bound(&c, v)
	}
	if class := b.classes[c.class]; class != nil && class.extent != noDisks {
		return b.provision(&c, class, subject)
	}
	return b.bindStatic(&c, subject)
}

func (b *binder) bound(c *claim, v *volume) cluster.Volume {
	return cluster.Volume{Access: v.access(c.modes), Reach: b.atlas.reach(v.topology, "lies", moveHelp)}
}

// isFor reports whether the volume's claimRef is to the claim. One without a uid may be the manifest of a claim that runs.
func (v *volume) isFor(c *claim) bool {
	return v.owner == c.claimName && !v.released && (v.ownerUID == "" || c.uid == "" || v.ownerUID == c.uid)
}

// reservedFor returns the volume that waits for a claim. Its class and its labels do not count.
func (b *binder) reservedFor(c *claim) *volume {
	for _, v := range b.reserved[c.claimName] {
		if v.isFor(c) && v.lacks(c.traits) == "" {
			return v
		}
	}
	return nil
}

// lacks says, after the volume's name, why it does not have what a claim asks for, the class aside. It is "" if it does.
func (v *volume) lacks(asked traits) string {
	switch {
	case v.deleting:
		return "is being deleted"
	case v.size < asked.size:
		return "holds only " + formatSize(v.size)
	case asked.modes&^v.modes != 0:
		return "does not offer " + (asked.modes &^ v.modes).String()
	case v.block != asked.block:
		return "has another volumeMode"
	case v.attributes != asked.attributes:
		return "has another volumeAttributesClassName"
	}
	return ""
}

func formatSize(size int64) string {
	if size%1000 == 0 && size%(1<<20) != 0 {
		return resource.NewQuantity(size, resource.DecimalSI).String()
	}
	return resource.NewQuantity(size, resource.BinarySI).String()
}

func (b *binder) bindByName(c *claim, subject string) cluster.Volume {
	v := b.volumes[c.volume]
	refuse := func(cause, help string) cluster.Volume {
		return b.refuse(fmt.Sprintf("cannot be bound: the PersistentVolume %s %s", c.volume, cause), help)
	}
	switch {
	case v == nil && !b.listsVolumes:
		return b.assume(c, subject, "names the PersistentVolume "+c.volume+", which is not among the inputs")
	case v == nil && c.bound:
		b.notes.Add(code.InvalidCluster.Error(b.at, "%s is bound to the PersistentVolume %s, which is not among the volumes given", subject, c.volume).
			WithHelp("the dump may be cut short, or taken at two times; %s", dumpHelp))
		return b.guess(c)
	case v == nil:
		return refuse("does not exist", "create it, or remove volumeName from the claim")
	case v.isFor(c), c.bound && v.owner.name == "":
	case v.released:
		return refuse("was released by an earlier claim", "remove claimRef from the volume")
	case v.owner.name != "":
		return refuse(fmt.Sprintf("belongs to another claim, %s/%s", v.owner.namespace, v.owner.name), "name another volume, or remove claimRef from this one")
	case v.lacks(c.traits) != "":
		return refuse(v.lacks(c.traits), "have the claim ask for what the volume has")
	case v.class != c.class && (c.hasClass || b.listsClasses):
		return refuse(fmt.Sprintf("has the class %q, and the claim %q", v.class, c.class), fmt.Sprintf("set the claim's storageClassName to %q", v.class))
	}
	return b.bound(c, v)
}

// bindStatic binds a claim for which no provisioner is known.
func (b *binder) bindStatic(c *claim, subject string) cluster.Volume {
	class, offer := b.classes[c.class], b.offer(c)
	switch {
	case class != nil, b.listsClasses, c.hasClass && c.class == "":
	case !c.hasClass:
		return b.assume(c, subject, "takes the default StorageClass, which is not among the inputs")
	case len(offer.volumes) < b.wanted:
		return b.assume(c, subject, "has the StorageClass "+c.class+", which is not among the inputs")
	default:
		b.note(fmt.Sprintf("the StorageClass %s is not among the inputs, so %s is taken to get one of the free PersistentVolumes that suits its pod", c.class, subject), dumpHelp)
		return b.take(offer, c, subject, false)
	}

	names := func() []string { return slices.Sorted(maps.Keys(b.classes)) }
	switch {
	case len(offer.volumes) > 0:
		return b.take(offer, c, subject, class == nil || class.immediate)
	case !c.hasClass:
		return b.refuse("cannot be made: the claim names no class, and there is no default StorageClass",
			fmt.Sprintf("set storageClassName to %s, or make a class the default", spell.List(names(), "or")))
	case class == nil && c.class != "":
		help := "create the class, or set storageClassName to " + spell.List(names(), "or")
		if meant, ok := spell.Nearest(c.class, names()...); ok {
			help = fmt.Sprintf("did you mean %s?", meant)
		}
		return b.refuse("cannot be made: there is no StorageClass "+c.class, help)
	case !b.listsVolumes:
		b.note(subject+" can only take a PersistentVolume that exists, and none that suits it is among the inputs, so it is planned as if one were free for any node", dumpHelp)
		return cluster.Volume{Access: c.modes.access()}
	}
	cause := fmt.Sprintf("no free PersistentVolume of the class %q has %s and %s", c.class, formatSize(c.size), c.modes)
	if !c.selector.IsAll() {
		cause += ", and the labels that the claim selects"
	}
	return b.refuse("cannot be found: "+cause, "add such a volume, or name a StorageClass that makes disks")
}

// guess is the most common volume for a claim's access modes.
func (b *binder) guess(c *claim) cluster.Volume {
	v := cluster.Volume{Access: c.modes.access()}
	if c.modes&(readOnlyMany|readWriteMany) == 0 && b.atlas.keys[corev1.LabelTopologyZone] {
		v.TiedTo = corev1.LabelTopologyZone
	}
	return v
}

// assume guesses, and says why it had to.
func (b *binder) assume(c *claim, subject, cause string) cluster.Volume {
	disk := "a zonal disk, in the zone of its first pod"
	if c.modes&(readOnlyMany|readWriteMany) != 0 {
		disk = "a volume that any node can use"
	}
	b.note(fmt.Sprintf("%s %s, so it is taken to get %s", subject, cause, disk), dumpHelp)
	return b.guess(c)
}
