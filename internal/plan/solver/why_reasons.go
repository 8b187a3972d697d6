package solver

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// FilterName is a filter of the scheduler, as the JSON output calls it.
type FilterName string

const (
	ByCordon          FilterName = "cordon"
	ByTaint           FilterName = "taint"
	ByNodeAffinity    FilterName = "node-affinity"
	ByResources       FilterName = "resources"
	ByHostPort        FilterName = "host-port"
	ByPodAffinity     FilterName = "pod-affinity"
	ByPodAntiAffinity FilterName = "pod-anti-affinity"
	BySpread          FilterName = "spread"
	ByVolume          FilterName = "volume"

	// These hold a pod back before any node is looked at.
	ByAdmission FilterName = "admission"
	ByGate      FilterName = "gate"
)

// Reason is why a pod cannot go to a node.
type Reason struct {
	*Cause
	Detail string // what is so of this node alone, if anything
	Free   int64  // of the Resource
}

// Cause is what the reasons of nodes that fail alike have in common. Those of one judgement share the pointer.
type Cause struct {
	Filter   FilterName
	Text     string
	Resource corev1.ResourceName // that is short, if one is
}

// Quantity writes an amount of a resource, which a quota may spell as requests.cpu.
func Quantity(name corev1.ResourceName, n int64) string {
	if strings.HasSuffix(string(name), ".cpu") {
		name = corev1.ResourceCPU
	}
	return amount(name, float64(n))
}

// Expressions writes a term as kubectl's --selector takes it.
func Expressions(t selector.Term) string {
	return strings.Join(xslices.Map(t.NodeExpressions(), func(e corev1.NodeSelectorRequirement) string {
		key, values := strings.Replace(e.Key, selector.NameField, "metadata.name", 1), strings.Join(e.Values, ",")
		switch {
		case e.Operator == corev1.NodeSelectorOpExists:
			return key
		case e.Operator == corev1.NodeSelectorOpDoesNotExist:
			return "!" + key
		case len(e.Values) > 1:
			return key + " " + strings.ToLower(string(e.Operator)) + " (" + values + ")"
		}
		return key + operatorSigns[e.Operator] + values
	}), ",")
}

var operatorSigns = map[corev1.NodeSelectorOperator]string{
	corev1.NodeSelectorOpIn: "=", corev1.NodeSelectorOpNotIn: "!=", corev1.NodeSelectorOpGt: ">", corev1.NodeSelectorOpLt: "<",
}

// Phrase names a constraint so that its owner can find it, as in "anti-affinity to app=web per zone".
func Phrase(c *ir.Constraint) string {
	noun, link, pods := c.Relation.Row().Noun, " to ", "no pod"
	switch {
	case c.FromNodeSelector:
		return "nodeSelector"
	case c.Relation == relation.NodeAffinity:
		return noun
	case c.Selector.IsAll():
		pods = "any pod"
	case len(c.Selector) > 0:
		pods = Expressions(c.Selector[0])
	}
	if c.Relation.IsSpread() {
		link = " of "
	}
	return noun + link + pods + " per " + selector.NodeKey(c.TopologyKey)
}

// wording puts the reasons against one subject into words.
type wording struct {
	*inquiry
	causes  map[reason]*Cause
	byText  map[string]*Cause
	counted map[*counter]map[int32]step // a pod in each domain
	details map[detailID]string
	advice  []string
}

type detailID struct {
	reason
	domain int32
}

func newWording(q *inquiry) *wording {
	return &wording{inquiry: q, causes: map[reason]*Cause{}, byText: map[string]*Cause{}, counted: map[*counter]map[int32]step{}, details: map[detailID]string{}}
}

func (w *wording) cause(filter FilterName, text string) *Cause {
	if w.byText[text] == nil {
		w.byText[text] = &Cause{Filter: filter, Text: text}
	}
	return w.byText[text]
}

func (w *wording) advise(help string) {
	if help != "" && !slices.Contains(w.advice, help) {
		w.advice = append(w.advice, help)
	}
}

func (w *wording) held() (all []Reason) {
	hold := func(filter FilterName, text string) { all = append(all, Reason{Cause: w.cause(filter, text)}) }
	w.group.checkAdmission(func(why reason) bool {
		if why.kind == refused {
			hold(ByAdmission, "the API server refuses it: "+w.group.Refusal.Text)
			w.advise(w.group.Refusal.Help)
		} else {
			c := w.group.charges[slices.IndexFunc(w.group.charges, func(c charge) bool { return c.quota == why.quota })]
			hold(ByAdmission, "the API server refuses it: "+c.state()+", and it takes "+c.format(float64(c.amount)))
		}
		return true
	})
	for _, gate := range w.subject.Gates {
		hold(ByGate, "the scheduler passes it over while it has the scheduling gate "+gate)
	}
	return all
}

