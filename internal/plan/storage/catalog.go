// Package storage works out, as the volume binder and the scheduler of Kubernetes 1.34 do, from which nodes each claim
// can be used. A node's limit on attached volumes and a driver's CSIStorageCapacity are not modelled, and a provisioner
// is taken to make every disk that it is asked for.
//
// An object counts as missing only if others of its kind were listed from the cluster, since manifests may lean on
// what it has. Otherwise a note says what was assumed.
package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// Catalog is the storage of one cluster. It is safe for concurrent use.
type Catalog struct {
	volumes      map[string]*volume
	claims       map[claimName]*claim
	classes      map[string]*class
	defaultClass *class
	reserved     map[claimName][]*volume // by their claimRef
	free         map[string][]*volume    // by class

	listsVolumes, listsClaims, listsClasses bool
	isFinal                                 bool // no controller is still to make a claim

	mu      sync.Mutex // guards what is worked out on demand
	atlas   *atlas
	offers  map[wish]*offer
	stocks  map[string]*offer // by the names of their volumes
	stocked map[*volume]bool
}

// New applies the objects in order, so that of two with one name the later counts. What was bound stays so.
func New(objects []Object, nodes []cluster.Node) *Catalog {
	c := &Catalog{
		volumes: map[string]*volume{}, claims: map[claimName]*claim{}, classes: map[string]*class{},
		reserved: map[claimName][]*volume{}, free: map[string][]*volume{},
		atlas: newAtlas(nodes), offers: map[wish]*offer{}, stocks: map[string]*offer{}, stocked: map[*volume]bool{},
	}
	for _, o := range objects {
		switch {
		case o.volume != nil:
			c.listsVolumes = c.listsVolumes || o.Listed
			c.volumes[o.volume.name] = o.volume.over(c.volumes[o.volume.name])
		case o.claim != nil:
			c.listsClaims = c.listsClaims || o.Listed
			c.claims[o.claim.claimName] = o.claim.over(c.claims[o.claim.claimName])
		case o.class != nil:
			c.listsClasses = c.listsClasses || o.Listed
			c.classes[o.class.name] = o.class.over(c.classes[o.class.name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.classes)) {
		if class := c.classes[name]; class.isDefault && (c.defaultClass == nil || class.created > c.defaultClass.created) {
			c.defaultClass = class
		}
	}
	named := map[string]bool{}
	for _, claim := range c.claims {
		named[claim.volume] = true
	}
	for _, name := range slices.Sorted(maps.Keys(c.volumes)) {
		switch v := c.volumes[name]; {
		case v.owner.name != "":
			c.reserved[v.owner] = append(c.reserved[v.owner], v)
		case !named[name] && !v.deleting:
			c.free[v.class] = append(c.free[v.class], v)
		}
	}
	return c
}

// Now returns the storage as the scheduler sees it at this moment, from some nodes: a claim that is still to be made is missing.
func (c *Catalog) Now(nodes []cluster.Node) *Catalog {
	return &Catalog{
		volumes: c.volumes, claims: c.claims, classes: c.classes, defaultClass: c.defaultClass, reserved: c.reserved, free: c.free,
		listsVolumes: c.listsVolumes, listsClaims: c.listsClaims, listsClasses: c.listsClasses, isFinal: true,
		atlas: newAtlas(nodes), offers: map[wish]*offer{}, stocks: map[string]*offer{}, stocked: map[*volume]bool{},
	}
}

func (v volume) over(old *volume) *volume {
	if old != nil {
		v.deleting = v.deleting || old.deleting
		if v.owner.name == "" || v.owner == old.owner && v.ownerUID == "" {
			v.owner, v.ownerUID, v.released = old.owner, old.ownerUID, old.released
		}
	}
	return &v
}

func (c claim) over(old *claim) *claim {
	if old != nil && c.uid == "" {
		volume := cmp.Or(old.volume, c.volume)
		c.binding = old.binding
		c.volume = volume
		if !c.hasClass {
			c.class, c.hasClass = old.class, old.hasClass
		}
	}
	return &c
}

func (c class) over(old *class) *class {
	if old != nil {
		c.created = min(c.created, old.created)
	}
	return &c
}

// Volumes returns the volumes of a workload's pods, and tells of all that had to be assumed. Own has a row for each of
// w.Replicas up to the limit of a plan, and a single one for a workload with a pod on every node.
func (c *Catalog) Volumes(w *ir.Workload, claims Claims) (cluster.Volumes, diag.List) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all cluster.Volumes
	b := binder{Catalog: c, workload: w}
	if b.at = claims.devices; b.at.Source != nil {
		b.note(fmt.Sprintf("%s claims devices, which are not judged, so its pods may stay Pending where the plan places them", w),
			"check which nodes have such a device free: kubectl get resourceslices,resourceclaims -A")
	}
	for _, r := range claims.unread {
		b.at = r.at
		b.note(fmt.Sprintf("the disks that %s asks for under %s are not judged, and may hold its pods to a node or a zone", w, r.name),
			"plan its pods as a cluster has them, with their claims and volumes")
	}
	for _, r := range claims.named {
		b.at, b.wanted = r.at, 1
		all.Shared = append(all.Shared, b.named(claimName{w.Namespace, r.name}))
	}
	if len(claims.templates) > 0 {
		all.Own = make([][]cluster.Volume, min(max(w.Replicas, 0), limit.Replicas))
		if w.Kind.OnePerNode || w.Kind.Bare {
			all.Own = make([][]cluster.Volume, 1)
		}
	}
	for _, t := range claims.templates {
		b.at, b.wanted = t.at, len(all.Own)
		b.addOwn(all.Own, t)
	}
	return all, b.notes.Sorted()
}

// addOwn gives each replica its claim of a template.
func (b *binder) addOwn(rows [][]cluster.Volume, t template) {
	w := b.workload
	fresh := sync.OnceValue(func() cluster.Volume { return b.bind(&t.claim, fmt.Sprintf("the claim template %s of %s", t.name, w)) })
	if !t.ephemeral && !w.Kind.Numbered {
		b.note(fmt.Sprintf("the names that %s gives its claims are not known, so each pod is taken to get a new one from the template %s", w, t.name),
			"plan its pods as a cluster has them, with their claims and volumes")
	}
	for i := range rows {
		name, known := ownName(w, t, i)
		v, found := cluster.Volume{}, false
		switch {
		case t.ephemeral && w.NodeName != "" && w.Kind.Bare: // it has its disk, and takes none of those that are free
			v, found = cluster.Volume{Access: t.claim.modes.access()}, true
		case known:
			v, found = b.existing(claimName{w.Namespace, name}, t)
		}
		if !found {
			v = fresh()
		}
		v.Claim, v.At, v.Ephemeral = name, t.at, t.ephemeral
		rows[i] = append(rows[i], v)
	}
}

// ownName returns the name of a replica's claim, and whether the cluster would call it that.
func ownName(w *ir.Workload, t template, replica int) (string, bool) {
	owner := w.Name
	if w.Part != "" {
		owner += "-" + w.Part
	}
	if w.Ordinals != nil {
		replica += w.Ordinals.Start
	}
	switch {
	case !t.ephemeral:
		return fmt.Sprintf("%s-%s-%d", t.name, owner, replica), w.Kind.Numbered
	case w.Kind.Bare:
		return owner + "-" + t.name, true
	}
	return fmt.Sprintf("%s-%d-%s", owner, replica, t.name), false
}

// existing binds the claim that a template has made already, or for which a volume is reserved.
func (b *binder) existing(name claimName, t template) (cluster.Volume, bool) {
	switch c := b.claims[name]; {
	case c != nil && c.deleting && !t.ephemeral:
		b.note(fmt.Sprintf("the claim %s is being deleted, so its pod is taken to get a new one, with an empty disk", name.name),
			"plan again once the claim has gone")
	case c != nil:
		return b.bind(c, "the claim "+name.name), true
	default:
		t.claim.claimName = name
		if v := b.reservedFor(&t.claim); v != nil {
			return b.bound(&t.claim, v), true
		}
	}
	return cluster.Volume{}, false
}
