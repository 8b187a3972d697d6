package solver

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// Layout is where every pod is once the change is applied. If they do not fit, it is as many as a greedy pass places.
type Layout struct {
	Pods    []Pod
	Losses  []Loss // none unless the pods fit
	Untried []Untried
}

type Pod struct {
	Workload *ir.Workload // the same for all its replicas
	Name     string       // "" if it is not known
	Requests Resources
	Node     int  // among those of the Cluster, or NoNode; if the pods fit, it has none only because it is evicted
	Planned  bool // its node is the plan's choice
	Applied  bool // its workload is among the manifests
}

// Loss is what becomes of the pods of one zone or one node.
type Loss struct {
	Noun, Domain string // as in "zone" and "zone-a"
	Nodes        []int
	Moves        []Move // one for each pod there, but for those that belong to their node, as a DaemonSet's do
	Decided      bool   // or else the time ran out, and a pod with no node may yet find one
	Asked        bool   // by the Options, so the findings tell of it
}

// Untried is the zones or the nodes that have no Loss.
type Untried struct {
	Noun    string
	Count   int
	TooMany bool // there are more than FewDomains; or else the time ran out
}

type Move struct {
	Pod int    // among those of the Layout
	To  int    // a node, or NoNode
	Why string // it does not come back
}

func (p pod) export() Pod {
	return Pod{Workload: p.owner.Template.Workload, Name: p.Name, Requests: p.Requests, Node: p.node, Planned: p.isPlanned(), Applied: p.owner.Applied}
}

// FewDomains is the most zones, or nodes, whose losses a layout shows unasked.
const FewDomains = 100

// layout has the losses that were asked about, and while time remains those of a few zones and a few nodes.
func (p *planner) layout(s *state) *Layout {
	pods := s.roster()
	layout, onNode := &Layout{Pods: xslices.Map(pods, pod.export)}, make([][]int, len(s.nodes))
	layout.addEvictions(s, pods, p.history)
	for i, pod := range pods {
		if pod.node != NoNode && !pod.Kind.OnePerNode {
			onNode[pod.node] = append(onNode[pod.node], i)
		}
	}
	// What a NodePool could supply, and need not, is not there to be lost.
	exists := func(node int32) bool { return s.nodes[node].Pool == "" || len(onNode[node]) > 0 }
	for _, t := range []*topology{s.failureDomains(corev1.LabelTopologyZone), s.perNode()} {
		var domains []int
		for d, nodes := range t.nodes {
			if slices.ContainsFunc(nodes, exists) {
				domains = append(domains, d)
			}
		}
		for i, d := range domains {
			shown := Loss{Noun: t.noun(), Domain: t.values[d], Nodes: xslices.Map(t.nodes[d], func(node int32) int { return int(node) }), Asked: d < len(p.losses[t])}
			if tooMany := len(domains) > FewDomains; shown.Asked {
				shown.addMoves(p.losses[t][d], pods, onNode)
			} else if tooMany || p.timed.Spent() {
				layout.Untried = append(layout.Untried, Untried{t.noun(), len(domains) - i, tooMany})
				break
			} else {
				shown.addMoves(p.lose(s, t.nodes[d], nil), pods, onNode)
			}
			layout.Losses = append(layout.Losses, shown)
		}
	}
	return layout
}

// addEvictions marks the victims of preemption that found another node as planned, and adds those that found none.
func (l *Layout) addEvictions(s *state, pods []pod, history []step) {
	again := map[step]int{}
	for _, m := range history {
		if m.kind == placed && m.group.isKept() {
			again[m]++
		}
	}
	for i, p := range slices.Backward(pods) { // the roster has the latest arrivals last
		if m := (step{p.group, p.node, placed}); again[m] > 0 {
			again[m]--
			l.Pods[i].Planned = true
		}
	}
	missing := s.evictedForGood(history)
	for _, g := range s.having(missing) {
		for range missing[g.id] {
			l.Pods = append(l.Pods, g.nth(0, NoNode).export())
		}
	}
}

func (shown *Loss) addMoves(l loss, pods []pod, onNode [][]int) {
	shown.Decided = l.isDecided
	back, why := map[*group][]int{}, map[*workload]string{}
	for _, m := range l.back {
		back[m.group] = append(back[m.group], m.node)
	}
	for _, f := range l.shortfalls {
		for _, w := range f.workloads {
			why[w] = cmp.Or(why[w], f.text)
		}
	}
	for _, node := range shown.Nodes {
		for _, i := range onNode[node] {
			g, move := pods[i].group, Move{Pod: i, To: NoNode}
			if len(back[g]) > 0 {
				move.To, back[g] = back[g][0], back[g][1:]
			} else {
				move.Why = why[g.owner]
			}
			shown.Moves = append(shown.Moves, move)
		}
	}
}
