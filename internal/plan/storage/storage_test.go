package storage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/storage"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const (
	zoneKey = "topology.kubernetes.io/zone"
	hostKey = "kubernetes.io/hostname"

	rwo       = "accessModes: [ReadWriteOnce]"
	late      = "provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer"
	static    = "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer"
	isDefault = ", annotations: {storageclass.kubernetes.io/is-default-class: 'true'}"
)

// nodes are a1 and a2 in the zone a, b1 in b, and x in none.
var nodes = []cluster.Node{node("a1", "a"), node("a2", "a"), node("b1", "b"), {Name: "x", Labels: selector.Labels{{Key: hostKey, Value: "x"}}}}

func node(name, zone string) cluster.Node {
	return cluster.Node{Name: name, Labels: selector.Labels{{Key: hostKey, Value: name}, {Key: zoneKey, Value: zone}}}
}

// The names of these objects may be followed by more metadata.

func class(name, fields string) string {
	return fmt.Sprintf("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, %s}", name, fields)
}

func volume(name string, spec ...string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {capacity: {storage: 5Gi}, %s}}", name, strings.Join(spec, ", "))
}

func claim(name string, spec ...string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: %s}", name, claimSpec(spec...))
}

func claimSpec(spec ...string) string {
	return "{resources: {requests: {storage: 2Gi}}, " + strings.Join(spec, ", ") + "}"
}

func phase(object, phase string) string {
	return strings.TrimSuffix(object, "}") + ", status: {phase: " + phase + "}}"
}

func large(object string) string { return strings.Replace(object, "2Gi", "8Gi", 1) }

func on(key, values string) string {
	return fmt.Sprintf("nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}", key, values)
}

func allowed(key, values string) string {
	return fmt.Sprintf(", allowedTopologies: [{matchLabelExpressions: [{key: %s, values: [%s]}]}]", key, values)
}

func uses(claims ...string) (spec string) {
	for i, name := range claims {
		spec += fmt.Sprintf("{name: v%d, persistentVolumeClaim: {claimName: %s}}, ", i, name)
	}
	return "volumes: [" + spec + "]"
}

func pod(spec string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}], " + spec + "}}"
}

func workload(kind, spec, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}}, "+
		"template: {metadata: {labels: {app: db}}, spec: {containers: [{name: c}], %s}}, %s}}", kind, podSpec, spec)
}

func statefulSet(spec string, claim ...string) string {
	return workload("StatefulSet", spec+", volumeClaimTemplates: [{metadata: {name: data}, spec: "+claimSpec(claim...)+"}]", "")
}

type input struct {
	objects  []storage.Object
	workload *ir.Workload // the last
	claims   storage.Claims
	faults   diag.List
}

func read(t *testing.T, documents ...string) (in input) {
	t.Helper()
	roots, faults := tree.Roots(&diag.Source{Name: "m.yaml", Text: "---\n" + strings.Join(documents, "\n---\n")})
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	r := manifest.Reader{Namespace: "shop"}
	for _, root := range roots {
		for _, o := range r.Objects(root, &edit.Patch{}) {
			if object, ok := storage.Read(&r.Decoder, o, "shop"); ok {
				object.Listed = true
				in.objects = append(in.objects, object)
			}
			for _, template := range o.Templates {
				in.workload, in.claims = template.Workload, storage.ReadClaims(&r.Decoder, template)
			}
		}
	}
	in.faults = r.Faults.Diagnostics()
	return in
}

func format(v cluster.Volume) string {
	text := v.Claim + []string{"", " one-node", " one-pod"}[v.Access]
	if v.TiedTo != "" {
		text += " tied:" + v.TiedTo[strings.Index(v.TiedTo, "/")+1:]
	}
	if v.Immediate {
		text += " immediate"
	}
	if v.Ephemeral {
		text += " ephemeral"
	}
	if v.Stock != nil {
		text += fmt.Sprint(" stock:", v.Stock.Domain, v.Stock.Free)
	}
	if v.Reach != nil {
		var names []string
		for i, has := range v.Reach.Nodes {
			if has {
				names = append(names, nodes[i].Name)
			}
		}
		text += fmt.Sprint(" ", names, " ", v.Reach.Where)
	}
	return text
}

