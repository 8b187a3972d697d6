package nodepool

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// This file has the labels that Karpenter can give a node though its pool does not name them.

const (
	poolLabel         = "karpenter.sh/nodepool"
	capacityTypeLabel = "karpenter.sh/capacity-type"
)

var everyNode = selector.Term{
	selector.Exists(corev1.LabelTopologyZone), selector.Exists(corev1.LabelTopologyRegion), selector.Exists(corev1.LabelInstanceTypeStable),
	selector.In(corev1.LabelOSStable, "linux", "windows"), selector.In(corev1.LabelArchStable, "amd64", "arm64"),
	selector.In(capacityTypeLabel, "on-demand", "reserved", "spot"),
}

// usual has the value that a node gets where several would do.
var usual = selector.Labels{{Key: corev1.LabelOSStable, Value: "linux"}, {Key: corev1.LabelArchStable, Value: "amd64"}, {Key: capacityTypeLabel, Value: "on-demand"}}

// retired has the old names under which a node repeats some labels.
var retired = []alias{
	{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone}, {corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
	{corev1.LabelInstanceType, corev1.LabelInstanceTypeStable},
	{"beta.kubernetes.io/os", corev1.LabelOSStable}, {"beta.kubernetes.io/arch", corev1.LabelArchStable},
}

type alias struct{ key, of string }

// provider is the cloud's part of Karpenter.
type provider struct {
	prefixes []string        // of the labels that come with its instance types
	diskZone []string        // the keys under which its disk driver repeats the zone
	labels   selector.Labels // that all of its nodes have
}

var (
	aws      = provider{prefixes: []string{"karpenter.k8s.aws/", "topology.k8s.aws/zone-id"}, diskZone: []string{"topology.ebs.csi.aws.com/zone"}}
	azure    = provider{prefixes: []string{"karpenter.azure.com/"}, diskZone: []string{"topology.disk.csi.azure.com/zone"}}
	autoMode = provider{
		prefixes: []string{"eks.amazonaws.com/instance-", "topology.k8s.aws/zone-id"}, diskZone: []string{"topology.ebs.csi.eks.amazonaws.com/zone"},
		labels: selector.Labels{{Key: "eks.amazonaws.com/compute-type", Value: "auto"}},
	}
)

func providerOf(nodeClass tree.Node) provider {
	group, _, _ := strings.Cut(cmp.Or(nodeClass.Get("group").Str(), nodeClass.Get("apiVersion").Str()), "/")
	switch kind := nodeClass.Get("kind").Str(); {
	case group == "karpenter.k8s.aws" || kind == "EC2NodeClass":
		return aws
	case group == "karpenter.azure.com" || kind == "AKSNodeClass":
		return azure
	case group == "eks.amazonaws.com":
		return autoMode
	case group == "": // v1beta1 asks only for the name
		return provider{prefixes: slices.Concat(aws.prefixes, azure.prefixes), diskZone: slices.Concat(aws.diskZone, azure.diskZone)}
	}
	return provider{prefixes: []string{group + "/"}}
}

// knows reports whether some instance types come with a label.
func (p provider) knows(key string) bool {
	return key == corev1.LabelWindowsBuild || slices.ContainsFunc(p.prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func (p provider) aliases() []alias {
	return append(xslices.Map(p.diskZone, func(key string) alias { return alias{key, corev1.LabelTopologyZone} }), retired...)
}

// key returns the label that an alias stands for, and any other as it is.
func (p provider) key(key string) string {
	if slices.Contains(p.diskZone, key) {
		return corev1.LabelTopologyZone
	}
	if i := slices.IndexFunc(retired, func(a alias) bool { return a.key == key }); i >= 0 {
		return retired[i].of
	}
	return key
}

// normalize joins requirements into one term without aliases, or into none if they contradict each other.
func (p provider) normalize(reqs []selector.Req) selector.Set {
	return selector.Of(xslices.Map(reqs, func(r selector.Req) selector.Req {
		r.Key = p.key(r.Key)
		return r
	})...)
}
