package solver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// survey is what the filters say of the next pod of a group, put into words.
type survey struct {
	group   *group
	first   []reason       // each that is the first against some node
	all     []reason       // each that holds against some node
	nearest []reason       // those against the nodes that have the fewest
	fewest  int            // how many each of those nodes has
	clauses []string       // that name the nodes, by their first reasons
	causes  []diag.Related // the places behind those
}

// survey takes the nodes that pass a test, or with nil all.
func (s *state) survey(g *group, among func(node int, reasons []reason) bool) survey {
	v := survey{group: g}
	seen, near := map[reason]bool{}, map[reason]bool{}
	var texts []string
	var nodes [][]string // by text
	var previous []reason
	var clause int
	home := s.home(g)
	if home != nil && !slices.Contains(home, true) { // and that is all there is to say
		home = nil
	}
	for node, reasons := range s.rejections(g) {
		if len(reasons) == 0 || home != nil && !home[node] || s.nodes[node].Pool != "" && len(s.pods[node]) == 0 || among != nil && !among(node, reasons) {
			continue
		}
		first, name := reasons[0], s.nodes[node].Name
		if slices.Equal(reasons, previous) { // as they are for most nodes of a large cluster
			nodes[clause] = append(nodes[clause], name)
			continue
		}
		previous = append(previous[:0], reasons...)
		text := v.text(first)
		if clause = slices.Index(texts, text); clause < 0 {
			clause, v.first, texts, nodes = len(texts), append(v.first, first), append(texts, text), append(nodes, nil)
		}
		nodes[clause] = append(nodes[clause], name)
		if cause := v.related(first); !seen[first] && cause.Span.Source != nil && first.kind != insufficient && first.kind != occupied {
			v.causes = addCause(v.causes, diag.Related{Span: cause.Span, Message: "this rules out " + name})
		}
		if v.fewest == 0 || len(reasons) < v.fewest {
			v.fewest, v.nearest = len(reasons), nil
			clear(near)
		}
		for _, why := range reasons {
			if !seen[why] {
				seen[why], v.all = true, append(v.all, why)
			}
			if len(reasons) == v.fewest && !near[why] {
				near[why], v.nearest = true, append(v.nearest, why)
			}
		}
	}
	for i, text := range texts {
		if v.first[i].isGlobal() {
			v.first, v.nearest, v.fewest, v.clauses, v.causes = v.first[i:i+1], v.first[i:i+1], 1, []string{text}, []diag.Related{v.related(v.first[i])}
			break
		}
		verb := " are "
		if len(nodes[i]) == 1 {
			verb = " is "
		}
		v.clauses = append(v.clauses, spell.List(nodes[i], "and")+verb+text)
	}
	return v
}

// home returns, by node, whether it is of the Kuscia domain of a group's pods. It is nil for other pods.
func (s *state) home(g *group) []bool {
	if i := slices.IndexFunc(g.Constraints, func(c *ir.Constraint) bool { return c.Confines }); i >= 0 {
		return s.nodesOf(g.Constraints[i].Selector)
	}
	return nil
}

// leavesNoRoom is a test for a survey. It takes the nodes that no partner and no spread could make pass.
func leavesNoRoom(_ int, reasons []reason) bool { return reasons[0].kind < noPartner }

// after joins the clauses to a first one.
func (v survey) after(first string) string {
	return strings.Join(slices.DeleteFunc(slices.Insert(slices.Clone(v.clauses), 0, first), func(clause string) bool { return clause == "" }), "; ")
}

// isGlobal reports whether the reason holds against every node. Its text is then a clause by itself.
func (why reason) isGlobal() bool {
	return why.kind <= claimInUse || why.kind == outOfReach && !slices.Contains(why.volume.Reach.Nodes, true)
}

