package kubectl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Object is a workload from a cluster.
type Object struct {
	Kind, Name string
	Version    string // its resourceVersion
	Controller string // KIND/NAME of what made it and would make it again, if anything
	Frozen     bool   // its placement cannot be changed in place
	Manifest   []byte // block YAML without runtime state, from which it can be created anew

	resource string // KIND.GROUP/NAME, since two groups may have a kind of one name
}

func (o Object) String() string { return strings.ToLower(o.Kind) + "/" + o.Name }

// read takes apart what kubectl printed, which is one JSON document.
func read(answer []byte, templatePaths []string) (objects []Object, err error) {
	unit := driver.NewUnit(nil, []driver.Input{{Name: "kubectl's answer", Data: answer}}, driver.Settings{TemplatePaths: templatePaths})
	project, _ := unit.Load(context.TODO(), driver.Pass{AfterBind: func(d *driver.Document) { objects, err = objectsOf(d) }})
	if project.Broken {
		return nil, errors.New(project.Found[0].String())
	}
	return objects, err
}

func objectsOf(d *driver.Document) (objects []Object, err error) {
	for _, o := range d.Objects {
		if len(o.Templates) == 0 {
			return nil, fmt.Errorf("this %s has no pod template\nname a workload, such as deployment/NAME, or add the kind with --template-path", o.Kind)
		}
		o.DropRuntimeState()
		dropRecords(o)
	}
	if faults := d.Patch.Settle(d.Tree.Root()); len(faults) > 0 {
		return nil, errors.New(faults[0].String())
	}
	for _, o := range d.Objects {
		objects = append(objects, Object{
			Kind: o.Kind, Name: o.Name, Version: o.Node.Get("metadata", "resourceVersion").Str(),
			Controller: controller(o.Node.Get("metadata")), Frozen: o.Templates[0].Kind.ImmutablePlacement,
			Manifest: []byte(o.Patch.Apply(o.Node.Value()).YAML()),
			resource: strings.TrimSuffix(o.Kind+"."+o.Group(), ".") + "/" + o.Name,
		})
	}
	return objects, nil
}

// dropRecords removes what tools and controllers have noted on the old object, and is not true of a new one.
func dropRecords(o *manifest.Object) {
	for _, key := range []string{
		"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation",
		"cni.projectcalico.org/containerID", "cni.projectcalico.org/podIP", "cni.projectcalico.org/podIPs",
		"k8s.v1.cni.cncf.io/network-status", "k8s.ovn.org/pod-networks",
	} {
		o.Patch.Key("metadata", "annotations", key).Drop()
	}
	for i, finalizer := range o.Node.Get("metadata", "finalizers").Items() {
		if finalizer.Text() == "batch.kubernetes.io/job-tracking" {
			o.Patch.Key("metadata", "finalizers").Index(i).Drop()
		}
	}
}

// controller looks past a ReplicaSet to its Deployment, whose name it has, with the template's hash added.
func controller(metadata tree.Node) string {
	for _, owner := range metadata.Get("ownerReferences").Items() {
		if !owner.Get("controller").True() || owner.Get("kind").Str() == "Node" { // which owns a static pod, but has no template
			continue
		}
		kind, name := strings.ToLower(owner.Get("kind").Str()), owner.Get("name").Str()
		if stem, ok := strings.CutSuffix(name, "-"+metadata.Get("labels", "pod-template-hash").Str()); ok && kind == "replicaset" {
			kind, name = "deployment", stem
		}
		return kind + "/" + name
	}
	return ""
}
