package operator

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

const (
	strimziGroup   = "kafka.strimzi.io"
	strimziCluster = "strimzi.io/cluster"
)

var (
	strimzi = newOperator("Strimzi", "strimzi.io/pod-name", "strimzi.io/controller", "strimzi.io/broker-role", "strimzi.io/pool-name", recommended+"part-of")

	reserved = []string{recommended, "strimzi.io/"} // a label of the user's with such a key does not reach the pods

	poolsKafka = kube.AtObject.Path("metadata", "labels", strimziCluster).Text()
	pod        = site.To("template", "pod")
	kafkasPod  = kube.AtLinked.Path("spec", "kafka", "template", "pod")
)

var strimziKinds = []*kube.Kind{
	kind(strimzi, strimziGroup, "Kafka", kube.Kind{Sites: []kube.Site{
		{Path: "spec.kafka", Part: "kafka", Layout: kafkaPart("kafka", kube.Layout{
			Replicas: site.To("replicas").Count(kube.Int(0)), // which only the API before v1 has
			Defaults: []kube.Default{rack(site, none)},
			Caveats: []kube.Caveat{{
				When: kube.Not(site.To("replicas").Given()),
				What: "has its pods in KafkaNodePools, and none is among the inputs",
				Help: "name the files of the pools too",
			}},
		})},
		{Path: "spec.zookeeper", Part: "zookeeper", Layout: kafkaPart("zookeeper", kube.Layout{Replicas: site.To("replicas").Count(one)})},
		{Path: "spec.entityOperator", Part: "entityOperator", Layout: kafkaPart("entity-operator", kube.Layout{Replicas: one, Containers: []kube.Container{
			container("topic-operator", site.To("topicOperator", "resources")), container("user-operator", site.To("userOperator", "resources")),
		}})},
		{Path: "spec.cruiseControl", Part: "cruiseControl", Layout: kafkaPart("cruise-control", kube.Layout{Replicas: one})},
		{Path: "spec.kafkaExporter", Part: "kafkaExporter", Layout: kafkaPart("kafka-exporter", kube.Layout{Replicas: one})},
	}}),
	kind(strimzi, strimziGroup, "KafkaNodePool", kube.Kind{
		Link:  &kube.Link{Group: strimziGroup, Kind: "Kafka", Key: poolsKafka, OtherKey: name},
		Sites: pool.At("spec"),
	}),
	kind(strimzi, strimziGroup, "KafkaConnect", kube.Kind{Sites: []kube.Site{
		{Path: "spec", Layout: strimziPods(pod, kube.Layout{
			Replicas:       site.To("replicas").Count(kube.Int(3)),
			OperatorLabels: strimziLabels("KafkaConnect", name, "connect", "kafka-connect", "strimzi.io/kind", "strimzi.io/name"),
			Defaults:       []kube.Default{rack(site, none)},
			Containers:     []kube.Container{container("connect", site.To("resources"))},
		})},
		{Path: "spec", Part: "build", When: site.To("build").Given(), Layout: strimziPods(site.To("template", "buildPod"), kube.Layout{
			Replicas:       one,
			OperatorLabels: strimziLabels("KafkaConnect", name, "connect-build", "kafka-connect-build", "strimzi.io/kind", "strimzi.io/name"),
			Containers:     []kube.Container{container("build", site.To("build", "resources"))},
		})},
	}}),
}

var pool = strimziPods(pod, kube.Layout{
	Replicas:   site.To("replicas").Count(kube.Int(0)),
	UserLabels: []kube.LabelSource{{Path: kafkasPod.To("metadata", "labels"), When: kube.Not(pod.Given()), Except: reserved}},
	OperatorLabels: append(strimziLabels("Kafka", poolsKafka, "kafka", "kafka", strimziCluster),
		self(label("strimzi.io/pool-name", name)),
		label("strimzi.io/broker-role", site.To("roles").Lists("broker")), label("strimzi.io/controller-role", site.To("roles").Lists("controller")),
	),
	Defaults:   []kube.Default{rack(kube.AtLinked.Path("spec", "kafka"), site.To("roles").Lists("broker"))},
	Base:       &kube.Base{Placement: kafkasPod, Whole: true},
	Containers: []kube.Container{container("kafka", site.To("resources"), kube.AtLinked.Path("spec", "kafka", "resources"))},
})

func kafkaPart(component string, l kube.Layout) *kube.Layout {
	l.OperatorLabels = strimziLabels("Kafka", name, component, component, "strimzi.io/name")
	l.Containers = append(l.Containers, container(component, site.To("resources")))
	return strimziPods(pod, l)
}

func strimziPods(template kube.Path, l kube.Layout) *kube.Layout {
	l.Placement, l.Fields = template, maps.Clone(kube.PodSpecFields)
	delete(l.Fields, kube.NodeSelector)
	own := kube.AtObject.Path("metadata", "labels")
	l.UserLabels = append(l.UserLabels,
		kube.LabelSource{Path: own, Except: append([]string{"kustomize.toolkit.fluxcd.io/"}, reserved...)},
		kube.LabelSource{Path: template.To("metadata", "labels"), Except: reserved},
	)
	return &l
}

// strimziLabels takes the keys of those that select just the pods.
func strimziLabels(kind string, cluster kube.Expr, suffix, component string, selfKeys ...string) []kube.Label {
	partOf := kube.If(kube.AtObject.Path("metadata", "labels", recommended+"part-of").Given(), none, kube.Join(kube.Text("strimzi-"), cluster))
	labels := []kube.Label{
		label(strimziCluster, cluster), fixed("strimzi.io/kind", kind),
		label("strimzi.io/name", kube.Join(cluster, kube.Text("-"+suffix))), fixed("strimzi.io/component-type", component),
		fixed(recommended+"name", component), label(recommended+"instance", cluster),
		label(recommended+"part-of", partOf), fixed(recommended+"managed-by", "strimzi-cluster-operator"),
	}
	for i, l := range labels {
		labels[i].IsSelf = slices.Contains(selfKeys, l.Key)
	}
	return labels
}

// rack keeps the pods to nodes that have the rack's label.
func rack(holder kube.Path, when kube.Expr) kube.Default {
	return kube.Default{When: when, Relation: relation.NodeAffinity, Required: kube.Text("true"), Key: holder.To("rack", "topologyKey").Text()}
}
