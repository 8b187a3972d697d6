package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// wish is all that decides which free volumes suit a claim.
type wish struct {
	traits
	selector string
}

// offer is the free volumes that suit a claim. Claims that the same ones suit share it.
type offer struct {
	volumes []*volume

	// These are set once a claim takes from it.
	stock     *cluster.Stock
	reach     *cluster.Reach // if all of them lie alike
	strictest *volume        // in who may use it
	doubt     string         // why the stock may promise too much
}

func (c *Catalog) offer(claim *claim) *offer {
	w := wish{claim.traits, claim.selector.ID()}
	if c.offers[w] == nil {
		volumes := xslices.Filter(c.free[claim.class], func(v *volume) bool { return claim.selector.Matches(v.labels) && v.lacks(claim.traits) == "" })
		names := strings.Join(xslices.Map(volumes, func(v *volume) string { return v.name }), " ")
		if c.stocks[names] == nil {
			c.stocks[names] = &offer{volumes: volumes}
		}
		c.offers[w] = c.stocks[names]
	}
	return c.offers[w]
}

// take has a claim get one of the volumes of an offer, which is not empty.
func (b *binder) take(o *offer, c *claim, subject string, immediate bool) cluster.Volume {
	if o.stock == nil {
		b.countStock(o)
	}
	if o.doubt != "" {
		b.note(fmt.Sprintf("the free PersistentVolumes that suit %s %s, so they may run out sooner than the plan says", subject, o.doubt),
			"reserve a volume for each claim, with claimRef")
	}
	return cluster.Volume{Access: o.strictest.access(c.modes), Stock: o.stock, Reach: o.reach, Immediate: immediate}
}

// countStock sorts the volumes into domains. Those whose nodes overlap fall into one.
func (c *Catalog) countStock(o *offer) {
	stock := &cluster.Stock{Class: o.volumes[0].class, Domain: slices.Repeat([]int32{-1}, len(c.atlas.nodes))}
	groups := xslices.GroupBy(o.volumes, func(v *volume) *area { return c.atlas.area(v.topology) })
	var sizes []int // the nodes of each domain
	for _, group := range groups {
		nodes := c.atlas.area(group[0].topology).nodes
		met := slices.DeleteFunc(xslices.Unique(xslices.Map(nodes, func(node int32) int32 { return stock.Domain[node] })), func(d int32) bool { return d < 0 })
		if len(met) == 0 {
			met, stock.Free, sizes = []int32{int32(len(stock.Free))}, append(stock.Free, 0), append(sizes, len(nodes))
		}
		into := met[0]
		if len(met) > 1 || sizes[into] != len(nodes) || slices.ContainsFunc(nodes, func(node int32) bool { return stock.Free[into] > 0 && stock.Domain[node] < 0 }) {
			o.doubt = "reach different nodes that overlap, and are counted together"
			merge(stock, met)
		}
		stock.Free[into] += int32(len(group))
		for _, node := range nodes {
			stock.Domain[node] = into
		}
	}
	for _, v := range o.volumes {
		if c.stocked[v] {
			o.doubt = "also suit claims that ask for something else, and are counted for both"
		}
		c.stocked[v] = true
	}
	o.strictest = slices.MaxFunc(o.volumes, func(a, b *volume) int { return cmp.Compare(a.access(0), b.access(0)) })
	if o.stock = stock; len(groups) == 1 {
		o.reach = c.atlas.reach(o.volumes[0].topology, "will be one that lies", "make room for the pod on those nodes, or add a PersistentVolume where it can run")
	}
}

// merge moves the nodes and the volumes of some domains to the first of them.
func merge(stock *cluster.Stock, domains []int32) {
	if len(domains) == 1 {
		return
	}
	gone := make([]bool, len(stock.Free))
	for _, d := range domains[1:] {
		stock.Free[domains[0]] += stock.Free[d]
		stock.Free[d], gone[d] = 0, true
	}
	for node, d := range stock.Domain {
		if d >= 0 && gone[d] {
			stock.Domain[node] = domains[0]
		}
	}
}