type volumeCase struct {
	name      string
	documents []string
	want      string // the volumes, with "; " between
	note      string // a part of the only finding
}

func check(t *testing.T, workload string, cases []volumeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			in := read(t, append([]string{workload}, c.documents...)...)
			if len(in.faults) > 0 {
				t.Fatal(in.faults)
			}
			volumes, notes := storage.New(in.objects, nodes).Volumes(in.workload, in.claims)
			var got []string
			for _, v := range append(volumes.Shared, slices.Concat(volumes.Own...)...) {
				if got = append(got, format(v)); v.At.Source == nil || v.Reach != nil && (v.Reach.Help == "" || len(v.Reach.Nodes) != len(nodes)) {
					t.Errorf("%s lacks a place, a help or some nodes", v.Claim)
				}
			}
			if got := strings.Join(got, "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if len(notes) != min(len(c.note), 1) || len(notes) == 1 && !strings.Contains(notes[0].String(), c.note) {
				t.Errorf("got the findings %v, want %q", notes, c.note)
			}
		})
	}
}

func TestBoundClaims(t *testing.T) {
	bound, mine := phase(claim("c, uid: u1", rwo, "volumeName: v"), "Bound"), "claimRef: {namespace: shop, name: c, uid: u1}"
	named := claim("c", rwo, "volumeName: v")
	check(t, pod(uses("c", "c")), []volumeCase{
		{"zonal", []string{bound, volume("v", rwo, mine, on(zoneKey, "a"))}, "c one-node [a1 a2] lies in a", ""},
		{"local", []string{bound, volume("v", rwo, mine, on(hostKey, "b1"))}, "c one-node [b1] lies on the node b1", ""},
		{"in a lost zone", []string{bound, volume("v", rwo, mine, on(zoneKey, "c"))}, "c one-node [] lies in c, which matches none of the nodes", ""},
		{"anywhere", []string{bound, volume("v", rwo, mine)}, "c one-node", ""},
		{"terms are alternatives", []string{bound, volume("v", rwo, mine, "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "+hostKey+
			", operator: In, values: [a2]}]}, {matchExpressions: [{key: "+zoneKey+", operator: DoesNotExist}]}]}}")},
			"c one-node [a2 x] lies on the node a2 or on nodes with " + zoneKey + " DoesNotExist", ""},
		{"an old zone label spares a node with none", []string{bound, volume("v, labels: {failure-domain.beta.kubernetes.io/zone: b__c}", rwo, mine)}, "c one-node [b1 x] lies in b or c", ""},
		{"labels and affinity both hold", []string{bound, volume("v, labels: {"+zoneKey+": a}", rwo, mine, on(hostKey, "a1, b1"))},
			"c one-node [a1] lies on the node a1 or b1, and by its labels in a", ""},
		{"the volume's modes count", []string{bound, volume("v", "accessModes: [ReadWriteOnce, ReadWriteMany]", mine)}, "c", ""},
		{"nothing attaches a share", []string{bound, volume("v", rwo, mine, "nfs: {server: s, path: /}")}, "c", ""},
		{"one pod", []string{claim("c", "accessModes: [ReadWriteOncePod]", "volumeName: v"), volume("v", "accessModes: [ReadWriteOncePod]")}, "c one-pod", ""},
		{"a manifest keeps the binding", []string{bound, volume("v", rwo, mine, on(zoneKey, "b")), class("gp"+isDefault, late), large(claim("c", rwo))}, "c one-node [b1] lies in b", ""},
		{"a volume keeps its claim", []string{volume("v", rwo, "claimRef: {namespace: shop, name: d}"), volume("v", rwo), named},
			"c [] cannot be bound: the PersistentVolume v belongs to another claim, shop/d", ""},
		{"reserved, whatever the class", []string{class("gp"+isDefault, late), claim("c", rwo), volume("v", rwo, "claimRef: {namespace: shop, name: c}", on(zoneKey, "b"))}, "c one-node [b1] lies in b", ""},
		{"reserved, but too small", []string{class("gp"+isDefault, late), large(claim("c", rwo)), volume("v", rwo, "claimRef: {namespace: shop, name: c}")}, "c one-node tied:zone", ""},
		{"released", []string{named, phase(volume("v", rwo, mine), "Released")}, "c [] cannot be bound: the PersistentVolume v was released by an earlier claim", ""},
		{"named, but too small", []string{large(named), volume("v", rwo)}, "c [] cannot be bound: the PersistentVolume v holds only 5Gi", ""},
		{"named, but of no class", []string{class("gp"+isDefault, late), named, volume("v", rwo)}, `c [] cannot be bound: the PersistentVolume v has the class "", and the claim "gp"`, ""},
		{"named, but absent", []string{named, volume("w", rwo)}, "c [] cannot be bound: the PersistentVolume v does not exist", ""},
		{"the dump lacks the volume", []string{bound, volume("w", rwo)}, "c one-node tied:zone", "error: the claim c is bound to the PersistentVolume v"},
		{"the dump has no volumes", []string{bound}, "c one-node tied:zone", "note: the claim c names the PersistentVolume v"},
		{"lost", []string{phase(named, "Lost")}, "c [] is lost: the PersistentVolume v is gone, or serves another claim", ""},
		{"being deleted", []string{claim("c, deletionTimestamp: '2026-01-01T00:00:00Z'", rwo), claim("c", rwo)}, "c one-node [] can serve no new pod: the claim is being deleted", ""},
	})
}

