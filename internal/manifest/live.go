package manifest

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// DropRuntimeState removes the status and, from an object that came from a cluster, all that would stop it
// from being created and scheduled anew.
func (o *Object) DropRuntimeState() {
	if !o.IsKnown { // in Helm values, "status" is the chart's
		return
	}
	if o.Node.Get("status").Exists() {
		o.Patch.Key("status").Drop()
	}
	if !o.Fetched() {
		return
	}
	for _, key := range []string{
		"uid", "resourceVersion", "generation", "selfLink", "managedFields", "ownerReferences",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
	} {
		o.Patch.Key("metadata", key).Drop()
	}
	for _, t := range o.Templates {
		if t.IsLivePod() {
			t.dropPodState()
		}
		if t.hasGeneratedSelector() {
			o.Patch.Key("spec", "selector").Drop()
			for _, label := range t.Kind.ControllerLabels {
				o.Patch.Key("metadata", "labels", label.Key).Drop()
				o.Patch.Key("spec", "template", "metadata", "labels", label.Key).Drop()
			}
		}
	}
}

// IsLivePod reports whether t is a pod from a cluster.
func (t *Template) IsLivePod() bool { return t.Kind.Bare && t.Object.Fetched() }

func (t *Template) dropPodState() {
	spec := t.Patch
	spec.Key("nodeName").Drop()
	spec.Key("ephemeralContainers").Drop()
	dropInjected(t.Spec.Get("volumes"), spec.Key("volumes"))
	for _, key := range []string{"containers", "initContainers"} {
		for i, container := range t.Spec.Get(key).Items() {
			dropInjected(container.Get("volumeMounts"), spec.Key(key).Index(i).Key("volumeMounts"))
		}
	}
	for list := range ir.Lists {
		for i, item := range t.Items[list] {
			term, patch := item.Node, t.ListPatch(list).Index(i)
			if list.Blank().Preferred {
				term, patch = term.Get("podAffinityTerm"), patch.Key("podAffinityTerm")
			}
			for _, j := range t.mergedExpressions(term) {
				patch.Key("labelSelector").KeepIfEmpty().Key("matchExpressions").Index(j).Drop()
			}
		}
	}
}

// dropInjected removes the service account's volume, or its mounts. Admission adds a new one.
func dropInjected(list tree.Node, patch *edit.Patch) {
	for i, item := range list.Items() {
		if strings.HasPrefix(item.Get("name").Text(), "kube-api-access-") {
			patch.Index(i).Drop()
		}
	}
}

// mergedExpressions returns, in order, which of a term's expressions the API server made from its matchLabelKeys and
// mismatchLabelKeys. It refuses a pod that comes back with them.
func (t *Template) mergedExpressions(term tree.Node) (indexes []int) {
	if !t.IsLivePod() {
		return nil
	}
	for field, operator := range map[string]string{"matchLabelKeys": "In", "mismatchLabelKeys": "NotIn"} {
		for _, key := range term.Get(field).Items() {
			own, has := t.Labels.Get(key.Text())
			last := -1
			for i, e := range term.Get("labelSelector", "matchExpressions").Items() {
				if values := e.Get("values"); has && e.Get("key").Text() == key.Text() && e.Get("operator").Text() == operator &&
					values.Len() == 1 && values.Index(0).Text() == own && !slices.Contains(indexes, i) {
					last = i
				}
			}
			if last >= 0 {
				indexes = append(indexes, last)
			}
		}
	}
	slices.Sort(indexes)
	return indexes
}
