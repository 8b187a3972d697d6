package storage

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// extent is how far the disks of a provisioner reach.
type extent uint8

const (
	unknown    extent = iota
	noDisks           // it makes none
	oneNode           // a disk of the node itself
	oneZone           // a cloud's block device
	twoZones          // one that is mirrored
	everywhere        // a block device that any node can attach
	fileShare         // any node mounts it, and none attaches it
)

var extents = map[string]extent{
	"kubernetes.io/no-provisioner": noDisks,

	"rancher.io/local-path": oneNode, "openebs.io/local": oneNode, "local.csi.openebs.io": oneNode, "zfs.csi.openebs.io": oneNode,
	"topolvm.io": oneNode, "topolvm.cybozu.com": oneNode, "microk8s.io/hostpath": oneNode, "hostpath.csi.k8s.io": oneNode,
	"directpv-min-io": oneNode, "kubevirt.io.hostpath-provisioner": oneNode,

	"ebs.csi.aws.com": oneZone, "ebs.csi.eks.amazonaws.com": oneZone, "kubernetes.io/aws-ebs": oneZone,
	"pd.csi.storage.gke.io": oneZone, "kubernetes.io/gce-pd": oneZone, "disk.csi.azure.com": oneZone, "kubernetes.io/azure-disk": oneZone,

	"driver.longhorn.io": everywhere,

	"efs.csi.aws.com": fileShare, "filestore.csi.storage.gke.io": fileShare, "file.csi.azure.com": fileShare, "kubernetes.io/azure-file": fileShare,
	"nfs.csi.k8s.io": fileShare, "smb.csi.k8s.io": fileShare, "k8s-sigs.io/nfs-subdir-external-provisioner": fileShare,
}

func extentOf(provisioner string, parameters tree.Node) extent {
	known := extents[provisioner]
	for key, value := range parameters.Entries() {
		switch text := strings.ToLower(value.Str()); {
		case known == oneZone && text == "regional-pd", known == oneZone && text == "hyperdisk-balanced-high-availability":
			return twoZones
		case known == oneZone && strings.HasSuffix(text, "_zrs"):
			return everywhere
		case known == everywhere && key.Text() == "dataLocality" && text == "strict-local":
			return oneNode
		}
	}
	return known
}

// attaches takes the spec of a PersistentVolume.
func attaches(spec tree.Node) bool {
	return extents[spec.Get("csi", "driver").Str()] != fileShare &&
		!slices.ContainsFunc([]string{"nfs", "hostPath", "azureFile"}, func(source string) bool { return spec.Get(source).Kind() == tree.Map })
}