// text follows "node-1 is".
func (v survey) text(why reason) string {
	switch why.kind {
	case refused:
		return v.group.Refusal.Text
	case overQuota:
		return "no further pod is created, as " + why.quota.state()
	case claimInUse:
		return "another pod has the claim " + why.volume.Claim + ", which is ReadWriteOncePod"
	case notSelected:
		if why.constraint.Confines {
			return "outside the domain " + v.group.Namespace
		}
		return "not selected"
	case missingLabel:
		return "without the label " + why.name
	case nodeLost:
		return "lost"
	case notLaunched:
		return "not launched"
	case tainted:
		return "tainted " + why.name
	case cordoned:
		return "cordoned"
	case outOfReach:
		if why.isGlobal() {
			return "the volume of the claim " + why.volume.Claim + " " + why.volume.Reach.Where
		}
		return "out of reach of the claim " + why.volume.Claim + ", whose volume " + why.volume.Reach.Where
	case insufficient:
		return "short of " + why.name
	case portInUse:
		return fmt.Sprint("using its host port ", why.counter.port.Port)
	case occupied:
		return "running its pod already"
	case antiAffine:
		if why.counter.repels && why.counter.owner.owner == v.group.owner && why.counter.owner.isOutdated() {
			return "ruled out by the anti-affinity of the old pods"
		} else if why.counter.repels && why.counter.owner.owner != v.group.owner {
			return "ruled out by anti-affinity, that of " + why.counter.owner.ShortName()
		}
		return "ruled out by anti-affinity"
	case tiedElsewhere:
		return "out of reach of the volume that another pod got for the claim " + why.volume.Claim
	case attachedElsewhere:
		return "not where the claim " + why.volume.Claim + ", which is ReadWriteOnce, is in use"
	case outOfStock:
		return "without " + why.volume.stock.noun() + " that is free"
	case noPartner:
		return "without a partner for its affinity"
	case skewed, noReason:
	}
	return "ruled out by its spread"
}

// related returns the place that gives rise to a reason. It has no source if that is the node.
func (v survey) related(why reason) diag.Related {
	switch {
	case why.kind == refused:
		return diag.Related{Span: v.group.Refusal.At, Message: "the API server refuses this"}
	case why.kind == insufficient:
		return v.group.relatedRequests()
	case why.quota != nil:
		return why.quota.related()
	case why.volume != nil:
		return why.volume.related()
	case why.counter != nil:
		return why.counter.related()
	case why.constraint != nil:
		return v.group.relatedConstraint(why.constraint)
	}
	return diag.Related{}
}

// help names what would let the pod onto the nodes that come nearest. Each of those passes every other filter.
func (v survey) help() string {
	advice := xslices.Unique(xslices.Map(v.nearest, v.advice))
	if v.fewest > 1 {
		return spell.List(advice, "and")
	}
	return strings.Join(advice[:min(len(advice), 3)], "; or ")
}

func (v survey) advice(why reason) string {
	switch why.kind {
	case refused:
		return v.group.Refusal.Help
	case overQuota:
		return why.quota.help()
	case claimInUse, tiedElsewhere, attachedElsewhere:
		return "give the pod a claim of its own"
	case notSelected:
		if why.constraint.Confines {
			return "add a node to the domain " + v.group.Namespace
		}
		return "select nodes that exist, or add nodes that it selects"
	case missingLabel:
		return "give the nodes the label " + why.name
	case tainted:
		if taint := parseTaint(why.name); cluster.IsCondition(taint) {
			return "mend or replace the nodes that are tainted " + taint.Key
		} else if v.group.Platform.Refuses(relation.Toleration) {
			return "take the taint " + why.name + " off a node, since " + v.group.Platform.Name + " has no tolerations"
		}
		return "tolerate the taint " + why.name
	case cordoned:
		return "uncordon a node"
	case outOfReach:
		return cmp.Or(why.volume.Reach.Help, "add a node where its volume lies")
	case insufficient:
		return "lower the requests, or add larger nodes"
	case portInUse:
		return "take another host port, or use a Service in place of it"
	case antiAffine:
		if why.counter.repels {
			return "relax the anti-affinity of " + why.counter.owner.ShortName() + ", or add a " + why.counter.noun()
		}
		return "make the anti-affinity preferred, or add a " + why.counter.noun()
	case outOfStock:
		return why.volume.stock.help()
	case noPartner, skewed:
		return "make the " + why.constraint.Relation.Row().Noun + " preferred"
	case nodeLost, notLaunched, occupied, noReason:
	}
	return "add nodes"
}
