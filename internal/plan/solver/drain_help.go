package solver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// This file words the findings about drains.

// outlook is how sure a stall is.
type outlook uint8

const (
	mayStall outlook = iota
	stallsInOrder
	mustStall
)

// String has no name for a pod that has taken the place of another, unless it keeps that one's.
func (t *tenant) String() string {
	if t.left != NoNode && t.controller != nil && !t.controller.Kind.Numbered {
		return "a pod of " + t.controller.String()
	}
	return t.replica.String()
}

func (t *tenant) workload() string { return cmp.Or(t.controller, t.Workload).String() }

// isTransient reports whether the pod ends by itself.
func (t *tenant) isTransient() bool { return t.controller != nil && t.controller.Kind.RunsToCompletion }

// hasOperator reports whether a controller that sclc does not model has a say in the pod.
func (t *tenant) hasOperator() bool {
	c := t.controller
	return c != nil && c.Kind.Custom && (c.Kind.Operator != nil || len(c.Kind.Sites) == 0)
}

func (s *state) nodeNames(nodes []int) string {
	return spell.List(xslices.Map(nodes, func(node int) string { return s.nodes[node].Name }), "and")
}

func (d *drainer) stallFinding(stuck *stall, o outlook) diag.Diagnostic {
	node, text, severity := d.nodes[stuck.nodes[0]].Name, stuck.text, diag.Error
	switch g := stuck.guard; {
	case stuck.held.isTransient() || g.unscaled != nil && g.unscaled.isTransient():
		severity, text = diag.Warning, fmt.Sprintf("the drain of %s waits on a Job: %s", node, text)
	case stuck.held.hasOperator():
		severity, text = diag.Warning, fmt.Sprintf("%s cannot be drained unless the operator of %s steps in: %s", node, stuck.held.workload(), text)
	case o == mustStall:
		text = fmt.Sprintf("%s cannot be drained: %s", node, text)
	case o == stallsInOrder:
		text = fmt.Sprintf("the nodes cannot all be drained in the order given: at %s, %s", node, text)
	case len(stuck.after) == 0:
		severity, text = diag.Warning, fmt.Sprintf("the drain of %s can hang, depending on the order of the nodes and on where the pods land: %s", node, text)
	default:
		severity, text = diag.Warning, fmt.Sprintf("the drain of %s can hang after that of %s, depending on where the pods land: %s", node, d.nodeNames(stuck.after), text)
	}
	if len(stuck.nodes) > 1 {
		text += ". It holds up " + d.nodeNames(stuck.nodes[1:]) + " too"
	}
	finding := code.StuckDrain.At(severity, stuck.guard.LimitAt, "%s", text).WithHelp("%s", stuck.help)
	finding.Related = located(stuck.causes)
	return finding
}

// liftHopeless reports the budgets that hold a pod however much room there is, and has the drains go on without them.
func (p *planner) liftHopeless(d *drainer) (found diag.List) {
	isSubject := func(t *tenant) bool { return t.node >= 0 && !t.isDaemon() && t.Health != Starting }
	report := func(g *guard, held []*tenant, why shortage) {
		held = moveFirst(held, func(t *tenant) bool { return !t.isTransient() })
		nodes := xslices.Unique(xslices.Map(held, func(t *tenant) int { return t.node }))
		found.Add(p.fault(d.stallFinding(&stall{guard: g, nodes: nodes, held: held[0], shortage: why}, mustStall), g.subject()))
	}
	shared := xslices.Filter(d.tenants, func(t *tenant) bool { return isSubject(t) && len(t.guards) > 1 })
	for _, held := range xslices.GroupBy(shared, func(t *tenant) [2]*guard { return [2]*guard(t.guards) }) {
		guards := held[0].guards
		report(guards[0], held, shortage{
			text: fmt.Sprintf("%s is under the budgets %s, and the API server evicts no pod that has more than one",
				held[0], spell.List(xslices.Map(guards, func(g *guard) string { return g.Name }), "and")),
			causes: []diag.Related{{Span: guards[1].SelectorAt, Message: "this budget selects it too"}}, help: "remove one of the budgets, or narrow its selector",
		})
	}
	for _, g := range d.guards {
		best := g.atBest()
		if held := xslices.Filter(g.tenants, func(t *tenant) bool { return isSubject(t) && !g.allows(t, best) }); len(held) > 0 {
			report(g, held, g.explainHopeless(held[0]))
			g.lift()
		}
	}
	for _, t := range shared {
		for len(t.guards) > 1 {
			t.guards[1].lift()
		}
	}
	return found
}

