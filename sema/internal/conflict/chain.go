package conflict

import (
	"iter"
	"slices"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// link is a pod in a chain. It stays valid after the search has moved on.
type link struct {
	pod                  *pod
	depth                int
	key                  string // that ties it to the link before
	before, touchyBefore *link
	carefree             bool // no pod up to here is touchy
	gaps                 []gap
	inherited, nodes     selector.Set // where it may run, before and after its own node rules

	aims     selector.Labels // under which its anti-affinity is filed
	shadowed int             // the entry of chain.latest that it replaced
}

// gap is the latest link that is tied by a topology key wider than a node.
type gap struct {
	key   string
	depth int
}

// since returns the depth from which on every pod shares l's domain of the key.
func (l *link) since(key string) (depth int) {
	for _, g := range l.gaps {
		if !kube.Within(g.key, key) {
			depth = max(depth, g.depth)
		}
	}
	return depth
}

// chain is the links so far, filed by label so that a new link costs the same however long the chain is.
type chain struct {
	links  []*link
	held   map[selector.Label][]*link
	aimed  map[selector.Label][]aim
	latest map[*pod]int // 1 + the depth of a pod's latest link
}

type aim struct {
	*link
	demand *demand
}

// extend returns a link that would follow the chain's end.
func (c *chain) extend(p *pod, key string, budget selector.Budget) *link {
	l := &link{pod: p, key: key, depth: len(c.links), carefree: !p.touchy, inherited: selector.All()}
	if l.depth > 0 {
		last := c.links[l.depth-1]
		l.before, l.touchyBefore, l.carefree = last, last.touchyBefore, l.carefree && last.carefree
		if last.pod.touchy {
			l.touchyBefore = last
		}
		if l.gaps, l.inherited = last.gaps, carry(last.nodes, key, budget); !kube.Within(key, "") {
			l.gaps = append(slices.DeleteFunc(slices.Clone(l.gaps), func(g gap) bool { return g.key == key }), gap{key, l.depth})
		}
	}
	l.nodes = l.inherited
	return l
}

func (c *chain) push(l *link, apart []*demand) {
	if c.held == nil {
		c.held, c.aimed, c.latest = map[selector.Label][]*link{}, map[selector.Label][]aim{}, map[*pod]int{}
	}
	c.links = append(c.links, l)
	l.shadowed, c.latest[l.pod] = c.latest[l.pod], l.depth+1
	for _, fact := range l.pod.Labels.Known() {
		c.held[fact] = append(c.held[fact], l)
	}
	for _, d := range apart {
		for _, anchor := range d.anchors() {
			l.aims, c.aimed[anchor] = append(l.aims, anchor), append(c.aimed[anchor], aim{l, d})
		}
	}
}

func (c *chain) pop() {
	l := c.links[len(c.links)-1]
	c.links, c.latest[l.pod] = c.links[:l.depth], l.shadowed
	for _, fact := range l.pod.Labels.Known() {
		c.held[fact] = c.held[fact][:len(c.held[fact])-1]
	}
	for _, anchor := range l.aims {
		c.aimed[anchor] = c.aimed[anchor][:len(c.aimed[anchor])-1]
	}
}

// holders yields the links from a depth on that hold one of the labels, the nearest first.
func (c *chain) holders(labels selector.Labels, depth int) iter.Seq[*link] {
	return func(yield func(*link) bool) {
		for _, label := range labels {
			links := c.held[label]
			if label == anyPod {
				links = c.links
			}
			for i := len(links) - 1; i >= 0 && links[i].depth >= depth; i-- {
				if !yield(links[i]) {
					return
				}
			}
		}
	}
}

// aimedAt yields the anti-affinity in the chain that could select a pod with the labels, the nearest first.
func (c *chain) aimedAt(labels selector.Labels) iter.Seq2[*link, *demand] {
	return func(yield func(*link, *demand) bool) {
		for i := 0; i <= len(labels); i++ {
			label := anyPod
			if i < len(labels) {
				label = labels[i]
			}
			for _, a := range slices.Backward(c.aimed[label]) {
				if !yield(a.link, a.demand) {
					return
				}
			}
		}
	}
}
