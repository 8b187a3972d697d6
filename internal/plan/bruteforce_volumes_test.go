package plan_test

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// bruteDomain is the nodes that have a label.
type bruteDomain struct{ key, value string }

func (d bruteDomain) holds(node corev1.Node) bool { return node.Labels[d.key] == d.value }

// bruteStorage is the one class of a cluster, and what all claims ask of it.
type bruteStorage struct {
	key       string // of the domains in which its disks lie
	mode      corev1.PersistentVolumeAccessMode
	immediate bool
	zones     []string      // its allowedTopologies; nil for all
	static    bool          // it makes no disks
	stock     []bruteDomain // the volumes of a static class, taken or free

	ignored, attachesAnywhere bool // to see what difference the volumes make
}

func (c bruteCluster) hasClaim(p brutePod) bool {
	return p.owner != noOwner && c.workloads[p.owner].claims && !c.storage.ignored
}

// sharers returns the other pods that have a node, and use the claim of a pod.
func (c bruteCluster) sharers(s bruteState, p brutePod) []brutePod {
	return bruteFilter(s.of(p.owner), func(other brutePod) bool { return other.slot == p.slot && other.node != noNode })
}

func (c bruteCluster) freeVolumes(s bruteState) []bruteDomain {
	free := slices.Clone(c.storage.stock)
	for _, disks := range s.disks {
		for _, disk := range disks {
			if i := slices.Index(free, disk); i >= 0 {
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return free
}

// newDisk returns the disk that a claim would get for a node.
func (c bruteCluster) newDisk(s bruteState, node corev1.Node) (disk bruteDomain, ok bool) {
	disk = bruteDomain{c.storage.key, node.Labels[c.storage.key]}
	if c.storage.static {
		return disk, slices.Contains(c.freeVolumes(s), disk)
	}
	return disk, c.storage.zones == nil || slices.Contains(c.storage.zones, node.Labels[corev1.LabelTopologyZone])
}

// diskOn is the scheduler's volume filters. It returns the disk that a pod would use on a node.
func (c bruteCluster) diskOn(s bruteState, p brutePod, node int) (disk bruteDomain, ok bool) {
	if !c.hasClaim(p) {
		return disk, true
	}
	switch disk = s.disks[p.owner][p.slot]; {
	case c.storage.mode == corev1.ReadWriteOncePod && len(c.sharers(s, p)) > 0:
		return disk, false
	case disk != bruteDomain{}:
		return disk, disk.holds(c.nodes[node])
	case c.storage.immediate:
		return disk, false
	}
	return c.newDisk(s, c.nodes[node])
}

// provisionerSteps has an Immediate class make a disk wherever it likes.
func (c bruteCluster) provisionerSteps(s bruteState) (next []bruteState) {
	for _, p := range s.pods {
		if !c.storage.immediate || !c.hasClaim(p) || s.disks[p.owner][p.slot] != (bruteDomain{}) {
			continue
		}
		for _, node := range c.nodes {
			if disk, ok := c.newDisk(s, node); ok {
				next = append(next, s)
				next[len(next)-1].disks[p.owner][p.slot] = disk
			}
		}
	}
	return next
}

// startPods starts each pod that has a node, unless its ReadWriteOnce volume is attached to another.
func (c bruteCluster) startPods(s bruteState) bruteState {
	for _, p := range s.pods {
		if p.started || p.node == noNode {
			continue
		}
		if c.hasClaim(p) && c.storage.mode == corev1.ReadWriteOnce && !c.storage.attachesAnywhere &&
			slices.ContainsFunc(c.sharers(s, p), func(other brutePod) bool { return other.started && other.node != p.node }) {
			continue
		}
		s = s.without(p)
		p.started = true
		s = s.with(p)
	}
	return s
}