func (w *wording) all(node int, reasons []reason) []Reason {
	all := make([]Reason, 0, len(reasons)+len(w.subject.Unbound))
	for _, claim := range w.subject.Unbound {
		all = append(all, Reason{Cause: w.cause(ByVolume, "the claim "+claim+" is not bound, and its class does not wait for a pod")})
		w.advise("see why the claim gets no volume: kubectl describe pvc " + claim + " -n " + w.group.Namespace)
	}
	for _, why := range reasons {
		isImplied := why.kind == outOfStock && slices.Contains(reasons, reason{kind: outOfReach, volume: why.volume})
		if !isImplied {
			all = append(all, w.one(node, why))
		}
	}
	return all
}

func (w *wording) one(node int, why reason) Reason {
	if why.kind == notSelected {
		return w.mismatch(node, why.constraint)
	}
	if w.causes[why] == nil {
		w.causes[why] = w.cause(w.common(why))
	}
	r := Reason{Cause: w.causes[why]}
	switch {
	case why.kind == insufficient:
		r.Resource = corev1.ResourceName(why.name)
		r.Free = max(w.free[node][slices.Index(w.resources, r.Resource)], 0)
	case why.counter != nil && len(w.nominees[node]) == 0:
		id := detailID{why, why.counter.domain[node]}
		if w.details[id] == "" {
			w.details[id] = w.inDomain(node, why)
		}
		r.Detail = w.details[id]
	case why.counter != nil:
		r.Detail = w.inDomain(node, why)
	}
	if kept := w.nomineesOn(node); len(kept) > 0 && r.Detail == "" && (why.kind == insufficient || why.counter != nil) {
		names := xslices.Map(kept, func(n nominee) string { return PodOn{n.Namespace, n.Pod, ""}.From(w.group.Namespace) })
		r.Detail = "room is kept for the nominated pod " + spell.List(names, "and")
	}
	return r
}

// common words what a reason says of every node that it holds against.
func (w *wording) common(why reason) (FilterName, string) {
	switch why.kind {
	case cordoned:
		return ByCordon, "cordoned"
	case tainted:
		taint := parseTaint(why.name)
		if cluster.IsCondition(taint) { // its value may be a time
			taint.Value = ""
		}
		return ByTaint, "tainted " + taint.ToString()
	case missingLabel:
		filter := BySpread
		if !why.constraint.Relation.IsSpread() {
			filter = ByPodAffinity
		}
		return filter, "no label " + why.name + ", which the pod's " + why.constraint.Relation.Row().Noun + " needs"
	case insufficient:
		if name := corev1.ResourceName(why.name); name != corev1.ResourcePods {
			asked := w.group.Requests[name]
			if !slices.ContainsFunc(w.nodes, func(n Node) bool { return n.Allocatable == nil || n.Allocatable[name] >= asked }) {
				w.advise("no node has that much " + why.name + " even when empty: add one that does, or ask for less")
			}
			return ByResources, "short of " + why.name + ": the pod asks for " + Quantity(name, asked)
		}
		return ByResources, "at its limit of pods"
	case portInUse:
		return ByHostPort, fmt.Sprintf("the host port %d/%s is taken", why.counter.port.Port, why.counter.port.Protocol)
	case antiAffine:
		if why.counter.repels {
			w.advise("relax the anti-affinity of the pods that are named above, or have it cease to select this one")
			return ByPodAntiAffinity, "ruled out by another pod's anti-affinity per " + selector.NodeKey(why.counter.key)
		}
		return ByPodAntiAffinity, "ruled out by the pod's " + Phrase(why.constraint)
	case noPartner:
		return ByPodAffinity, "no partner for the pod's " + Phrase(why.constraint)
	case skewed:
		return BySpread, fmt.Sprintf("over the pod's %s, with maxSkew %d", Phrase(why.constraint), why.constraint.MaxSkew)
	case claimInUse:
		text := "the claim " + why.volume.Claim + " is ReadWriteOncePod"
		if users := w.named(w.usersOf(why.volume)); len(users) > 0 {
			text += ", and " + users[0].Name + " has it"
		}
		return ByVolume, text
	case outOfReach:
		w.advise(why.volume.Reach.Help)
	case outOfStock:
		w.advise(why.volume.stock.help())
	default:
	}
	return ByVolume, survey{group: w.group}.text(why)
}

