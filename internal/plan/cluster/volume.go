package cluster

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
)

// Volumes are the claims of a workload's pods.
type Volumes struct {
	Shared []Volume   // every pod names the same claim
	Own    [][]Volume // by replica, from claim templates; nil if there are none
}

// Of returns the volumes of one replica, the shared ones first.
func (v Volumes) Of(replica int) []Volume {
	if len(v.Own) == 0 {
		return v.Shared
	}
	return slices.Concat(v.Shared, v.Own[min(replica, len(v.Own)-1)])
}

// Volume is a claim, with the disk that it has or will get.
type Volume struct {
	Claim  string // its name, in the namespace of the pod
	At     diag.Span
	Access Access
	Reach  *Reach // nil if any node will do

	// These are of a claim that is not bound yet.
	TiedTo    string // the topology key in one of whose domains the disk will lie; "" for none
	Immediate bool   // that domain is chosen without regard to the pod
	Stock     *Stock // the static volumes of which it takes one; nil if a disk is made for it
	Ephemeral bool   // it goes with its pod, so it holds no later pod to its place
}

// Access is who may use a volume at one time.
type Access uint8

const (
	AnyNodes Access = iota
	OneNode         // ReadWriteOnce
	OnePod          // ReadWriteOncePod
)

// Reach is the nodes from which a volume can be used. Volumes that lie alike share one.
type Reach struct {
	Nodes []bool // by node; all false if the claim can get no volume
	// Where ends "the volume of the claim X ...", as in "lies in zone-a" or "cannot be made: there is no default StorageClass".
	Where string
	Help  string
}

// ReachOf returns the reach of a disk that has been made in one domain, given the domain of each node.
func ReachOf[D comparable](domains []D, domain D, name string) *Reach {
	return &Reach{
		Nodes: xslices.Map(domains, func(d D) bool { return d == domain }), Where: "lies in " + cmp.Or(name, "no zone"),
		Help: "keep a node that the pod can use where its volume lies",
	}
}

// Stock is the static volumes that are free for some claims. Each node reaches those of one domain, or of none.
type Stock struct {
	Class  string
	Domain []int32 // by node; -1 for none
	Free   []int32 // by domain
}
