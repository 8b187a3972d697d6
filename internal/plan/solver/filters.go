package solver

import (
	"iter"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// reason is why a pod cannot go to a node. Its kind says which other fields are set.
type reason struct {
	kind       reasonKind
	name       string // of the label, the taint or the resource
	constraint *ir.Constraint
	counter    *counter
	volume     *volume
	quota      *quota
}

type reasonKind uint8

// They are in the order in which a message looks for the one to name.
const (
	noReason reasonKind = iota
	refused             // the API server creates no such pod
	overQuota
	claimInUse // by another pod, and it is ReadWriteOncePod
	notSelected
	missingLabel
	nodeLost
	notLaunched // a NodePool would supply it, and the pod is a DaemonSet's
	tainted
	cordoned
	outOfReach // of a volume
	insufficient
	portInUse
	occupied // by a pod of the same DaemonSet
	antiAffine
	tiedElsewhere     // the disk of a shared claim has been made in another domain
	attachedElsewhere // which the scheduler does not see: it binds the pod, and the pod never starts
	outOfStock        // no static volume is left there
	noPartner
	skewed
)

// quota is what is left of one limit of a ResourceQuota.
type quota struct {
	*cluster.Quota
	left int64
}

type charge struct {
	*quota
	amount int64
}

// filter is all of the filters for the next pod of a group. It holds until the state changes.
type filter struct {
	*state
	group  *group
	alone  bool  // it may start with no partner
	limits []int // by spread
}

func (s *state) filter(g *group) filter {
	alone := g.selfAffine && !slices.ContainsFunc(g.affinity, func(c *counter) bool { return c.total > 0 })
	return filter{s, g, alone, xslices.Map(g.spreads, func(c *counter) int { return c.spreadLimit(g) })}
}

// Each check yields the reasons against a node, and reports whether it came to the end. So with stop it decides.
func stop(reason) bool { return false }

// checkAdmission is about the pod, wherever it goes.
func (g *group) checkAdmission(yield func(reason) bool) bool {
	if g.Refusal != nil && !yield(reason{kind: refused}) {
		return false
	}
	for _, c := range g.charges {
		if c.amount > c.left && !yield(reason{kind: overQuota, quota: c.quota}) {
			return false
		}
	}
	return true
}

// checkRoom runs the filters that more pods can only make stricter.
func (s *state) checkRoom(g *group, node int, yield func(reason) bool) bool {
	for r, amount := range g.requests {
		if amount > 0 && amount > s.free[node][r] && !yield(reason{kind: insufficient, name: string(s.resources[r])}) {
			return false
		}
	}
	for _, c := range g.antiAffinity {
		if c.at(node) > 0 && !yield(reason{kind: c.clash(), constraint: c.constraint, counter: c}) {
			return false
		}
	}
	for i := range g.volumes {
		if kind := g.volumes[i].obstacle(node); kind != noReason && !yield(reason{kind: kind, volume: &g.volumes[i]}) {
			return false
		}
	}
	return true
}

func (c *counter) clash() reasonKind {
	switch {
	case c.port != nil:
		return portInUse
	case c.constraint == nil:
		return occupied
	}
	return antiAffine
}

func (f *filter) checkAffinity(node int, yield func(reason) bool) bool {
	for _, c := range f.group.affinity {
		if !f.alone && c.at(node) == 0 && !yield(reason{kind: noPartner, constraint: c.constraint, counter: c}) {
			return false
		}
	}
	return true
}

func (f *filter) checkSpread(node int, yield func(reason) bool) bool {
	for i, c := range f.group.spreads {
		if int(c.at(node)) > f.limits[i] && !yield(reason{kind: skewed, constraint: c.constraint, counter: c}) {
			return false
		}
	}
	return true
}

// available reports whether the node would take the pod if it had its partners there, and no spread held it back.
func (s *state) available(g *group, node int) bool {
	return g.usable.has[node] && !s.lost[node] && !s.isDrainedOf(g, node) && s.checkRoom(g, node, stop) && g.checkAdmission(stop)
}

func (s *state) isDrainedOf(g *group, node int) bool {
	return node == s.draining && repels(cordon, g.tolerations)
}

func (f *filter) passes(node int) bool {
	return f.available(f.group, node) && f.checkAffinity(node, stop) && f.checkSpread(node, stop)
}

// rejections yields each node with every reason against it, in the order of their kinds. The list is used again.
func (s *state) rejections(g *group) iter.Seq2[int, []reason] {
	return func(yield func(int, []reason) bool) {
		f, rules := s.filter(g), s.nodeRules(g.revision)
		var reasons []reason
		note := func(why reason) bool { reasons = append(reasons, why); return true }
		for node := range s.nodes {
			reasons = reasons[:0]
			if s.lost[node] {
				note(reason{kind: nodeLost})
			} else if s.isDrainedOf(g, node) {
				note(reason{kind: cordoned})
			}
			_ = g.checkAdmission(note) && (g.usable.has[node] || rules.check(node, note) && checkReach(g.volumes, node, note)) &&
				s.checkRoom(g, node, note) && f.checkAffinity(node, note) && f.checkSpread(node, note)
			slices.SortStableFunc(reasons, func(a, b reason) int { return int(a.kind) - int(b.kind) })
			if !yield(node, reasons) {
				return
			}
		}
	}
}
