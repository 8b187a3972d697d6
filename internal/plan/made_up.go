package plan

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
)

// MakeUp returns Linux nodes in one region, with room for any number of pods.
func MakeUp(zones, perZone int) (nodes []solver.Node) {
	for z := range zones {
		zone := fmt.Sprint("zone-", z+1)
		if zones <= 26 {
			zone = fmt.Sprintf("zone-%c", 'a'+z)
		}
		for range perZone {
			name := fmt.Sprint("node-", len(nodes)+1)
			nodes = append(nodes, solver.Node{Name: name, Labels: selector.Labels{
				{Key: corev1.LabelHostname, Value: name}, {Key: corev1.LabelTopologyZone, Value: zone}, {Key: corev1.LabelTopologyRegion, Value: "region-1"},
				{Key: corev1.LabelOSStable, Value: "linux"}, {Key: corev1.LabelArchStable, Value: "amd64"},
			}.Sort()})
		}
	}
	return nodes
}

// ParseNodeSize reads a list such as cpu=4,memory=16Gi. Of what every node has, an amount that is left out has no limit.
func ParseNodeSize(text string) (solver.Resources, error) {
	size := solver.Resources{
		corev1.ResourceCPU: cluster.Unlimited, corev1.ResourceMemory: cluster.Unlimited, corev1.ResourceEphemeralStorage: cluster.Unlimited, corev1.ResourcePods: kubeletPods,
	}
	given := map[string]bool{}
	for item := range strings.SplitSeq(text, ",") {
		name, value, isPair := strings.Cut(item, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		_, isKnown := size[corev1.ResourceName(name)]
		isKnown = isKnown || len(validation.IsQualifiedName(name)) == 0 && (strings.Contains(name, "/") || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix))
		amount, isAmount := cluster.ParseAmount(corev1.ResourceName(name), value)
		switch {
		case !isPair:
			return nil, fmt.Errorf("%s is not NAME=AMOUNT: write it as cpu=4,memory=16Gi", spell.Quote(item))
		case !isKnown:
			return nil, fmt.Errorf("there is no resource %s: name cpu, memory, pods, ephemeral-storage, or one with a domain, as in nvidia.com/gpu", spell.Quote(name))
		case given[name]:
			return nil, fmt.Errorf("%s is given twice: keep one", name)
		case !isAmount:
			return nil, fmt.Errorf("%s is no amount of %s that a node could have: write a quantity such as 2, 500m or 16Gi", spell.Quote(value), name)
		}
		size[corev1.ResourceName(name)], given[name] = amount, true
	}
	return size, nil
}
