package cluster

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Fresh returns a healthy new node like this one, in a new domain of each of some keys.
func (n Node) Fresh(name string, keys ...string) Node {
	labels := xslices.Map(n.Labels, func(l selector.Label) selector.Label {
		if n.IsNamedBy(l) {
			l.Value = name
		}
		return l
	})
	n.Name, n.Labels, n.Cordoned, n.Taints = name, labels, false, slices.DeleteFunc(slices.Clone(n.Taints), IsCondition)
	for _, key := range keys {
		n.Labels = n.Labels.With(key, name)
	}
	return n
}

// IsNamedBy reports whether a label tells the node from all others. A storage driver has its own such label.
func (n Node) IsNamedBy(l selector.Label) bool {
	hostname, _ := n.Labels.Get(corev1.LabelHostname)
	name := path.Base(l.Key)
	return (strings.HasPrefix(name, "host") || strings.HasPrefix(name, "node")) && (l.Value == n.Name || l.Value == hostname && hostname != "")
}

// IsCondition reports whether a taint says that its node is unwell, not ready yet or on its way out. No pod should ignore that.
func IsCondition(taint corev1.Taint) bool {
	domain, name, _ := strings.Cut(taint.Key, "/")
	return name == "agent-not-ready" ||
		slices.Contains([]string{"node.kubernetes.io", "node.cloudprovider.kubernetes.io", "node.cluster.x-k8s.io", "karpenter.sh", "ToBeDeletedByClusterAutoscaler"}, domain)
}