func TestMissingObjects(t *testing.T) {
	check(t, pod(uses("c")), []volumeCase{
		{"no objects", nil, "c", "the claim c is not among the inputs"},
		{"a claim of another namespace", []string{claim("c, namespace: other", rwo)}, "c [] does not exist: the namespace shop has no such claim", ""},
		{"the pod runs", []string{claim("d", rwo), pod("nodeName: a1, " + uses("c"))}, "c", "the claim c is not among the inputs"},
		{"a StatefulSet may make it", []string{claim("d", rwo), pod(uses("data-db-0"))}, "data-db-0", "the claim data-db-0 is not among the inputs"},
		{"no classes", []string{claim("c", rwo, "storageClassName: gp")}, "c one-node tied:zone", "taken to get a zonal disk"},
		{"no classes, and many nodes", []string{claim("c", "accessModes: [ReadWriteMany]")}, "c", "a volume that any node can use"},
		{"no such class", []string{class("fast", late), claim("c", rwo, "storageClassName: fats")}, "c [] cannot be made: there is no StorageClass fats", ""},
		{"no default", []string{class("gp", late), claim("c", rwo)}, "c [] cannot be made: the claim names no class, and there is no default StorageClass", ""},
		{"no volumes", []string{class("gp"+isDefault, late), claim("c", rwo, "storageClassName: ''")}, "c one-node", "none that suits it is among the inputs"},
		{"a device", []string{pod("resourceClaims: [{name: gpu, resourceClaimName: gpu}]")}, "", "claims devices"},
		{"an inline disk", []string{pod("volumes: [{name: v, gcePersistentDisk: {pdName: d}}]")}, "", "under gcePersistentDisk"},
		{"an operator's disk", []string{"{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: m}, spec: {storage: {volumeClaimTemplate: {}}}}"}, "", "under storage"},
	})
}

