package operator

import (
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

const (
	rookGroup  = "ceph.rook.io"
	deviceSets = "spec.storage.storageClassDeviceSets[]"
)

var (
	rook = newOperator("Rook", recommended, "ceph", "rook", "mon", "mgr", "osd", "rgw", "topology-location-",
		"instance", "zone", "portable", "failure-domain", "device-", "encrypted", "pvc_")

	placementAll = spec.To("placement", "all")
	storage      = spec.To("storage")
	hasDaemons   = kube.Not(spec.To("external", "enable").Text())
	hasHostDisks = kube.And(hasDaemons, kube.Or(storage.To("useAllNodes").Text(), storage.To("nodes").Filled()))
	stretch      = spec.To("mon", "stretchCluster")
	hasArbiter   = kube.And(hasDaemons, kube.And(stretch.To("zones").Filled(), spec.To("placement", "arbiter").Filled()))
	hasZones     = kube.Or(stretch.To("zones").Filled(), spec.To("mon", "zones").Filled())
	mgrs         = spec.To("mgr", "count").Count(one)

	// Each field of a mon or a mgr replaces that of "all". An OSD's node affinity is joined with it.
	likeAll    = &kube.Base{Placement: placementAll, Adds: []kube.Field{kube.Tolerations}}
	osdLikeAll = &kube.Base{
		When: kube.Not(storage.To("onlyApplyOSDPlacement").Text()), Placement: placementAll,
		Adds: []kube.Field{kube.Tolerations, kube.NodeAffinity}, FirstTerms: true,
	}

	monsApart = []kube.Default{{
		Relation: relation.PodAntiAffinity, Weight: 50, Key: hostname, Selects: []string{"app"},
		Required: kube.Or(onHostNetwork(spec), kube.Not(spec.To("mon", "allowMultiplePerNode").Text())),
	}}
	deviceSetLabel = self(label("ceph.rook.io/DeviceSet", kube.AtItem.Path("name").Text()))
)

var rookKinds = []*kube.Kind{
	kind(rook, rookGroup, "CephCluster", kube.Kind{Sites: []kube.Site{
		{Path: "spec.placement.mon", Part: "mon", When: hasDaemons, Layout: daemon("mon", "mon", kube.Layout{
			Replicas: kube.Sum(spec.To("mon", "count").Count(kube.Int(3)), kube.If(hasArbiter, kube.Int(-1), none)),
			Optional: true, Base: likeAll, Defaults: monsApart,
			Caveats: []kube.Caveat{{When: hasZones, What: "has each of its mons kept to a zone, and the plan does not", Help: "see that each zone has a node for them"}},
		})},
		{Path: "spec.placement.arbiter", Part: "arbiter", When: hasArbiter, Layout: daemon("mon", "mon", kube.Layout{Replicas: one, Defaults: monsApart})},
		{Path: "spec.placement.mgr", Part: "mgr", When: hasDaemons, Layout: daemon("mgr", "mgr", kube.Layout{
			Replicas: mgrs, Optional: true, Base: likeAll,
			Defaults: []kube.Default{{
				When:     kube.Min(mgrs, kube.Int(2)).Is("2"),
				Relation: relation.PodAntiAffinity, Weight: 50, Selects: []string{"app"},
				Required: kube.Not(spec.To("mgr", "allowMultiplePerNode").Text()),
				Key:      kube.If(hasZones, kube.First(stretch.To("failureDomainLabel").Text(), spec.To("mon", "failureDomainLabel").Text(), zone), hostname),
			}},
		})},
		{Path: "spec.placement.osd", Part: "osd", When: hasHostDisks, Layout: daemon("osd", "osd", kube.Layout{
			Replicas: kube.Int(0), Optional: true, Base: osdLikeAll,
			Caveats: []kube.Caveat{{What: "has a pod for each disk that it finds, and the plan has none", Help: "leave room for them on the storage nodes"}},
		})},
		// The jobs that prepare a disk end before its OSD starts, and so take no room beside it.
		{Path: "spec.placement.prepareosd", Part: "prepareosd", When: hasHostDisks, Layout: daemon("osd-prepare", "prepareosd", kube.Layout{
			Replicas: kube.Int(0), Optional: true, Base: osdLikeAll,
		})},
		{Path: deviceSets + ".placement", Part: "osd", Layout: daemon("osd", "osd", kube.Layout{
			Replicas: kube.AtItem.Path("count").Count(kube.Int(0)), Optional: true, Base: osdLikeAll,
			OperatorLabels: []kube.Label{deviceSetLabel},
			Containers:     []kube.Container{container("osd", kube.AtItem.Path("resources"), spec.To("resources", "osd"))},
		})},
		// Without a placement of their own, they take that of the set's OSDs.
		{Path: deviceSets + ".preparePlacement", Part: "prepareosd", Layout: daemon("osd-prepare", "prepareosd", kube.Layout{
			Replicas: kube.Int(0), Base: osdLikeAll, OperatorLabels: []kube.Label{deviceSetLabel},
		})},
		{Path: "spec.placement.*", Layout: &kube.Layout{Placement: site, Fields: rookFields, NoPods: true}},
	}}),
	kind(rook, rookGroup, "CephObjectStore", kube.Kind{
		Link:          &kube.Link{Group: rookGroup, Kind: "CephCluster"},
		RevisionLabel: kube.TemplateHash,
		Sites: []kube.Site{{Path: "spec.gateway", When: kube.Not(site.To("externalRgwEndpoints").Filled()), Layout: &kube.Layout{
			Placement: site.To("placement"), Fields: rookFields,
			Replicas:   kube.Max(site.To("instances").Count(one), one),
			UserLabels: from(site.To("labels")),
			OperatorLabels: []kube.Label{
				self(fixed("app", "rook-ceph-rgw")), self(label("rook_object_store", name)), label("rgw", name), label("ceph_daemon_id", name), rookCluster,
			},
			Defaults: []kube.Default{{
				Relation: relation.PodAntiAffinity, Weight: 50, Key: hostname, Selects: []string{"app", "rook_object_store"},
				Required: kube.First(site.To("hostNetwork").Text(), onHostNetwork(kube.AtLinked.Path("spec"))),
			}},
			Containers: []kube.Container{container("rgw", site.To("resources"))},
		}}},
	}),
}

var rookCluster = label("rook_cluster", kube.AtObject.Path("metadata", "namespace").Text())

var rookFields = map[kube.Field][]string{
	kube.NodeAffinity:              {"nodeAffinity"},
	kube.PodAffinity:               {"podAffinity"},
	kube.PodAntiAffinity:           {"podAntiAffinity"},
	kube.Tolerations:               {"tolerations"},
	kube.TopologySpreadConstraints: {"topologySpreadConstraints"},
}

// daemon takes the key that the daemon has under "labels" and "resources".
func daemon(app, key string, l kube.Layout) *kube.Layout {
	l.Placement, l.Fields = site, rookFields
	l.UserLabels = from(spec.To("labels", key), spec.To("labels", "all"))
	l.OperatorLabels = append(l.OperatorLabels, self(fixed("app", "rook-ceph-"+app)), rookCluster)
	if l.Containers == nil {
		l.Containers = []kube.Container{container(key, spec.To("resources", key))}
	}
	return &l
}

func onHostNetwork(cluster kube.Path) kube.Expr {
	return kube.Or(cluster.To("network", "hostNetwork").Text(), cluster.To("network", "provider").Text().Is("host"))
}
