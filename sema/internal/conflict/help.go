package conflict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// help suggests a fix.
func (t teller) help() string {
	switch {
	case t.code == code.WaitsForJob:
		return "do not count on that order: make the anti-affinity preferred, or drop it"
	case t.code == code.UnmetWish:
		return t.wishHelp()
	case t.code == code.DeadAlternative:
		return "take it out of the list, or drop what rules it out"
	case t.code == code.OrderDependent:
		return fmt.Sprintf("a pod starts with no partner only while no pod matches its terms; take %s out of them, or let the two share a node", t.name(t.subject.rival))
	case t.subject != nil && !t.has(relation.PodAffinity):
		return "allow more nodes, ask for fewer replicas, or make one of these preferred"
	case t.noPartner != nil && len(t.reasons) > 1 && t.noPartner.workload != nil:
		return "give one partner all of these labels; or keep one term, and move the others to the partner or make them preferred"
	case t.noPartner != nil && len(t.reasons) > 1:
		return `chain them instead, as in "a & b" with "b & c"; or make all but one preferred`
	case t.noPartner != nil:
		return "give the term a labelSelector that its partner's labels match"
	case t.onlyWaits():
		return t.cycleHelp()
	case t.has(relation.PodAffinity) && t.has(relation.PodAntiAffinity) && !t.own().FromRule:
		return "drop one of these or make it preferred; to be close but not together, give podAffinity a wider topologyKey than podAntiAffinity"
	case t.has(relation.PodAffinity) && t.has(relation.PodAntiAffinity):
		return `drop one of these or make it preferred; to be close but not together, use "&" per zone with "^" per node`
	}
	return "drop one of these, or make it preferred"
}

func (t teller) wishHelp() string {
	const help = "remove the wish, or loosen what rules it out"
	if wish := t.subject.demand; wish.FromRule && wish.Relation == relation.PodAffinity && kube.Within(wish.TopologyKey, "") {
		return help + `; or wish for a wider domain, as with "per zone"`
	}
	return help
}

func (t teller) cycleHelp() string {
	var members []string
	for _, r := range t.reasons {
		if r.holder.workload == nil && !slices.Contains(members, t.name(r.holder)) && len(members) <= 4 {
			members = append(members, t.name(r.holder))
		}
	}
	if len(members) < 2 || len(members) > 4 {
		return "drop one of these or make it preferred; or give all the pods one term that matches them all, so that any may be first"
	}
	slices.Sort(members)
	all := strings.Join(members, ", ")
	return fmt.Sprintf("drop one of these; or write %q, which lets any of them be first", all+" & "+all)
}
