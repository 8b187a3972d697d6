package nodepool

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// maxNodes bounds the nodes of all pools together.
const maxNodes = 1000

// shape is nodes of one pool that differ only in their names.
type shape struct {
	pool     *Pool
	labels   selector.Labels
	replicas int
	last     *ir.Workload // whose replicas were counted last
}

type supplier struct {
	existing []cluster.Node
	values   map[string][]string // of each label that was looked up in the existing nodes
	shapes   []*shape
	byLabels map[string]*shape
	cutShort *Pool // the first of which nodes were left out
	notes    diag.List
}

// Supply returns nodes that the pools could launch for the workloads: of each shape, one for each replica that could use
// it, and one for a surge. Of two pools with one name the last counts. The notes say what was assumed or left out.
func Supply(pools []Pool, existing []cluster.Node, workloads []*ir.Workload) ([]cluster.Node, diag.List) {
	s := supplier{existing: existing, values: map[string][]string{}, byLabels: map[string]*shape{}}
	pools = applied(pools)
	workloads = xslices.Filter(workloads, func(w *ir.Workload) bool { return len(pools) > 0 && w.Replicas > 0 && getsNodes(w) })
	for _, p := range pools {
		if p.static && len(workloads) > 0 {
			s.note(p.At, "give its nodes with --cluster", "the NodePool %s keeps a fixed number of nodes, and only those that exist are planned", p.Name)
		}
	}
	for _, w := range workloads {
		d := demandOf(w)
		if d.tooLarge {
			s.note(w.At, "give it fewer node terms", "%s has too many node terms to work out what a NodePool could supply for it", w)
		}
		for i := range pools {
			for _, term := range d.nodes {
				if nodes, obstacles := pools[i].offer(term, d.tolerations); len(obstacles) == 0 {
					s.order(&pools[i], nodes, d.topologyKeys, w)
				}
			}
		}
	}
	nodes := s.launch()
	if s.cutShort != nil {
		s.note(s.cutShort.At, "plan fewer workloads at once", "only %d new nodes are tried, though the NodePool %s could supply more", maxNodes, s.cutShort.Name)
	}
	return nodes, xslices.UniqueBy(s.notes, func(d diag.Diagnostic) string { return d.Message })
}

func (s *supplier) note(at diag.Span, help, format string, args ...any) {
	s.notes.Add(code.NotModelled.Note(at, format, args...).WithHelp("%s", help))
}

// order counts a workload's replicas towards a shape in each zone, and in each domain of its topology keys.
func (s *supplier) order(p *Pool, nodes selector.Term, topologyKeys []string, w *ir.Workload) {
	if len(p.limits) > 0 {
		s.note(p.At, "compare its limits with its status.resources and with the pods' requests",
			"the NodePool %s is taken to have room under its limits for every node that is needed", p.Name)
	}
	combinations := []selector.Labels{nil}
	for _, r := range nodes {
		if r.SubsetOf(selector.Missing(r.Key)) {
			continue
		}
		isTopology := slices.ContainsFunc(topologyKeys, func(key string) bool { return p.provider.key(key) == r.Key })
		values := s.choices(p, r, isTopology)
		if !isTopology && r.Key != corev1.LabelTopologyZone {
			values = values[:min(len(values), 1)]
		}
		var longer []selector.Labels
		for _, labels := range combinations {
			for _, value := range values[:min(len(values), maxNodes+1-len(longer))] {
				longer = append(longer, append(slices.Clip(labels), selector.Label{Key: r.Key, Value: value}))
			}
		}
		combinations = longer
	}
	for _, labels := range combinations {
		id := labels.Term().ID()
		if s.byLabels[id] == nil {
			if len(s.shapes) == maxNodes {
				s.cut(p)
				continue
			}
			s.byLabels[id] = &shape{pool: p, labels: labels}
			s.shapes = append(s.shapes, s.byLabels[id])
		}
		if sh := s.byLabels[id]; sh.last != w { // workloads may keep away from each other too, so their counts add up
			sh.last, sh.replicas = w, sh.replicas+min(w.Replicas, maxNodes)
		}
	}
}

