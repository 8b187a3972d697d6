package solver

import (
	"math"
	"slices"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// topology numbers the values of a node label.
type topology struct {
	key     string
	domain  []int32 // by node; -1 without the label
	values  []string
	nodes   [][]int32 // by domain
	perNode bool      // no two nodes share a domain
}

type topologyID struct {
	key   string
	total bool
}

// topology returns the domains of a key. The node's name is a key too.
func (s *state) topology(key string) *topology { return s.domainsOf(topologyID{key, false}) }

// partition is topology, with one more domain for the nodes that lack the label.
func (s *state) partition(key string) *topology { return s.domainsOf(topologyID{key, true}) }

func (s *state) perNode() *topology { return s.topology(selector.NameField) }

func (s *state) domainsOf(id topologyID) *topology {
	if t := s.topologies[id]; t != nil {
		return t
	}
	t := &topology{key: id.key, domain: make([]int32, len(s.nodes)), perNode: true}
	numbers := map[string]int32{}
	for i, labels := range s.nodeLabels {
		value, has := labels.Get(id.key)
		d, seen := numbers[value]
		switch {
		case !has && !id.total:
			t.domain[i] = -1
			continue
		case seen:
			t.perNode = false
		default:
			d = int32(len(t.values))
			numbers[value] = d
			t.values, t.nodes = append(t.values, value), append(t.nodes, nil)
		}
		t.domain[i], t.nodes[d] = d, append(t.nodes[d], int32(i))
	}
	s.topologies[id] = t
	return t
}

// counter counts the pods of some groups in each domain.
type counter struct {
	*topology
	constraint *ir.Constraint // nil for a host port, a claim, and a DaemonSet's one pod to a node
	port       *cluster.HostPort
	owner      *group   // whose constraint it is; one of them, if several share the counter
	repels     bool     // it counts the pods that have the constraint, and not those that it selects
	members    []*group // in order of id
	count      tally
	isTracked  bool
	total      int
	weight     int // of a preferred constraint; negative to keep apart

	// Of a spread.
	*eligibility
	levels []int32 // how many eligible domains hold each number of pods
	floor  int     // no level below it has a domain
}

// eligibility is the nodes whose pods a spread counts. The spreads that choose alike share one.
type eligibility struct {
	over          *topology
	eligible      []bool  // by node
	eligibleNodes []int32 // by domain
	domains       int32   // that have some
	losesNodes    bool    // a lost node is not eligible
	losesCordoned bool    // nor is one that a drain cordons
	users         []*counter
}

// track starts a counter from the pods that are placed, and keeps it up to date.
func (c *counter) track() *counter {
	c.count, c.isTracked = newTally(len(c.values)), true
	if c.eligibility != nil {
		c.levels, c.users = []int32{c.domains}, append(c.users, c)
	}
	for _, m := range c.members {
		m.countedBy = append(m.countedBy, c)
		for _, node := range m.on {
			c.add(int(node), 1)
		}
	}
	return c
}

// untrack ends a spread's counter that was made for a trial.
func (c *counter) untrack() {
	c.users = withoutLast(c.users, c)
	for _, m := range c.members {
		m.countedBy = withoutLast(m.countedBy, c)
	}
}

func (c *counter) add(node int, by int32) {
	d := c.domain[node]
	if d < 0 || c.eligibility != nil && !c.eligible[node] {
		return
	}
	before := c.count.of(d)
	c.count.set(d, before+by)
	c.total += int(by)
	if c.eligibility != nil && c.eligibleNodes[d] > 0 {
		c.level(before, -1)
		c.level(before+by, 1)
	}
}

// level changes the number of domains that hold so many pods.
func (c *counter) level(pods, by int32) {
	for int(pods) >= len(c.levels) {
		c.levels = append(c.levels, 0)
	}
	c.levels[pods] += by
	c.floor = min(c.floor, int(pods))
}

// setLost takes an eligible node out of the spreads, or with -1 brings it back.
func (e *eligibility) setLost(node int, by int32) {
	if !e.eligible[node] {
		return
	}
	d := e.over.domain[node]
	before := e.eligibleNodes[d]
	e.eligibleNodes[d] -= by
	if min(before, e.eligibleNodes[d]) == 0 {
		e.domains -= by
		for _, c := range e.users {
			c.level(c.count.of(d), -by)
		}
	}
}

// highest returns the most pods that an eligible domain of a spread holds.
func (c *counter) highest() int {
	pods := len(c.levels) - 1
	for pods > 0 && c.levels[pods] == 0 {
		pods--
	}
	return pods
}

func (c *counter) at(node int) int32 {
	if d := c.domain[node]; d >= 0 {
		return c.count.of(d)
	}
	return 0
}

func (c *counter) has(g *group) bool {
	_, found := slices.BinarySearchFunc(c.members, g.id, func(m *group, id int) int { return m.id - id })
	return found
}

func (c *counter) isAffinity() bool {
	return c.constraint != nil && c.constraint.Requires(relation.PodAffinity)
}

// isCap reports whether a spread takes the global minimum to be 0.
func (c *counter) isCap() bool {
	return c.constraint.Relation == relation.Max || c.domains < max(c.constraint.MinDomains, 1)
}

// spreadLimit returns the most pods that a domain may hold already, if the spread is to let in one more of g.
func (c *counter) spreadLimit(g *group) int {
	limit := int(c.constraint.MaxSkew)
	if !c.isCap() {
		for c.levels[c.floor] == 0 {
			c.floor++
		}
		limit += c.floor
	}
	if c.has(g) {
		limit--
	}
	return limit
}

// fullest bounds the pods in one domain, if a spread counts so many in all: each other domain had at most the skew fewer.
func (c *counter) fullest(pods int) int {
	skew := int(c.constraint.MaxSkew)
	if c.isCap() {
		return skew
	}
	return (pods + skew*int(c.domains-1)) / int(c.domains)
}

// mostInDomain returns the most pods that a spread lets one domain hold, given so many in each: the skew above the
// emptiest domain. That domain is -1 if the global minimum is taken to be 0.
func (c *counter) mostInDomain(pods counts) (most, emptiest int) {
	if c.isCap() {
		return int(c.constraint.MaxSkew), -1
	}
	least := math.MaxInt32
	for d, nodes := range c.eligibleNodes {
		if nodes > 0 && pods[d] < least {
			least, emptiest = pods[d], d
		}
	}
	return least + int(c.constraint.MaxSkew), emptiest
}
