// Package kubectl reads and patches a cluster's workloads by running the user's own kubectl.
// No shell takes part, and the user's text goes after an "=" or after "--", where it cannot become a flag.
package kubectl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type Client struct {
	Flags         []string // kubectl's own, each as --name=value
	TemplatePaths []string // add kinds of workload
}

// Query asks for one object as KIND/NAME, or for the pods that a label selector matches.
type Query struct{ Object, Selector string }

func (q Query) String() string { return cmp.Or(q.Object, "the pods labelled "+q.Selector) }

// Get returns the workloads that the query finds, at least one.
func (c Client) Get(ctx context.Context, q Query) ([]Object, error) {
	args := []string{"get", "--output=json", "--", q.Object}
	if q.Object == "" {
		args = []string{"get", "--output=json", "--selector=" + q.Selector, "--", "pods"}
	}
	answer, err := c.run(ctx, "get "+q.String(), args...)
	if err != nil {
		return nil, err
	}
	objects, err := c.Read(ctx, answer)
	if err == nil && len(objects) == 0 {
		err = errors.New("there are none\n" + notFoundAdvice)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", q, err)
	}
	return objects, nil
}

func (c Client) run(ctx context.Context, task string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "kubectl", slices.Concat(args[:1], c.Flags, args[1:])...)
	cmd.Stderr = &stderr
	out, err := output(cmd)
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("cannot %s: kubectl is not on PATH\ninstall it, or use \"sclc compile\" on a manifest file, which needs no cluster", task)
	}
	message := cmp.Or(withoutLog(stderr.String()), "kubectl: "+err.Error())
	return nil, fmt.Errorf("cannot %s: %s%s", task, hide(message, secretsIn(c.Flags)), advice(message))
}

// output is cmd.Output without the buffer that doubles, which would hold a large cluster several times over.
func output(cmd *exec.Cmd) ([]byte, error) {
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	out, err := io.ReadAll(stdout)
	return out, cmp.Or(cmd.Wait(), err)
}

// withoutLog drops the log lines, as in "E0102 15:04:05.0 7 memcache.go:265] ...", that kubectl prints ahead of its message.
func withoutLog(stderr string) string {
	kept := slices.DeleteFunc(strings.SplitAfter(stderr, "\n"), func(line string) bool {
		return len(line) > 5 && strings.Trim(line[1:5], "0123456789") == "" && strings.Contains(line, ".go:")
	})
	return strings.TrimSpace(cmp.Or(strings.Join(kept, ""), stderr))
}

const notFoundAdvice = "check the spelling, and name the namespace with -n"

// advice returns a line of help for a message of kubectl, which has no other way to say why it failed.
func advice(message string) string {
	contains := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case contains("(NotFound)"):
		return "\n" + notFoundAdvice
	case contains("(Forbidden)"):
		return "\nyou lack the permission: \"kubectl auth can-i --list\" shows what you may do"
	case contains("must be logged in", "Unauthorized"):
		return "\nthe cluster refuses your credentials: log in again, or choose another --context"
	case contains("connection to the server", "Unable to connect", "connection refused"):
		return "\nno cluster answers: check \"kubectl cluster-info\", or choose one with --context or --kubeconfig"
	}
	return ""
}

type Object struct {
	Kind, Name         string
	ResourceVersion    string
	Controller         string // KIND/NAME of what made it and would make it again, if anything
	ImmutablePlacement bool   // its placement cannot be changed in place
	Manifest           []byte // block YAML without runtime state, from which it can be created anew

	resource  string     // KIND.GROUP/NAME, since two groups may have a kind of one name
	whole     tree.Value // as it was read
	placement tree.Value // each list of constraints, under its path in the pod spec
}

func (o Object) String() string { return strings.ToLower(o.Kind) + "/" + o.Name }

// Read decodes one document, such as kubectl prints.
func (c Client) Read(ctx context.Context, answer []byte) ([]Object, error) {
	var objects driver.Collector[Object]
	var failures driver.Collector[error]
	unit := driver.NewUnit(nil, []driver.Input{{Name: "kubectl's answer", Data: answer}}, driver.Settings{TemplatePaths: c.TemplatePaths})
	project, err := unit.Load(ctx, driver.Pass{AfterBind: func(d *driver.Document) {
		found, err := objectsOf(d)
		objects.Add(d, found...)
		failures.Add(d, err)
	}})
	if err != nil {
		return nil, err
	}
	if project.Broken {
		return nil, errors.New(project.Found[0].String())
	}
	if err := cmp.Or(failures.All(project)...); err != nil {
		return nil, err
	}
	return objects.All(project), nil
}

func objectsOf(d *driver.Document) (objects []Object, err error) {
	for _, o := range d.Objects {
		if len(o.Templates) == 0 {
			return nil, fmt.Errorf("this %s has no pod template\nname a workload, such as deployment/NAME, or add the kind with --template-path", o.Kind)
		}
		o.DropRuntimeState()
		dropStaleMetadata(o)
	}
	if faults := d.Patch.Resolve(d.Tree.Root()); len(faults) > 0 {
		return nil, errors.New(faults[0].String())
	}
	for _, o := range d.Objects {
		objects = append(objects, Object{
			Kind: o.Kind, Name: o.Name, ResourceVersion: o.Node.Get("metadata", "resourceVersion").Str(),
			Controller: controller(o.Node.Get("metadata")), ImmutablePlacement: o.Templates[0].Kind.ImmutablePlacement,
			Manifest: []byte(o.Patch.Apply(o.Node.Value()).YAML()),
			resource: strings.TrimSuffix(o.Kind+"."+o.Group(), ".") + "/" + o.Name,
			whole:    o.Node.Value(), placement: placementOf(o),
		})
	}
	return objects, nil
}

// dropStaleMetadata removes what tools and controllers have noted on the old object, and is not true of a new one.
func dropStaleMetadata(o *manifest.Object) {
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

// controller returns the controlling owner as KIND/NAME. For a ReplicaSet named NAME-HASH, that is the Deployment NAME.
func controller(metadata tree.Node) string {
	for _, owner := range metadata.Get("ownerReferences").Items() {
		if !owner.Get("controller").True() || owner.Get("kind").Str() == "Node" { // a Node owns a static pod, but has no template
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
