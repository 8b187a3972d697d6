package operator

import (
	"slices"

	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

var rabbitMQKinds = []*kube.Kind{
	kind(newOperator("RabbitMQ's operator"), "rabbitmq.com", "RabbitmqCluster", kube.Kind{Sites: rabbitMQ.At("spec"), RevisionLabel: kube.RevisionHash}),
}

var (
	overrideSet = site.To("override", "statefulSet", "spec")
	overridePod = overrideSet.To("template", "spec")
)

var rabbitMQ = &kube.Layout{
	Placement: site, PodSpec: overridePod, Override: overridePod.Keys, NeedsContainer: true, Optional: true,
	Fields: map[kube.Field][]string{
		kube.NodeSelector:              slices.Concat(overridePod.Keys, kube.PodSpecFields[kube.NodeSelector]),
		kube.NodeAffinity:              kube.PodSpecFields[kube.NodeAffinity],
		kube.PodAffinity:               kube.PodSpecFields[kube.PodAffinity],
		kube.PodAntiAffinity:           kube.PodSpecFields[kube.PodAntiAffinity],
		kube.Tolerations:               kube.PodSpecFields[kube.Tolerations],
		kube.TopologySpreadConstraints: slices.Concat(overridePod.Keys, kube.PodSpecFields[kube.TopologySpreadConstraints]),
	},
	Replicas:   overrideSet.To("replicas").Count(site.To("replicas").Count(one)),
	UserLabels: from(overrideSet.To("template", "metadata", "labels")),
	OperatorLabels: []kube.Label{
		{Key: recommended + "name", Value: name, IsSelf: true, Yields: true},
		{Key: recommended + "component", Value: kube.Text("rabbitmq"), IsSelf: true, Yields: true},
		{Key: recommended + "part-of", Value: kube.Text("rabbitmq"), Yields: true},
	},
	Defaults: []kube.Default{{
		When:     kube.Not(kube.AtObject.Path("metadata", "annotations", "rabbitmq.com/disable-default-topology-spread-constraints").Text().Is("true")),
		Relation: relation.Spread, Key: zone, Selects: []string{recommended + "name"}, Narrows: true,
	}},
	Containers: []kube.Container{{Name: "rabbitmq", Resources: []kube.Path{site.To("resources")}, IfNoResources: map[string]string{"cpu": "1", "memory": "2Gi"}}},
}
