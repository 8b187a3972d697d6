package solver

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// This file holds the counting proofs about what pods claim beside their nodes: volumes, and quota.

// bound returns how many pods the claim lets onto nodes with this capacity.
func (v *volume) bound(capacity counts) int {
	switch {
	case v.isMounted() || v.users == nil && v.stock == nil:
		return capacity.sum()
	case v.users != nil && v.Access == cluster.OnePod:
		return min(capacity.sum(), 1)
	case v.users != nil:
		domains, _ := v.users.byDomain(capacity)
		return slices.Max(append(domains, 0))
	}
	domains, _ := v.stock.byDomain(capacity)
	for d, room := range domains {
		domains[d] = min(room, int(max(v.stock.left[d], 0)/v.nth))
	}
	return domains.sum()
}

const ownClaims = "give each replica a claim of its own, as a StatefulSet's volumeClaimTemplates do"

func (v *volume) explain() shortage {
	proof := shortage{causes: []diag.Related{v.related()}, help: ownClaims + ", or use a ReadWriteMany volume"}
	switch {
	case v.users == nil:
		proof.text, proof.help = "each takes "+v.stock.noun()+", and no more are free where it can run", v.stock.help()
	case v.Access == cluster.OnePod:
		proof.text = "they share the claim " + v.Claim + ", which is ReadWriteOncePod"
	case v.Access == cluster.OneNode:
		proof.text = "they share the claim " + v.Claim + ", which is ReadWriteOnce, and no one node has room for more"
	default:
		proof.text = fmt.Sprintf("they share the claim %s, whose volume lies in one %s, and none has room for more", v.Claim, v.users.noun())
	}
	return proof
}

func (v *volume) related() diag.Related {
	return diag.Related{Span: v.At, Message: "the claim " + v.Claim}
}

func (s *stock) noun() string {
	if s.class == "" {
		return "a PersistentVolume with no class"
	}
	return "a PersistentVolume of the class " + s.class
}

func (s *stock) help() string {
	return "create " + s.noun() + " for each further claim, on a node that the pod can use"
}

// stockShortage compares the claims of all the groups on some static volumes with those that are free.
func stockShortage(groups []*group, wanted demand) []shortage {
	type need struct {
		*volume
		of *group
	}
	var needs []need
	for _, g := range groups {
		for i, v := range g.volumes {
			if v.stock != nil && !v.isMounted() {
				needs = append(needs, need{&g.volumes[i], g})
			}
		}
	}
	for _, rivals := range xslices.GroupBy(needs, func(d need) *stock { return d.stock }) {
		needed, free, shared := 0, 0, map[*claim]bool{}
		proof := shortage{help: rivals[0].stock.help()}
		for _, d := range rivals {
			if d.users != nil {
				shared[d.users] = true
			} else {
				needed += wanted[d.of.id]
			}
			proof.groups, proof.causes = append(proof.groups, d.of), addCause(proof.causes, d.related())
		}
		for _, left := range rivals[0].stock.left {
			free += int(max(left, 0))
		}
		if needed += len(shared); needed > free {
			proof.text = fmt.Sprintf("%s of %s each take %s, and %d are free", spell.Count(needed, "claim"), names(proof.groups), rivals[0].stock.noun(), free)
			return []shortage{proof}
		}
	}
	return nil
}

func quotaShortage(groups []*group, wanted demand) []shortage {
	var quotas []*quota
	asked, users := map[*quota]float64{}, map[*quota][]*group{} // sums of bytes can overflow; the margin below covers the rounding
	for _, g := range groups {
		for _, c := range g.charges {
			if users[c.quota] == nil {
				quotas = append(quotas, c.quota)
			}
			asked[c.quota] += float64(c.amount) * float64(wanted[g.id])
			users[c.quota] = append(users[c.quota], g)
		}
	}
	for _, q := range quotas {
		if asked[q] > float64(q.left)*(1+1e-12) {
			return []shortage{{
				groups: users[q], causes: []diag.Related{q.related()}, help: q.help(),
				text: fmt.Sprintf("the new pods of %s need %s, and %s", names(users[q]), q.format(asked[q]), q.state()),
			}}
		}
	}
	return nil
}

func (q *quota) format(value float64) string {
	name := string(q.Resource)
	return amount(corev1.ResourceName(name[strings.LastIndexByte(name, '.')+1:]), value)
}

func (q *quota) state() string {
	return fmt.Sprintf("the ResourceQuota %s has %s left of its %s for %s", q.Name, q.format(float64(max(q.left, 0))), q.format(float64(q.Hard)), q.Resource)
}

func (q *quota) related() diag.Related {
	return diag.Related{Span: q.At, Message: "the ResourceQuota " + q.Name + " limits " + string(q.Resource)}
}

func (q *quota) help() string {
	return fmt.Sprintf("raise %s in the ResourceQuota %s, or ask for less", q.Resource, q.Name)
}