// choices returns the values that a new node could have for a label, the likeliest first.
func (s *supplier) choices(p *Pool, r selector.Req, isTopology bool) []string {
	inUse := s.inUse(r.Key)
	seen := xslices.Filter(inUse, r.Allows)
	switch {
	case r.Key == corev1.LabelTopologyRegion && len(inUse) > 0: // Karpenter stays in the cluster's region
		return seen
	case r.IsIn():
		if unseen := xslices.Filter(r.Values, func(v string) bool { return !slices.Contains(seen, v) }); r.Key == corev1.LabelTopologyZone && !p.allows.Get(r.Key).IsIn() && len(unseen) > 0 {
			s.note(p.At, "check the spelling, and list the pool's zones in its requirements",
				"the NodePool %s is taken to reach %s, where there is no node yet", p.Name, spell.List(unseen, "and"))
		}
		value, isUsual := usual.Get(r.Key)
		return slices.Concat(xslices.Partition(r.Values, func(v string) bool { return isUsual && v == value }))
	case isTopology || r.Key == corev1.LabelTopologyZone && len(seen) == 0 && len(inUse) > 0:
		s.note(p.At, "list them in its requirements, with the operator In",
			"the NodePool %s does not list its values for %s, so it is taken to have %s", p.Name, r.Key, assumed(seen))
	}
	if len(seen) > 0 {
		return seen
	}
	return madeUp(r)
}

func assumed(seen []string) string {
	if len(seen) == 0 {
		return "just one"
	}
	return "only " + spell.List(seen, "and")
}

// madeUp returns one value for a requirement that lists none, unless it rules out each number in its range.
func madeUp(r selector.Req) []string {
	for i := range int64(len(r.Values) + 1) {
		value := fmt.Sprint("new-", i+1)
		if r.Range != nil {
			value = strconv.FormatInt(r.Range.Min+i, 10)
		}
		if r.Allows(value) {
			return []string{value}
		}
	}
	return nil
}

func (s *supplier) inUse(key string) []string {
	values, known := s.values[key]
	if !known {
		for _, n := range s.existing {
			if value, has := n.Labels.Get(key); has {
				values = append(values, value)
			}
		}
		values = xslices.SortedUnique(values)
		s.values[key] = values
	}
	return values
}

func (s *supplier) cut(p *Pool) {
	if s.cutShort == nil {
		s.cutShort = p
	}
}

// launch takes the shapes in turn, so that each has its share if the nodes run out.
func (s *supplier) launch() (nodes []cluster.Node) {
	taken := map[string]bool{}
	for _, n := range s.existing {
		hostname, _ := n.Labels.Get(corev1.LabelHostname)
		taken[n.Name], taken[hostname] = true, true
	}
	numbers := map[*Pool]int{}
	for round, short := 0, s.shapes; len(short) > 0; round++ {
		for _, sh := range short {
			if len(nodes) == maxNodes {
				s.cut(sh.pool)
				return nodes
			}
			name := ""
			for name == "" || taken[name] {
				numbers[sh.pool]++
				name = fmt.Sprintf("new-%s-%d", sh.pool.Name, numbers[sh.pool])
			}
			nodes = append(nodes, sh.node(name))
		}
		short = xslices.Filter(short, func(sh *shape) bool { return sh.replicas > round })
	}
	return nodes
}

func (sh *shape) node(name string) cluster.Node {
	labels := slices.Clone(sh.labels)
	for _, a := range sh.pool.provider.aliases() {
		if value, has := sh.labels.Get(a.of); has {
			labels = append(labels, selector.Label{Key: a.key, Value: value})
		}
	}
	return cluster.Node{Name: name, Labels: labels.With(corev1.LabelHostname, name), Taints: sh.pool.taints, Pool: sh.pool.Name}
}
