package operator

import (
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

const (
	cnpgGroup   = "postgresql.cnpg.io"
	cnpgCluster = "cnpg.io/cluster"
	cnpgRole    = "cnpg.io/podRole"
)

var (
	cloudNativePG = newOperator("CloudNativePG", "cnpg.io/instance", "role", recommended+"version")

	cloudNativePGKinds = []*kube.Kind{
		kind(cloudNativePG, cnpgGroup, "Cluster", kube.Kind{Sites: instances.At("spec")}),
		kind(cloudNativePG, cnpgGroup, "Pooler", kube.Kind{Sites: pooler.At("spec"), RevisionLabel: kube.TemplateHash}),
	}
)

var instances = &kube.Layout{
	Placement: site,
	Fields: map[kube.Field][]string{
		kube.NodeSelector:              {"affinity", "nodeSelector"},
		kube.NodeAffinity:              {"affinity", "nodeAffinity"},
		kube.PodAffinity:               {"affinity", "additionalPodAffinity"},
		kube.PodAntiAffinity:           {"affinity", "additionalPodAntiAffinity"},
		kube.Tolerations:               {"affinity", "tolerations"},
		kube.TopologySpreadConstraints: {"topologySpreadConstraints"},
	},
	Replicas:   site.To("instances").Count(one),
	UserLabels: from(site.To("inheritedMetadata", "labels")),
	OperatorLabels: []kube.Label{
		self(label(cnpgCluster, name)), self(fixed(cnpgRole, "instance")),
		fixed(recommended+"name", "postgresql"), label(recommended+"instance", name),
		fixed(recommended+"component", "database"), fixed(recommended+"managed-by", "cloudnative-pg"),
	},
	Defaults: []kube.Default{{
		When:     kube.Not(site.To("affinity", "enablePodAntiAffinity").Text().Is("false")),
		Relation: relation.PodAntiAffinity,
		Required: site.To("affinity", "podAntiAffinityType").Text().Is("required"),
		Weight:   100,
		Key:      kube.First(site.To("affinity", "topologyKey").Text(), hostname),
		Selects:  []string{cnpgCluster, cnpgRole},
	}},
	Containers: []kube.Container{container("postgres", site.To("resources"))},
}

var pooler = inTemplate(site.To("template"), kube.Layout{
	Replicas: site.To("instances").Count(one),
	OperatorLabels: []kube.Label{
		self(label("cnpg.io/poolerName", name)), label(cnpgCluster, site.To("cluster", "name").Text()), fixed(cnpgRole, "pooler"),
		fixed(recommended+"name", "postgresql"), label(recommended+"instance", site.To("cluster", "name").Text()),
		fixed(recommended+"component", "pooler"), fixed(recommended+"managed-by", "cloudnative-pg"),
	},
	NeedsContainer: true,
})
