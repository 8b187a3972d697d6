package operator

import (
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

const (
	elasticType  = "common.k8s.elastic.co/type"
	clusterName  = "elasticsearch.k8s.elastic.co/cluster-name"
	nodeSetLabel = "elasticsearch.k8s.elastic.co/statefulset-name"
)

var (
	elastic = newOperator("Elastic's operator", "elasticsearch.k8s.elastic.co/", "kibana.k8s.elastic.co/")

	elasticKinds = []*kube.Kind{
		kind(elastic, "elasticsearch.k8s.elastic.co", "Elasticsearch", kube.Kind{Sites: nodeSet.At("spec.nodeSets[]"), RevisionLabel: kube.RevisionHash}),
		kind(elastic, "kibana.k8s.elastic.co", "Kibana", kube.Kind{Sites: kibana.At("spec"), RevisionLabel: kube.TemplateHash}),
	}

	// zoneKey is the topology key of a node set that is aware of zones, and none for any other.
	zoneKey = kube.If(kube.AtItem.Path("zoneAwareness").Given(), kube.First(kube.AtItem.Path("zoneAwareness", "topologyKey").Text(), zone), none)
)

var nodeSet = inTemplate(site.To("podTemplate"), kube.Layout{
	Replicas: site.To("count").Count(kube.Int(0)),
	OperatorLabels: []kube.Label{
		{Key: nodeSetLabel, Value: kube.Join(name, kube.Text("-es-"), site.To("name").Text()), IsSelf: true, Yields: true},
		{Key: clusterName, Value: name, Yields: true},
		{Key: elasticType, Value: kube.Text("elasticsearch"), Yields: true},
	},
	Defaults: []kube.Default{
		{Relation: relation.PodAntiAffinity, Weight: 100, Key: hostname, Selects: []string{clusterName}, UnlessGiven: []string{"affinity"}},
		{Relation: relation.Spread, Required: kube.Text("true"), Key: zoneKey, Selects: []string{clusterName, nodeSetLabel}},
		{
			Relation: relation.NodeAffinity, Required: kube.Text("true"),
			Key: kube.First(zoneKey, spec.To("nodeSets").InAnyItem(zoneKey)), Values: site.To("zoneAwareness", "zones"),
		},
	},
	Containers: elasticContainer("elasticsearch"),
})

var kibana = inTemplate(site.To("podTemplate"), kube.Layout{
	Replicas: site.To("count").Count(kube.Int(0)),
	OperatorLabels: []kube.Label{
		{Key: "kibana.k8s.elastic.co/name", Value: name, IsSelf: true, Yields: true},
		{Key: elasticType, Value: kube.Text("kibana"), Yields: true},
	},
	Containers: elasticContainer("kibana"),
})

func elasticContainer(name string) []kube.Container {
	return []kube.Container{{Name: name, Overlay: site.To("resources"), IfNoResources: map[string]string{"memory": "2Gi"}}}
}
