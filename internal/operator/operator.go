// Package operator says, as data, where well-known operators keep placement and what they make of it. There is a file
// for each operator. The facts are from their source and their CRDs of August 2026; no operator was run.
package operator

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/kube"
)

var Kinds = slices.Concat(prometheusKinds, cloudNativePGKinds, strimziKinds, elasticKinds, rookKinds, rabbitMQKinds, rayKinds)

// recommended starts the keys of Kubernetes' recommended labels.
const recommended = "app.kubernetes.io/"

// builtIn starts the keys of the labels that Kubernetes' own controllers add to the pods of an operator's workloads.
var builtIn = []string{kube.TemplateHash, kube.RevisionHash, "statefulset.kubernetes.io/", "apps.kubernetes.io/", "batch.kubernetes.io/", kube.JobNameLabel}

func newOperator(name string, mayAdd ...string) *kube.Operator {
	return &kube.Operator{Name: name, MayAdd: append(mayAdd, builtIn...)}
}

var (
	name     = kube.AtObject.Path("metadata", "name").Text()
	spec     = kube.AtObject.Path("spec")
	site     = kube.AtSite.Path()
	hostname = kube.Text(corev1.LabelHostname)
	zone     = kube.Text(corev1.LabelTopologyZone)
	one      = kube.Int(1)
	none     = kube.Expr{}
)

func label(key string, value kube.Expr) kube.Label { return kube.Label{Key: key, Value: value} }

func fixed(key, value string) kube.Label { return label(key, kube.Text(value)) }

// self makes a label one of those that select just the workload's pods.
func self(l kube.Label) kube.Label {
	l.IsSelf = true
	return l
}

func from(paths ...kube.Path) (sources []kube.LabelSource) {
	for _, p := range paths {
		sources = append(sources, kube.LabelSource{Path: p})
	}
	return sources
}

// container is one whose resources stand at the first of some paths that is given.
func container(name string, resources ...kube.Path) kube.Container {
	return kube.Container{Name: name, Resources: resources}
}

// inTemplate returns a layout for the pod template at a path, with all else as given.
func inTemplate(template kube.Path, l kube.Layout) *kube.Layout {
	l.Placement, l.PodSpec, l.Fields = template.To("spec"), template.To("spec"), kube.PodSpecFields
	l.Labels = template.To("metadata", "labels")
	l.UserLabels = append(from(l.Labels), l.UserLabels...)
	return &l
}

func kind(o *kube.Operator, group, name string, k kube.Kind) *kube.Kind {
	k.Name, k.Groups, k.Operator, k.Custom = name, []string{group}, o, true
	return &k
}