func TestProvisioning(t *testing.T) {
	with := func(fields string) []string { return []string{class("gp"+isDefault, fields), claim("c", rwo)} }
	many := claim("c", "accessModes: [ReadWriteMany]", "storageClassName: gp")
	made := func(year string) string { return isDefault + ", creationTimestamp: '" + year + "-01-01T00:00:00Z'" }
	const early = "provisioner: ebs.csi.aws.com"
	check(t, pod(uses("c")), []volumeCase{
		{"late", with(late), "c one-node tied:zone", ""},
		{"immediate by default", with(early), "c one-node tied:zone immediate", ""},
		{"allowed zones", with(late + allowed(zoneKey, "b")), "c one-node tied:zone [b1] can be made only in b", ""},
		{"allowed nodes", with(late + allowed(hostKey, "a1, x")), "c one-node tied:hostname [a1 x] can be made only on the node a1 or x", ""},
		{"node-local", with("provisioner: rancher.io/local-path"), "c one-node tied:hostname immediate", ""},
		{"a share", with("provisioner: efs.csi.aws.com"), "c immediate", ""},
		{"zone-redundant", with("provisioner: disk.csi.azure.com, parameters: {skuName: Premium_ZRS}"), "c one-node immediate", ""},
		{"regional", with("provisioner: pd.csi.storage.gke.io, parameters: {replication-type: regional-pd}"), "c one-node immediate", "two zones"},
		{"unknown", with("provisioner: example.com/disk"), "c one-node tied:zone immediate", "taken to get a zonal disk"},
		{"many nodes", []string{class("gp", "provisioner: example.com/fs"), many}, "c immediate", ""},
		{"many nodes of allowed zones", []string{class("gp", "provisioner: example.com/fs"+allowed(zoneKey, "a, b")), many}, "c tied:zone immediate [a1 a2 b1] can be made only in a or b", ""},
		{"the newest default", []string{class("a"+made("2020"), early), class("b"+made("2024"), late), class("c"+made("2022"), early), claim("c", rwo)}, "c one-node tied:zone", ""},
		{"an apply makes no class newer", []string{class("a"+made("2020"), early), class("b"+made("2024"), late), class("a"+isDefault, early), claim("c", rwo)}, "c one-node tied:zone", ""},
		{"a new default", []string{class("a"+made("2020"), early), class("z"+isDefault, late), claim("c", rwo)}, "c one-node tied:zone", ""},
		{"the old annotation wins", []string{class("a", early), class("b", late), claim("c, annotations: {volume.beta.kubernetes.io/storage-class: b}", rwo, "storageClassName: a")}, "c one-node tied:zone", ""},
		{"a node is selected", []string{class("gp"+isDefault, late), claim("c, annotations: {volume.kubernetes.io/selected-node: a2}", rwo)}, "c one-node [a1 a2] is being made in a", ""},
		{"a volume is free too", append(with(late), volume("v", rwo, "storageClassName: gp")), "c one-node tied:zone", "may take a free PersistentVolume"},
	})
}

func TestStaticVolumes(t *testing.T) {
	local := func(name, key, values string, more ...string) string {
		return volume(name, append(more, rwo, "storageClassName: local", on(key, values))...)
	}
	with := func(more ...string) []string {
		return append([]string{class("local", static), claim("c", rwo, "storageClassName: local")}, more...)
	}
	check(t, pod(uses("c")), []volumeCase{
		{"by node", with(local("u", hostKey, "a1"), local("v", hostKey, "b1"), local("w", hostKey, "a1")), "c one-node stock:[0 -1 1 -1] [2 1]", ""},
		{"all alike", with(local("u", zoneKey, "a"), local("v", zoneKey, "a")), "c one-node stock:[0 0 -1 -1] [2] [a1 a2] will be one that lies in a", ""},
		{"the same nodes, spelled otherwise", with(local("u", zoneKey, "b"), local("v", hostKey, "b1")), "c one-node stock:[-1 -1 0 -1] [2]", ""},
		{"overlapping", with(local("u", hostKey, "a1"), local("v", hostKey, "a2"), local("w", zoneKey, "a")), "c one-node stock:[0 0 -1 -1] [3 0]", "overlap"},
		{"none is free", with(local("u", hostKey, "a1", "claimRef: {namespace: shop, name: d}"), local("v", hostKey, "a1", "volumeMode: Block"),
			local("w", hostKey, "a1"), claim("e", rwo, "volumeName: w"), local("y, deletionTimestamp: '2026-01-01T00:00:00Z'", hostKey, "a1"), volume("z", rwo)),
			`c [] cannot be found: no free PersistentVolume of the class "local" has 2Gi and ReadWriteOnce`, ""},
		{"a selector", with(local("u, labels: {disk: ssd}", hostKey, "a2"), local("v", hostKey, "b1"), claim("c", rwo, "selector: {matchLabels: {disk: ssd}}")),
			"c one-node stock:[-1 0 -1 -1] [1] [a2] will be one that lies on the node a2", ""},
		{"no class binds at once", []string{class("gp", late), claim("c", rwo), volume("v", rwo)}, "c one-node immediate stock:[0 0 0 0] [1]", ""},
		{"a class needs no object", []string{class("gp", late), claim("c", rwo, "storageClassName: manual"), volume("v", rwo, "storageClassName: manual")}, "c one-node immediate stock:[0 0 0 0] [1]", ""},
		{"the class is not given", []string{claim("c", rwo, "storageClassName: manual"), volume("v", rwo, "storageClassName: manual")}, "c one-node stock:[0 0 0 0] [1]", "not among the inputs"},
		{"two sizes", with(volume("u", rwo, "storageClassName: local"), strings.Replace(volume("v", rwo, "storageClassName: local"), "5Gi", "8Ei", 1),
			large(claim("d", rwo, "storageClassName: local")), pod(uses("c", "d"))), "c one-node stock:[0 0 0 0] [2]; d one-node stock:[0 0 0 0] [1]", "counted for both"},
	})
}

