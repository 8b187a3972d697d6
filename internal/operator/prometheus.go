package operator

import "github.com/sclc/sclc/internal/kube"

const (
	monitoringGroup = "monitoring.coreos.com"
	shardLabel      = "operator.prometheus.io/shard"
)

var (
	prometheusOperator = newOperator("prometheus-operator", recommended+"version", shardLabel)

	replicas = site.To("replicas").Count(one)
	shards   = site.To("shards").Count(one)
	onNodes  = spec.To("mode").Text().Is("DaemonSet")

	reloader   = kube.Container{Name: "config-reloader", IfNoResources: map[string]string{"cpu": "10m", "memory": "50Mi"}}
	firstShard = label(shardLabel, kube.If(shards.Is("1"), kube.Text("0"), none))
)

var prometheusKinds = []*kube.Kind{
	monitoring("Prometheus", false, withThanos(sharded("prometheus", label("prometheus", name), firstShard))),
	monitoring("PrometheusAgent", true, sharded("prometheus-agent")),
	monitoring("PrometheusAgent", false, sharded("prometheus-agent", firstShard)),
	monitoring("Alertmanager", false, single("alertmanager")),
	monitoring("ThanosRuler", false, single("thanos-ruler")),
}

func monitoring(name string, asDaemonSet bool, l kube.Layout) *kube.Kind {
	l.Placement, l.PodSpec, l.Fields = site, site, kube.PodSpecFields
	l.UserLabels, l.Optional = from(site.To("podMetadata", "labels")), true
	l.Caveats = append(l.Caveats, kube.Caveat{
		When: site.To("hostNetwork").Text(), What: "takes ports on its nodes, and is planned without them", Help: "keep its pods apart with a rule, as the ports will",
	})
	k := kube.Kind{Sites: l.At("spec"), RevisionLabel: kube.RevisionHash, OnePerNode: asDaemonSet}
	if asDaemonSet {
		k.When = onNodes
	}
	return kind(prometheusOperator, monitoringGroup, name, k)
}

func monitoringLabels(app string, more ...kube.Label) []kube.Label {
	return append(more, self(fixed(recommended+"name", app)), self(label(recommended+"instance", name)), fixed(recommended+"managed-by", "prometheus-operator"))
}

func sharded(app string, labels ...kube.Label) kube.Layout {
	return kube.Layout{
		Replicas:       kube.Product(replicas, shards),
		OperatorLabels: monitoringLabels(app, append(labels, label("operator.prometheus.io/name", name))...),
		FillsSpread:    "additionalLabelSelectors",
		Containers:     []kube.Container{container("prometheus", site.To("resources")), reloader},
		Caveats: []kube.Caveat{{
			When: kube.And(kube.Not(shards.Is("1")), kube.Or(
				site.To("shardingStrategy", "mode").Text().Is("Topology"),
				site.To("topologySpreadConstraints").InAnyItem(kube.If(kube.AtItem.Path("additionalLabelSelectors").Text().Is("OnShard"), kube.Text("true"), none)),
			)),
			What: "places each shard by itself, and the plan places them as one",
			Help: `to plan one shard, set "shards: 1"`,
		}},
	}
}

func withThanos(l kube.Layout) kube.Layout {
	l.Containers = append(l.Containers, container("thanos-sidecar", site.To("thanos", "resources")))
	return l
}

func single(app string) kube.Layout {
	main := container(app, site.To("resources"))
	main.IfNoRequest = map[string]string{"memory": "200Mi"}
	return kube.Layout{Replicas: replicas, OperatorLabels: monitoringLabels(app, label(app, name)), Containers: []kube.Container{main, reloader}}
}
