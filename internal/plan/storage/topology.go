package storage

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// topology is what a volume or a class asks of a node.
type topology struct {
	id    string                           // "" if it asks nothing
	terms []corev1.NodeSelectorTerm        // none if any node will do
	zones []corev1.NodeSelectorRequirement // from a volume's own labels
}

// zoneKeys are the labels that the scheduler holds a volume and a node to, each with the node's label that may stand in for it.
var zoneKeys = [][2]string{
	{corev1.LabelTopologyZone, corev1.LabelTopologyZone}, {corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone},
	{corev1.LabelTopologyRegion, corev1.LabelTopologyRegion}, {corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
}

func in(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func newTopology(terms []corev1.NodeSelectorTerm, labels selector.Labels) topology {
	t := topology{terms: terms}
	for _, key := range zoneKeys {
		value, _ := labels.Get(key[0])
		if values := strings.Split(value, "__"); !slices.Contains(values, "") {
			t.zones = append(t.zones, in(key[0], values...))
		}
	}
	if len(t.terms)+len(t.zones) > 0 {
		t.id = fmt.Sprintf("%q%q", t.terms, t.zones)
	}
	return t
}

// inZones is true of a node with no such label at all.
func (t topology) inZones(labels map[string]string) bool {
	labelled, matches := false, true
	for _, key := range zoneKeys {
		value, ok := labels[key[0]]
		if labelled = labelled || ok; !ok {
			value = labels[key[1]]
		}
		for _, zone := range t.zones {
			matches = matches && (zone.Key != key[0] || slices.Contains(zone.Values, value))
		}
	}
	return matches || !labelled
}

// NodeKeys returns the labels of a node that the volumes and classes go by, some perhaps twice.
func NodeKeys(objects []Object) (keys []string) {
	for _, o := range objects {
		var t topology
		if o.volume != nil {
			t = o.volume.topology
		} else if o.class != nil {
			t = o.class.allowed
		}
		for _, term := range append(slices.Clip(t.terms), corev1.NodeSelectorTerm{MatchExpressions: t.zones}) {
			keys = append(keys, xslices.Map(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) string { return e.Key })...)
		}
	}
	return keys
}

func isZoneKey(key string) bool { return strings.HasSuffix(key, "/zone") }

// String gives the place with its preposition, as in "in zone-a".
func (t topology) String() string {
	var places []string
	for _, term := range t.terms {
		places = append(places, describe(term.MatchExpressions))
	}
	places = xslices.Unique(places)
	if len(t.zones) == 0 {
		return spell.List(places, "or")
	}
	if zones := describe(t.zones); len(places) > 0 && !slices.Equal(places, []string{zones}) {
		return spell.List(places, "or") + ", and by its labels " + zones
	}
	return describe(t.zones)
}

func describe(all []corev1.NodeSelectorRequirement) string {
	var parts []string
	for _, e := range all {
		values := spell.List(e.Values, "or")
		switch {
		case e.Operator != corev1.NodeSelectorOpIn:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("on nodes with %s %s %s", e.Key, e.Operator, values)))
		case e.Key == corev1.LabelHostname:
			parts = append(parts, "on the node "+values)
		case isZoneKey(e.Key), strings.HasSuffix(e.Key, "/region"):
			parts = append(parts, "in "+values)
		default:
			parts = append(parts, fmt.Sprintf("on nodes with %s=%s", e.Key, values))
		}
	}
	if len(parts) == 0 {
		return "on no node"
	}
	return strings.Join(xslices.Unique(parts), " and ")
}

// atlas finds the nodes of each topology once.
type atlas struct {
	nodes   []corev1.Node // with labels alone, which is all that the scheduler shows a volume's affinity
	named   map[string]int32
	byLabel map[selector.Label][]int32
	keys    map[string]bool
	areas   map[string]*area // by the topology's id
	reaches map[reachID]*cluster.Reach
	nowhere *area
}

// area is the nodes that a topology allows.
type area struct {
	place string
	nodes []int32
	has   []bool // by node
}

type reachID struct {
	area        *area
	where, help string
}

func newAtlas(nodes []cluster.Node) *atlas {
	a := &atlas{
		nodes: make([]corev1.Node, len(nodes)), named: map[string]int32{}, byLabel: map[selector.Label][]int32{}, keys: map[string]bool{},
		areas: map[string]*area{}, reaches: map[reachID]*cluster.Reach{}, nowhere: &area{has: make([]bool, len(nodes))},
	}
	for i, node := range nodes {
		a.named[node.Name], a.nodes[i].Labels = int32(i), make(map[string]string, len(node.Labels))
		for _, label := range node.Labels {
			a.nodes[i].Labels[label.Key], a.keys[label.Key] = label.Value, true
			a.byLabel[label] = append(a.byLabel[label], int32(i))
		}
	}
	return a
}

func (a *atlas) area(t topology) *area {
	if found := a.areas[t.id]; found != nil {
		return found
	}
	found := &area{place: t.String(), has: a.nowhere.has}
	affinity := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: t.terms})
	for _, i := range a.candidates(t.terms) {
		// A term that is not valid matches no node.
		if matches, _ := affinity.Match(&a.nodes[i]); (matches || len(t.terms) == 0) && t.inZones(a.nodes[i].Labels) {
			found.nodes = append(found.nodes, i)
		}
	}
	if len(found.nodes) > 0 {
		found.has = make([]bool, len(a.nodes))
	}
	for _, i := range found.nodes {
		found.has[i] = true
	}
	a.areas[t.id] = found
	return found
}

// candidates returns, in order, every node that the terms match, and perhaps some that they do not.
func (a *atlas) candidates(terms []corev1.NodeSelectorTerm) (all []int32) {
	indexed := len(terms) > 0
	for _, term := range terms {
		var anchor *corev1.NodeSelectorRequirement
		fewest := 0
		for _, e := range term.MatchExpressions {
			count := 0
			for _, value := range e.Values {
				count += len(a.byLabel[selector.Label{Key: e.Key, Value: value}])
			}
			if e.Operator == corev1.NodeSelectorOpIn && (anchor == nil || count < fewest) {
				anchor, fewest = &e, count
			}
		}
		if indexed = anchor != nil; !indexed {
			break
		}
		for _, value := range anchor.Values {
			all = append(all, a.byLabel[selector.Label{Key: anchor.Key, Value: value}]...)
		}
	}
	if indexed {
		return xslices.SortedUnique(all)
	}
	all = make([]int32, len(a.nodes))
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// reach is nil if the topology allows every node. The verb comes before its place, as "lies" does.
func (a *atlas) reach(t topology, verb, help string) *cluster.Reach {
	found := a.area(t)
	switch len(found.nodes) {
	case len(a.nodes):
		return nil
	case 0:
		return a.intern(reachID{found, verb + " " + found.place + ", which matches none of the nodes", help})
	}
	return a.intern(reachID{found, verb + " " + found.place, help})
}

// refusal is the reach of a claim that gets no volume.
func (a *atlas) refusal(where, help string) *cluster.Reach {
	return a.intern(reachID{a.nowhere, where, help})
}

func (a *atlas) intern(id reachID) *cluster.Reach {
	if a.reaches[id] == nil {
		a.reaches[id] = &cluster.Reach{Nodes: id.area.has, Where: id.where, Help: id.help}
	}
	return a.reaches[id]
}
