package solver

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// Layout is where every pod is once the change is applied. If they do not fit, it is as many as a greedy pass places.
type Layout struct {
	Pods   []Pod
	Losses []Loss // none unless the pods fit
}

type Pod struct {
	Workload *ir.Workload // the same for all its replicas
	Name     string       // "" if it is not known
	Requests Resources
	Node     int  // among those of the Cluster, or NoNode
	Planned  bool // its node is the plan's choice
	Applied  bool // its workload is among the manifests
}

// Loss is what becomes of the pods of one zone or one node.
type Loss struct {
	Noun, Domain string // as in "zone" and "zone-a"
	Nodes        []int
	Moves        []Move // one for each pod there, but for those that belong to their node, as a DaemonSet's do
	Decided      bool   // or else the time ran out, and a pod with no node may yet find one
}

type Move struct {
	Pod int    // among those of the Layout
	To  int    // a node, or NoNode
	Why string // it does not come back
}

func (p pod) export() Pod {
	return Pod{Workload: p.owner.Template.Workload, Name: p.Member.Name, Requests: p.Requests, Node: p.node, Planned: p.isPlanned(), Applied: p.owner.Applied}
}

// fewNodes is the most whose losses a layout shows unasked.
const fewNodes = 100

// layout has the losses that were asked about, and while time remains those of each zone and of a few nodes.
func (p *planner) layout(s *state) *Layout {
	pods := s.roster()
	layout, onNode := &Layout{Pods: xslices.Map(pods, pod.export)}, make([][]int, len(s.nodes))
	for i, pod := range pods {
		if pod.node != NoNode && !pod.Kind.OnePerNode {
			onNode[pod.node] = append(onNode[pod.node], i)
		}
	}
	for _, t := range []*topology{s.failureDomains(corev1.LabelTopologyZone), s.perNode()} {
		losses := p.losses[t]
		for d := len(losses); d < len(t.values) && len(t.values) <= fewNodes && !p.timed.Spent(); d++ {
			losses = append(losses, p.lose(s, t.nodes[d]))
		}
		for d, l := range losses {
			shown := Loss{Noun: t.noun(), Domain: t.values[d], Nodes: xslices.Map(t.nodes[d], func(node int32) int { return int(node) }), Decided: l.isDecided}
			back := map[*group][]int{}
			for _, m := range l.back {
				back[m.group] = append(back[m.group], m.node)
			}
			for _, node := range shown.Nodes {
				for _, i := range onNode[node] {
					g, move := pods[i].group, Move{Pod: i, To: NoNode}
					if len(back[g]) > 0 {
						move.To, back[g] = back[g][0], back[g][1:]
					} else if f := slices.IndexFunc(l.shortfalls, func(f shortfall) bool { return slices.Contains(f.workloads, g.owner) }); f >= 0 {
						move.Why = l.shortfalls[f].text
					}
					shown.Moves = append(shown.Moves, move)
				}
			}
			layout.Losses = append(layout.Losses, shown)
		}
	}
	return layout
}
