package kuscia

import (
	"slices"

	"github.com/sclc/sclc/internal/base/limit"
)

// mostEndpoints is what twenty domains hold if each gives out all its ports.
const mostEndpoints = 1 << 18

// Choice is a party's AppImage, with the index of the deploy template that its role selects.
type Choice struct {
	Spec     AppImageSpec
	Template int
}

// Allocation is the ports of a run's pods, counted up from FirstPort in each domain. Kuscia takes any that are free.
type Allocation struct {
	First   []Instance // of each party, with its Ports but no ClusterDefine
	Crowded []int      // the parties whose pods need more ports than the domain has left
	Cut     bool       // the run has more endpoints than are listed
	blocks  []portBlock
	known   map[podPort]int32
}

type podPort struct{ party, pod, port int }

// portBlock is the numbers of one party: a set for each pod of a task, and one for all those of a deployment.
type portBlock struct{ first, sets int }

// Allocate takes a Choice for each party. One that is crowded, or cut, has the ports of its first pod alone.
func (r Run) Allocate(choices []Choice) (a Allocation) {
	a.known = map[podPort]int32{}
	used, endpoints := map[string]int{}, 0
	for i, p := range r.Parties {
		in := r.Instance(p, choices[i].Spec, choices[i].Template)
		block := portBlock{first: FirstPort + used[p.Domain], sets: 1}
		in.Ports = in.Template.Allocate(int32(block.first))
		ports := len(in.Ports.Ports)
		if !r.IsDeployment && ports > 0 {
			block.sets = max(int(*in.Template.Replicas), 0)
		}
		switch {
		case ports > 0 && block.sets > (LastPort+1-block.first)/ports:
			a.Crowded, block.sets = append(a.Crowded, i), 1
		case block.sets > 1 && endpoints+block.sets*ports > mostEndpoints:
			a.Cut, block.sets = true, 1
		}
		used[p.Domain] += block.sets * ports
		endpoints += block.sets * ports
		a.First, a.blocks = append(a.First, in), append(a.blocks, block)
	}
	return a
}

// Renumber gives the real number to each port of a party's pods for which find has one.
func (a Allocation) Renumber(party int, find func(pod int, port string) (int32, bool)) {
	ports := a.First[party].Ports.Ports
	for pod := range a.blocks[party].sets {
		for j, port := range ports {
			if number, ok := find(pod, port.Name); ok {
				a.known[podPort{party, pod, j}] = number
			}
		}
	}
	for j := range ports {
		ports[j].Port = a.number(podPort{party, 0, j})
	}
}

func (a Allocation) number(p podPort) int32 {
	if number, ok := a.known[p]; ok {
		return number
	}
	return int32(a.blocks[p.party].first + p.pod*len(a.First[p.party].Ports.Ports) + p.port)
}

// Cluster lists every party's endpoints, as the first pod of the party self is told them.
func (a Allocation) Cluster(self int) ClusterDefine {
	cluster := ClusterDefine{SelfPartyIdx: int32(self)}
	for i, in := range a.First {
		party := ClusterParty{Name: in.Domain, Role: in.Role}
		for j, port := range in.Ports.Ports {
			if port.Scope == Local {
				continue
			}
			service := Service{PortName: port.Name}
			for pod := range a.blocks[i].sets {
				port.Port = a.number(podPort{i, pod, j})
				service.Endpoints = append(service.Endpoints, in.Endpoint(in.Party, pod, port))
			}
			party.Services = append(party.Services, service)
		}
		cluster.Parties = append(cluster.Parties, party)
	}
	return cluster
}

// Instances returns the first of each party, with its ClusterDefine. Each of those names all the parties, so of a
// run of many hundreds only the earlier ones are returned.
func (a Allocation) Instances() []Instance {
	instances, cluster, bytes := slices.Clone(a.First), a.Cluster(0), 0
	for i := range instances {
		if bytes > limit.RenderedBytes {
			return instances[:i]
		}
		cluster.SelfPartyIdx = int32(i)
		instances[i].ClusterDefine = cluster.JSON(Camel)
		bytes += len(instances[i].ClusterDefine)
	}
	return instances
}
