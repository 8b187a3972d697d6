package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/ir/selector"
)

// addPorts keeps pods apart whose host ports clash.
func (b *builder) addPorts() {
	type address struct {
		protocol string
		port     int32
	}
	users := map[address][]*group{}
	for _, g := range b.groups {
		for _, p := range g.Ports {
			users[address{p.Protocol, p.Port}] = append(users[address{p.Protocol, p.Port}], g)
		}
	}
	for _, g := range b.groups {
		if g.NodeName != "" {
			continue
		}
		for i, p := range g.Ports {
			rivals := slices.DeleteFunc(slices.Compact(slices.Clone(users[address{p.Protocol, p.Port}])), func(other *group) bool {
				return !slices.ContainsFunc(other.Ports, func(q HostPort) bool {
					return q.Protocol == p.Protocol && q.Port == p.Port && (q.IP == p.IP || q.IP == "" || p.IP == "")
				})
			})
			c := b.counter(g, nil, selector.NameField, rivals)
			c.port, g.antiAffinity = &g.Ports[i], append(g.antiAffinity, c)
		}
	}
}