func (g *guard) subject() string { return subject("the budget "+g.Name, g.Namespace) }

func (g *guard) refusal(t *tenant) string {
	return fmt.Sprintf("the budget %s does not let %s be evicted: ", g.Name, t)
}

// limit words what the budget asks.
func (g *guard) limit() string {
	asks := spell.Count(g.DesiredHealthy(g.expected), "healthy pod")
	switch {
	case g.MaxUnavailable != nil:
		return fmt.Sprintf("with maxUnavailable %s of %d it asks for %s", g.MaxUnavailable, g.expected, asks)
	case g.NeedsScale():
		return fmt.Sprintf("with minAvailable %s of %d it asks for %s", g.MinAvailable, g.expected, asks)
	}
	return "it asks for " + asks
}

const byNumber = "give minAvailable as a number of pods"

func (g *guard) explainHopeless(t *tenant) shortage {
	start := g.refusal(t)
	why := shortage{causes: []diag.Related{{Span: t.At, Message: "it selects this"}}}
	unhealthy := xslices.Filter(g.tenants, func(t *tenant) bool { return t.Health != Ready })
	switch {
	case g.MinAvailable == nil && g.MaxUnavailable == nil:
		why.text, why.help = "it has neither minAvailable nor maxUnavailable", `add "maxUnavailable: 1", or remove the budget`
	case g.unscaled != nil:
		why.text = fmt.Sprintf("it goes by the replicas of its pods' controllers, and %s has no replicas", g.unscaled.workload())
		why.help = "give those pods labels that the budget does not select, or " + byNumber
	case g.expected == 0:
		why.text, why.help = "it goes by the replicas of its pods' controllers, and they have none", byNumber
	case len(unhealthy) > 0 && g.DisruptionsAllowed(g.expected, len(g.tenants)) > 0:
		why.text = fmt.Sprintf("%s, and has %d while %s is not ready", g.limit(), g.atBest(), unhealthy[0])
		if g.DesiredHealthy(g.expected) == 0 {
			why.text = "it has no healthy pod, and the API server then allows no eviction"
		}
		if why.help = "see why the pod is not ready"; t.Health == Unready && g.atBest() == 0 {
			why.help += `, or set "unhealthyPodEvictionPolicy: AlwaysAllow"`
		}
	case g.NeedsScale() && g.DisruptionsAllowed(g.expected, g.expected) > 0:
		why.text = fmt.Sprintf("%s, and only %d of them have a node", g.limit(), len(g.tenants))
		why.help = "get the others running; sclc why says what holds them up"
	default:
		why.text = fmt.Sprintf("%s, and selects %d", g.limit(), len(g.tenants))
		if why.help = `write "maxUnavailable: 1" in its place`; g.MaxUnavailable == nil && g.DisruptionsAllowed(1<<20, 1<<20) > 0 {
			why.help = "run more replicas, or " + why.help
		}
		if t.controller == nil || t.isTransient() {
			why.help = "lower minAvailable, or remove the budget"
		}
	}
	why.text = start + why.text
	return why
}

// explainStall says what a pod on the node that is being drained waits for.
func (d *drainer) explainStall(t *tenant) *stall {
	g := t.guards[0]
	stuck := &stall{guard: g, nodes: []int{d.draining}, after: slices.Clone(d.begun[:len(d.begun)-1]), held: t}
	start := g.refusal(t)
	if f := d.lingering(g); f != nil {
		stuck.text = fmt.Sprintf("%sit goes by the replicas of its pods' controllers, and selects the finished pod %s of a Job, which has no replicas", start, f.Name)
		stuck.causes = []diag.Related{{Span: f.At, Message: "the finished pod"}}
		stuck.help = "delete that Job, give its pods labels that the budget does not select, or " + byNumber
		return stuck
	}
	start += fmt.Sprintf("%s, and has %d", g.limit(), g.healthy)
	i := slices.IndexFunc(g.tenants, func(t *tenant) bool { return t.node == NoNode && t.Health == Ready && !t.isDaemon() })
	if i < 0 {
		stuck.text, stuck.help = start+" once a pod has gone that nothing creates again", "run its pods from a Deployment, or ask for fewer in the budget"
		return stuck
	}
	stuck.shortage = d.explainPending(g.tenants[i])
	stuck.text, stuck.help = start+" while "+stuck.text, stuck.help+"; or ask for fewer in the budget"
	return stuck
}