func TestTemplates(t *testing.T) {
	ephemeral := "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: " + claimSpec(rwo) + "}}}]"
	gp, inB := class("gp"+isDefault, late), volume("v", rwo, "storageClassName: gp", on(zoneKey, "b"))
	check(t, statefulSet("replicas: 2", rwo), []volumeCase{
		{"no objects", nil, "data-db-0 one-node tied:zone; data-db-1 one-node tied:zone", "taken to get a zonal disk"},
		{"from the first ordinal", []string{gp, inB, claim("data-db-6", rwo, "volumeName: v"), statefulSet("replicas: 2, ordinals: {start: 5}", rwo)},
			"data-db-5 one-node tied:zone; data-db-6 one-node [b1] lies in b", ""},
		{"a dump of volumes alone", []string{gp, volume("v", rwo, "claimRef: {namespace: shop, name: data-db-0, uid: u}", on(zoneKey, "a"))},
			"data-db-0 one-node [a1 a2] lies in a; data-db-1 one-node tied:zone", ""},
		{"a claim is made again", []string{gp, claim("data-db-0, deletionTimestamp: '2026-01-01T00:00:00Z'", rwo)}, "data-db-0 one-node tied:zone; data-db-1 one-node tied:zone", "being deleted"},
		{"it replaces a volume", []string{gp, workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: v0}, spec: "+claimSpec(rwo)+"}]", uses("c"))}, "v0-db-0 one-node tied:zone", ""},
		{"no replicas", []string{statefulSet("replicas: 0", rwo)}, "", ""},
		{"ephemeral", []string{gp, workload("Deployment", "replicas: 2", ephemeral)}, "db-0-tmp one-node tied:zone ephemeral; db-1-tmp one-node tied:zone ephemeral", ""},
		{"of a DaemonSet", []string{gp, workload("DaemonSet", "", ephemeral)}, "db-0-tmp one-node tied:zone ephemeral", ""},
		{"of a pending pod", []string{gp, inB, claim("p-tmp", rwo, "volumeName: v"), pod(ephemeral)}, "p-tmp one-node ephemeral [b1] lies in b", ""},
		{"of a running pod", []string{pod("nodeName: a1, " + ephemeral)}, "p-tmp one-node ephemeral", ""},
	})
}

