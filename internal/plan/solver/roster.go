package solver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// NoNode is the node of a pod that is Pending.
const NoNode = -1

// replica is one of a group's pods, for the questions that must tell them apart.
type replica struct {
	*group
	Member
	ordinal int // in a numbered workload
}

// pod is a replica on its node.
type pod struct {
	replica
	node int
}

// roster lists the pods on the nodes, and then for each group those that the change has yet to place.
func (s *state) roster() (all []pod) {
	for _, g := range s.groups {
		var members map[int][]Member // by node
		if g.stored != nil && len(g.stored.Members) == len(g.stored.Nodes) {
			members = make(map[int][]Member, len(g.stored.Nodes))
			for i, node := range g.stored.Nodes {
				members[node] = append(members[node], g.stored.Members[i])
			}
		}
		for i, node := range slices.Concat(g.on, slices.Repeat([]int32{NoNode}, max(g.replicas-g.placed, 0))) {
			p := g.nth(i, int(node))
			if there := members[p.node]; len(there) > 0 {
				p.Member, members[p.node] = there[0], there[1:]
			}
			all = append(all, p)
		}
	}
	return all
}

// nth returns a pod of the group, with a name if its controller's choice of one is known.
func (g *group) nth(n, node int) pod {
	p := pod{replica{group: g}, node}
	switch {
	case g.stored != nil:
		p.ordinal = g.stored.Ordinal
	case g.Ordinals != nil:
		p.ordinal = g.Ordinals.Start + g.first + n
	}
	if c := g.owner.ReplicaOf; c != nil && c.Kind.Numbered {
		p.ordinal, _ = strconv.Atoi(strings.TrimPrefix(g.Name, c.Name+"-"))
	}
	if g.Kind.Bare {
		p.Name = g.Name
	} else if g.Kind.Numbered && g.Part == "" && p.ordinal >= 0 {
		p.Name = fmt.Sprint(g.Name, "-", p.ordinal)
	}
	return p
}

// String words the pod for a message.
func (p replica) String() string {
	if p.Name == "" {
		return "a pod of " + p.owner.String()
	}
	return "the pod " + p.Name
}
