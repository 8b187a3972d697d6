package lint

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// claim is a PersistentVolumeClaim that only one node, or only one pod, can use at a time.
type claim struct {
	objectName
	mode   corev1.PersistentVolumeAccessMode
	modeAt diag.Span
}

func readClaim(o *manifest.Object) (claim, bool) {
	if !o.Is("", "PersistentVolumeClaim") {
		return claim{}, false
	}
	modes := xslices.UniqueBy(o.Node.Get("spec", "accessModes").List(), tree.Node.Text)
	if len(modes) != 1 { // any further mode lets several nodes attach the volume
		return claim{}, false
	}
	c := claim{objectName{namespace: o.Namespace, name: o.Name}, corev1.PersistentVolumeAccessMode(modes[0].Text()), modes[0].Span()}
	return c, c.mode == corev1.ReadWriteOnce || c.mode == corev1.ReadWriteOncePod
}

// mount is a pod's reference to a claim.
type mount struct {
	claim string
	at    diag.Span
}

func readMounts(t *manifest.Template) (mounts []mount) {
	if t.RollingUpdate == nil {
		return nil
	}
	for _, volume := range t.Get(t.Layout.PodSpec).Get("volumes").Items() {
		if name := volume.Get("persistentVolumeClaim", "claimName"); name.Str() != "" {
			mounts = append(mounts, mount{name.Str(), name.Span()})
		}
	}
	return mounts
}

// checkSurges gives each workload one finding, about the claim that holds it up most surely.
func checkSurges(r *release) {
	claims := map[objectName]claim{}
	for _, c := range r.claims {
		claims[objectName{namespace: r.namespace(c.namespace), name: c.name}] = c
	}
	for _, m := range r.members {
		if len(m.mounts) == 0 || m.least == unbounded {
			continue
		}
		if _, unavailable := m.RollingUpdate.Bounds(m.least); unavailable > 0 {
			continue
		}
		claimOf := func(v mount) claim { return claims[objectName{namespace: m.Namespace, name: v.claim}] }
		with := func(mode corev1.PersistentVolumeAccessMode) int {
			return slices.IndexFunc(m.mounts, func(v mount) bool { return claimOf(v).mode == mode })
		}
		const cause = "its maxUnavailable comes to 0, so a new pod must start before an old one stops"
		var d diag.Diagnostic
		i := with(corev1.ReadWriteOncePod)
		if i >= 0 {
			d = code.SurgeOnClaim.Warning(m.mounts[i].at, "a rollout of %s will hang: %s, and the claim %s serves one pod at a time", m.Workload, cause, m.mounts[i].claim)
		} else if i = with(corev1.ReadWriteOnce); i >= 0 && !staysOnOneNode(m.Workload) {
			d = code.SurgeOnClaim.Note(m.mounts[i].at, "a rollout of %s can hang: %s, and the claim %s cannot be attached to a second node", m.Workload, cause, m.mounts[i].claim)
		} else {
			continue
		}
		help := `set "strategy: {type: Recreate}", which stops the old pod first`
		if m.least > 1 {
			help = "the replicas cannot share the claim either: give each its own, with a StatefulSet, or use a ReadWriteMany volume"
		}
		r.report(d.WithRelated(claimOf(m.mounts[i]).modeAt, "the claim's access mode").WithHelp("%s", help))
	}
}

// staysOnOneNode reports whether a new pod can only go to the node of the old one.
func staysOnOneNode(w *ir.Workload) bool {
	return w.NodeName != "" || slices.ContainsFunc(w.Constraints, func(c *ir.Constraint) bool {
		if c.Requires(relation.PodAffinity) {
			return c.TopologyKey == corev1.LabelHostname && !slices.Contains(c.MatchLabelKeys, w.Kind.RevisionLabel)
		}
		return c.Requires(relation.NodeAffinity) && len(c.Selector) == 1 && slices.ContainsFunc(c.Selector[0], func(r selector.Req) bool {
			_, single := r.SingleValue()
			return single && (r.Key == corev1.LabelHostname || r.Key == selector.NameField)
		})
	})
}
