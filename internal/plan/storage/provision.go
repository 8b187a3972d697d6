package storage

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/plan/cluster"
)

// provision works out the disk that a class will make for a claim.
func (b *binder) provision(c *claim, class *class, subject string) cluster.Volume {
	const onceBound = "once it is bound, " + dumpHelp
	if offer := b.offer(c); len(offer.volumes) > 0 && !c.selector.IsAll() {
		return b.take(offer, c, subject, class.immediate)
	} else if len(offer.volumes) > 0 {
		b.note(fmt.Sprintf("%s may take a free PersistentVolume of the class %s, but is planned as if a disk were made for it", subject, class.name), onceBound)
	} else if !c.selector.IsAll() {
		b.note(subject+" selects no free PersistentVolume, and is planned as if a disk were made for it, which most provisioners refuse to a claim with a selector",
			"remove the selector, or add a volume that it selects")
	}

	v := cluster.Volume{Access: c.modes.access(), Immediate: class.immediate}
	v.Reach = b.atlas.reach(class.allowed, "can be made only", "make room for the pod on those nodes, or add to the allowedTopologies of the StorageClass "+class.name)
	many := c.modes&(readOnlyMany|readWriteMany) != 0
	switch key := class.allowed.narrowestKey(); {
	case class.extent == oneNode, key == corev1.LabelHostname:
		v.TiedTo = corev1.LabelHostname
	case class.extent == twoZones:
		b.note(fmt.Sprintf("the StorageClass %s mirrors a disk in two zones that are not known yet, so %s is planned as if any zone could use it", class.name, subject), onceBound)
	case class.extent == fileShare && v.Access == cluster.OneNode:
		v.Access = cluster.AnyNodes
	case class.extent == fileShare, class.extent == everywhere:
	case class.extent == unknown && many:
		v.TiedTo = key
	default:
		if v.TiedTo = corev1.LabelTopologyZone; isZoneKey(key) || !b.atlas.keys[v.TiedTo] {
			v.TiedTo = key
		}
		if class.extent == unknown && !isZoneKey(key) {
			b.note(fmt.Sprintf("the provisioner of the StorageClass %s is not known, so %s is taken to get a zonal disk", class.name, subject), onceBound)
		}
	}

	// The scheduler has chosen a node, and the disk is being made there.
	if node, ok := b.atlas.named[c.selectedNode]; ok && c.selectedNode != "" {
		if domain, ok := b.atlas.nodes[node].Labels[v.TiedTo]; ok {
			there := newTopology([]corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{in(v.TiedTo, domain)}}}, nil)
			return cluster.Volume{Access: v.Access, Reach: b.atlas.reach(there, "is being made", moveHelp)}
		}
	}
	return v
}

// narrowestKey returns the key of the smallest domains that a topology names, or "".
func (t topology) narrowestKey() string {
	var zone, other string
	for _, term := range t.terms {
		for _, e := range term.MatchExpressions {
			switch {
			case e.Key == corev1.LabelHostname:
				return e.Key
			case isZoneKey(e.Key):
				zone = cmp.Or(zone, e.Key)
			default:
				other = cmp.Or(other, e.Key)
			}
		}
	}
	return cmp.Or(zone, other)
}