func TestVolumesThatLieAlikeShare(t *testing.T) {
	in := read(t, class("local"+isDefault, static), statefulSet("replicas: 4", rwo), volume("free", rwo, "storageClassName: local"),
		volume("u", rwo, "claimRef: {namespace: shop, name: data-db-0}", on(zoneKey, "a")), volume("v", rwo, "claimRef: {namespace: shop, name: data-db-1}", on(zoneKey, "a")),
		strings.Replace(claim("data-db-2", rwo), "2Gi", "1Gi", 1))
	volumes, _ := storage.New(in.objects, nodes).Volumes(in.workload, in.claims)
	own := slices.Concat(volumes.Own...)
	if own[0].Reach == nil || own[0].Reach != own[1].Reach || own[2].Stock == nil || own[2].Stock != own[3].Stock {
		t.Errorf("got %+v, want one reach for the first two and one stock for the others", own)
	}
}

func TestID(t *testing.T) {
	if id := read(t, pod("volumes: [{name: v, emptyDir: {}}]")).claims.ID(); id != "" {
		t.Errorf("a pod with no claim has the ID %q", id)
	}
	seen := map[string]string{}
	for _, document := range []string{
		pod(uses("a")), pod(uses("a", "b")), pod(uses("ab")), pod("volumes: [{name: v, rbd: {}}]"),
		statefulSet("replicas: 1", rwo), large(statefulSet("replicas: 1", rwo)), statefulSet("replicas: 1", "accessModes: [ReadWriteMany]"),
		statefulSet("replicas: 1", rwo, "storageClassName: ''"), statefulSet("replicas: 1", rwo, "selector: {matchLabels: {a: b}}"),
	} {
		id := read(t, document).claims.ID()
		if other, found := seen[id]; found || id != read(t, pod(uses("z")), document).claims.ID() {
			t.Errorf("the ID of %s depends on its place, or is that of %s", document, other)
		}
		seen[id] = document
	}
}

func TestFaults(t *testing.T) {
	for document, want := range map[string]string{
		claim("c", "accessModes: [RWO]"):                                     `"RWO" is no access mode`,
		claim("c", "accessModes: ReadWriteOnce"):                             "accessModes",
		claim("c", "selector: {matchExpressions: [{key: a, operator: In}]}"): "selector",
		strings.Replace(claim("c", rwo), "2Gi", "'1e999999999'", 1):          "no amount of storage",
		class("gp", "volumeBindingMode: Late"):                               "volumeBindingMode",
		class("gp", "allowedTopologies: zone"):                               "allowedTopologies",
		volume("v", "nodeAffinity: {required: {}}"):                          "needs nodeSelectorTerms",
		volume("v", on(zoneKey, "")):                                         "not valid",
		workload("StatefulSet", "volumeClaimTemplates: [data]", ""):          "claim template",
		pod("volumes: [{name: v, persistentVolumeClaim: c}]"):                "persistentVolumeClaim",
	} {
		in := read(t, pod(uses("c")), document)
		if len(in.faults) != 1 || !strings.Contains(in.faults[0].Message, want) {
			t.Errorf("%s: got %v, want one fault with %q", document, in.faults, want)
		}
		storage.New(in.objects, nodes).Volumes(in.workload, in.claims)
	}
}

func TestManifestsMayLeanOnTheCluster(t *testing.T) {
	for _, c := range []struct {
		name      string
		documents []string
	}{
		{"another claim", []string{claim("d", rwo)}},
		{"another class", []string{class("gp", late), claim("c", rwo, "storageClassName: fast")}},
		{"no default class", []string{class("gp", late), claim("c", rwo)}},
		{"another volume", []string{volume("v", rwo), claim("c", rwo, "volumeName: u")}},
	} {
		in := read(t, append(c.documents, pod(uses("c")))...)
		if volumes, _ := storage.New(in.objects, nodes).Volumes(in.workload, in.claims); volumes.Shared[0].Reach == nil {
			t.Errorf("%s: a cluster that lacks the object takes the claim", c.name)
		}
		for i := range in.objects {
			in.objects[i].Listed = false
		}
		if volumes, notes := storage.New(in.objects, nodes).Volumes(in.workload, in.claims); volumes.Shared[0].Reach != nil || len(notes) != 1 {
			t.Errorf("%s: got %s and %v, want any node and a note", c.name, format(volumes.Shared[0]), notes)
		}
	}
}