// inDomain says what a counter has counted in the domain of a node. It is "" if that is only nominees.
func (w *wording) inDomain(node int, why reason) string {
	c := why.counter
	domain := c.values[c.domain[node]]
	switch {
	case why.kind == skewed && c.isCap():
		if c.constraint.Relation == relation.Max {
			return fmt.Sprintf("%s has %d", domain, c.at(node))
		}
		return fmt.Sprintf("%s has %d, and the least counts as 0 with fewer than minDomains", domain, c.at(node))
	case why.kind == skewed:
		emptiest := w.emptiest(c)
		return fmt.Sprintf("%s has %d, and %s has %d", domain, c.at(node), c.values[emptiest], c.count.of(int32(emptiest)))
	case why.kind == noPartner && c.total > 0:
		return "there is none in " + domain
	case why.kind == noPartner && len(w.group.affinity) > 1:
		return "no pod on any " + c.noun() + " matches all of its affinity terms"
	case why.kind == noPartner:
		return "there is none on any node with that label"
	}
	if w.counted[c] == nil {
		w.counted[c] = map[int32]step{}
		for _, g := range c.members {
			for _, there := range g.stored.Nodes {
				w.counted[c][c.domain[there]] = step{g, there, deleted}
			}
		}
	}
	m, found := w.counted[c][c.domain[node]]
	if !found {
		return ""
	}
	pod := w.named([]step{m})[0]
	text := pod.From(w.group.Namespace)
	if m.group.isTerminating() {
		text += ", which is terminating,"
	}
	if text += " is on " + pod.Node; c.at(node) > 1 {
		text += fmt.Sprintf(", with %d more in the same %s", c.at(node)-1, c.noun())
	}
	return text
}

// emptiest returns the domain that a spread measures its skew from.
func (w *wording) emptiest(c *counter) (least int) {
	least = -1
	for d, nodes := range c.eligibleNodes {
		if nodes > 0 && (least < 0 || c.count.of(int32(d)) < c.count.of(int32(least))) {
			if least = d; c.levels[c.floor] > 0 && int(c.count.of(int32(d))) == c.floor {
				break
			}
		}
	}
	return least
}

func (w *wording) mismatch(node int, c *ir.Constraint) Reason {
	if name := w.subject.TiedTo; name != "" && name != w.nodes[node].Name && c.Selector.HasKey(selector.NameField) {
		return Reason{Cause: w.cause(ByNodeAffinity, "not "+name+", to which its DaemonSet has tied the pod")}
	}
	_, unmet := nearestTerm(c.Selector, w.nodeLabels[node])
	if len(unmet) == 0 {
		return Reason{Cause: w.cause(ByNodeAffinity, "not selected: no node can match the pod's "+Phrase(c))}
	}
	id, which := reason{kind: notSelected, constraint: c, name: unmet.ID()}, "the pod's "
	if len(c.Selector) > 1 {
		which = "the nearest term of the pod's "
	}
	if w.causes[id] == nil {
		w.causes[id] = w.cause(ByNodeAffinity, "not selected: "+which+Phrase(c)+" asks for "+Expressions(unmet))
	}
	has := xslices.Map(unmet, func(r selector.Req) string {
		if value, has := w.nodeLabels[node].Get(r.Key); has {
			return Expressions(selector.Term{selector.In(r.Key, value)})
		}
		return "no label " + r.Key
	})
	return Reason{Cause: w.causes[id], Detail: "it has " + spell.List(has, "and")}
}

// nearestTerm returns the term of which some labels meet the most, and the requirements of it that they do not.
func nearestTerm(set selector.Set, labels selector.Labels) (index int, unmet selector.Term) {
	for i, term := range set {
		if these := xslices.Filter(term, func(r selector.Req) bool { return !(selector.Term{r}).Matches(labels) }); i == 0 || len(these) < len(unmet) {
			index, unmet = i, these
		}
	}
	return index, unmet
}

// parseTaint undoes Taint.ToString.
func parseTaint(text string) corev1.Taint {
	colon := strings.LastIndexByte(text, ':')
	key, value, _ := strings.Cut(text[:colon], "=")
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(text[colon+1:])}
}
