package solver

import (
	"context"
	"iter"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// Subject is a pod that is on no node, to be judged against those that are. Its labels are its template's, in full.
type Subject struct {
	Template
	Pod     string    // its name, if it has one yet
	Gates   []string  // scheduling gates
	Unbound []string  // claims for whose binding the scheduler waits
	TiedTo  string    // the node for which a DaemonSet has made it
	Least   Resources // that admission lets it request

	Supply    []Node                       // that a NodePool could launch for it
	VolumesOn func([]Node) cluster.Volumes // its volumes in a cluster with other nodes
}

// Nominee is a Pending pod that has preempted others. The scheduler keeps its room from pods of no higher priority.
type Nominee struct {
	Template
	Pod  string
	Node int
}

// Judgement is what the scheduler's filters say of a Subject.
type Judgement struct {
	Held     []Reason   // what keeps the pod from reaching the scheduler
	Reasons  [][]Reason // by node
	Attached []Attachment

	// These are set only if it does not fit.
	Fixes    []Fix
	Advice   []string // for what no change to the model can stand for
	Victims  []PodOn  // that it could preempt, all on one node
	Supplied *Node    // the first of the Supply that takes it
}

// PodOn is a pod that has a node.
type PodOn struct{ Namespace, Name, Node string }

// Attachment is a ReadWriteOnce claim that another pod uses. The scheduler does not look at that.
type Attachment struct {
	cluster.Volume
	User PodOn
}

// Fits reports whether the scheduler would bind the pod.
func (j *Judgement) Fits() bool {
	return len(j.Held) == 0 && slices.ContainsFunc(j.Reasons, func(all []Reason) bool { return len(all) == 0 })
}

// Why judges each subject by itself: none takes room from another. If the context ends, the result is incomplete.
func Why(ctx context.Context, c Cluster, nominees []Nominee, subjects []Subject) (all []*Judgement) {
	b := newBench(c, nominees, subjects)
	for i := 0; i < len(subjects) && ctx.Err() == nil; i++ {
		all = append(all, b.inquire(i).judge())
	}
	return all
}

// bench is a state that also has a group, with no pods, for each nominee and each subject.
type bench struct {
	*state
	cluster  Cluster
	subjects []Subject
	nominees map[int][]nominee // by node
	movable  map[step]bool     // whether a pod has another node to go to
}

type nominee struct {
	Nominee
	group *group
}

func newBench(c Cluster, nominees []Nominee, subjects []Subject) *bench {
	b := &bench{cluster: c, subjects: subjects, nominees: map[int][]nominee{}, movable: map[step]bool{}}
	waiting := func(t Template) Workload {
		t.Workload = new(*t.Workload)
		t.Constraints = xslices.Filter(t.Constraints, func(c *ir.Constraint) bool { return !c.Preferred })
		return Workload{Template: t, Pods: []Pods{{Template: t}}}
	}
	c.Workloads = slices.Concat(c.Workloads,
		xslices.Map(nominees, func(n Nominee) Workload { return waiting(n.Template) }),
		xslices.Map(subjects, func(s Subject) Workload { return waiting(s.Template) }))
	b.state = newState(c, nil)
	b.constrainApplied(b.workloads...)
	for i, n := range nominees {
		b.nominees[n.Node] = append(b.nominees[n.Node], nominee{n, b.workloads[len(b.cluster.Workloads)+i].existing[0]})
	}
	return b
}

// inquiry is the judging of one subject.
type inquiry struct {
	*bench
	subject  Subject
	group    *group
	attached []Attachment
	excerpt  *excerpt // nil until a trial needs it
}

func (b *bench) inquire(i int) *inquiry {
	q := &inquiry{bench: b, subject: b.subjects[i], group: b.groups[len(b.groups)-len(b.subjects)+i]}
	for i := range q.group.volumes {
		if v := &q.group.volumes[i]; v.Access == cluster.OneNode && v.isMounted() {
			q.attached = append(q.attached, Attachment{v.Volume, q.named(q.usersOf(v))[0]})
			v.users, v.stock = nil, nil
		}
	}
	b.constrain(q.group.revision)
	return q
}

func (q *inquiry) judge() *Judgement {
	j := &Judgement{Reasons: make([][]Reason, len(q.nodes)), Attached: q.attached}
	words := newWording(q)
	j.Held = words.held()
	var starts []proposal
	for node, reasons := range q.obstacles() {
		j.Reasons[node] = words.all(node, reasons)
		starts = append(starts, proposal{node: node, left: len(reasons), gap: q.gap(node, reasons)})
	}
	if j.Advice = words.advice; j.Fits() {
		j.Advice = nil
	}
	if j.Fits() || q.group.Refusal != nil || len(q.subject.Unbound) > 0 {
		return j
	}
	j.Fixes = q.findFixes(starts, j.Reasons)
	if len(j.Held) == 0 {
		victims, _ := q.preempt(q.group)
		j.Victims, j.Supplied = q.named(victims), q.firstSupplied()
	}
	return j
}

// obstacles is rejections as the scheduler has them: without admission, and with the nominees of each node on it for
// as long as that node is yielded.
func (q *inquiry) obstacles() iter.Seq2[int, []reason] {
	return func(yield func(int, []reason) bool) {
		for node, reasons := range q.rejections(q.group) {
			for len(reasons) > 0 && reasons[0].kind <= overQuota {
				reasons = reasons[1:]
			}
			kept := xslices.Map(q.nomineesOn(node), func(n nominee) step { return step{n.group, node, placed} })
			if q.replay(kept); len(kept) > 0 {
				note := func(why reason) bool { reasons = append(reasons, why); return true }
				f := q.filter(q.group)
				_ = q.checkRoom(q.group, node, note) && f.checkSpread(node, note)
				reasons = xslices.Unique(reasons)
			}
			more := yield(node, slices.DeleteFunc(reasons, func(why reason) bool { return why.kind == noPartner && why.counter.domain[node] < 0 })) // missingLabel says that
			if q.undo(kept); !more {
				return
			}
		}
	}
}

// nomineesOn returns those whose room on a node is kept from the subject.
func (q *inquiry) nomineesOn(node int) []nominee {
	return xslices.Filter(q.nominees[node], func(n nominee) bool {
		return n.Priority >= q.group.Priority && (n.Pod != q.subject.Pod || n.Namespace != q.group.Namespace)
	})
}

// usersOf returns the pods that mount one of the subject's claims.
func (q *inquiry) usersOf(v *volume) []step {
	return removal(xslices.Filter(q.groups, func(g *group) bool {
		return g.placed > 0 && slices.ContainsFunc(g.volumes, func(other volume) bool { return other.users == v.users })
	})...)
}

// named returns the pods that some steps are about. Where like pods share a node, each step is about another.
func (s *state) named(steps []step) []PodOn {
	taken := map[step]int{}
	return xslices.Map(steps, func(m step) PodOn {
		p, skip := PodOn{m.group.Namespace, m.group.Name, s.nodes[m.node].Name}, taken[m]
		taken[m]++
		for i, member := range m.group.stored.Members {
			if m.group.stored.Nodes[i] == m.node {
				if skip--; skip < 0 {
					p.Name = member.Name
					break
				}
			}
		}
		return p
	})
}

// From returns the pod's name as it reads in a namespace.
func (p PodOn) From(namespace string) string {
	if p.Namespace == namespace {
		return p.Name
	}
	return p.Namespace + "/" + p.Name
}