// explainPending says why a pod has no node.
func (d *drainer) explainPending(t *tenant) shortage {
	for earlier := t.earlier; earlier != nil; earlier = earlier.earlier {
		if !earlier.isHealthy() && !earlier.awaitsEarlier() {
			why := shortage{text: earlier.String() + " is not ready", help: "see why that pod is not ready"}
			if earlier.node == NoNode {
				why = d.explainPending(earlier)
			}
			why.text = fmt.Sprintf("%s is not created, since %s", t, why.text)
			return why
		}
	}
	defer d.onItsDisks(t)()
	v := d.survey(t.group, func(node int, _ []reason) bool { return node != d.draining })
	who := t.String()
	if t.left != NoNode {
		who += ", once evicted,"
	}
	if len(v.clauses) == 0 {
		return shortage{text: who + " has no other node to go to", help: "add a node"}
	}
	return shortage{text: v.after(who + " has no node"), causes: v.causes, help: v.helpWithRoom()}
}

// helpWithRoom is help for a pod like those that run, and so is not too large for the nodes.
func (v survey) helpWithRoom() string {
	if slices.ContainsFunc(v.nearest, func(why reason) bool { return why.kind != insufficient }) {
		return v.help()
	}
	return "lower the requests, or add nodes: --grow says how many"
}

// explainDisplaced tells of the pods that the drains have left with no node, and of some that had none for a time.
func (p *planner) explainDisplaced(d *drainer, waiting []*tenant) (found diag.List) {
	workloads := func(tenants []*tenant) []string { return xslices.Unique(xslices.Map(tenants, (*tenant).workload)) }
	stranded := xslices.Filter(d.at[NoNode], func(t *tenant) bool { return t.left != NoNode })
	for _, t := range xslices.UniqueBy(stranded, (*tenant).workload) {
		why := d.explainPending(t)
		why.groups, p.crowded = []*group{t.group}, true
		message := fmt.Sprintf("the drain of %s can cost %s a replica for good: once every node is back, %s", d.nodes[t.left].Name, t.workload(), why.text)
		found.Add(p.fault(why.diagnostic(code.LostReplicas, diag.Warning, message), subject(t.workload(), t.Namespace)))
	}
	if bare := xslices.Filter(d.at[gone], func(t *tenant) bool { return t.controller == nil }); len(bare) > 0 {
		found.Add(code.LostReplicas.Warning(bare[0].At, "the drains delete %s for good: nothing creates a bare Pod again, and kubectl drain refuses one without --force",
			spell.List(workloads(bare), "and")).WithHelp("run it from a Deployment"))
	}
	if waiting = xslices.Filter(waiting, func(t *tenant) bool { return t.node != NoNode }); len(waiting) > 0 {
		found.Add(code.LostReplicas.Note(waiting[0].At, "a pod of %s stays Pending until its node is uncordoned", spell.List(workloads(waiting), "and")).
			WithHelp("an upgrade that replaces the nodes must bring each new one up before it drains the next, and loses a local volume"))
	}
	return found
}

// doubts tells of the budgets whose pods may fare otherwise than the drains have it.
func (d *drainer) doubts() (found diag.List) {
	isShared := func(v volume) bool { return v.Access == cluster.OneNode && v.isMounted() && v.users.total > 1 }
	if partial := xslices.Filter(d.tenants, func(t *tenant) bool { return t.stored == nil && (t.Kind.Operator != nil || t.IsDeclared) }); len(partial) > 0 {
		found.Add(code.NotModelled.Note(partial[0].At, "the drains miss any budget that an operator or a chart makes for %s, and any that selects by a label that it adds",
			spell.List(xslices.Unique(xslices.Map(partial, (*tenant).workload)), "and")).WithHelp("plan the pods and the budgets as a cluster has them"))
	}
	for _, g := range d.guards {
		if i := slices.IndexFunc(g.tenants, func(t *tenant) bool { return t.hasOperator() && t.Kind.Operator == nil }); i >= 0 && g.NeedsScale() {
			found.Add(code.NotModelled.Note(g.LimitAt, "the budget %s goes by the replicas of %s, which is taken to have a scale subresource", g.Name, g.tenants[i].workload()).
				WithHelp("if it has none, no eviction is allowed: see ALLOWED DISRUPTIONS in kubectl get pdb"))
		}
		if i := slices.IndexFunc(g.tenants, func(t *tenant) bool { return slices.ContainsFunc(t.volumes, isShared) }); i >= 0 {
			found.Add(code.NotModelled.Note(g.LimitAt, "%s shares a ReadWriteOnce claim, and its pods are taken to land on one node again after a drain; the scheduler does not see to that",
				g.tenants[i].workload()).WithHelp("require the pods to share a node, or %s", ownClaims))
		}
	}
	return found
}
