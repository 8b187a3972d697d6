package testcluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

type Option string

const (
	DryRun Option = "dryRun=All"             // validate it, and store nothing
	Strict Option = "fieldValidation=Strict" // refuse unknown and repeated fields
)

type resource struct {
	prefix, name string
	namespaced   bool
}

func (r resource) collection(namespace string) string {
	if r.namespaced {
		return r.prefix + "/namespaces/" + cmp.Or(namespace, "default") + "/" + r.name
	}
	return r.prefix + "/" + r.name
}

// Documents returns each object of a YAML or JSON stream as JSON, read as kubectl reads it.
func Documents(t testing.TB, stream []byte) (objects [][]byte) {
	t.Helper()
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(stream), len(stream))
	for {
		var object json.RawMessage
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects
		case err != nil:
			t.Fatalf("%v in:\n%s", err, stream)
		case len(object) > 0 && string(object) != "null":
			objects = append(objects, object)
		}
	}
}

// Create creates every object of a YAML or JSON stream, and any namespace that they need.
// It stops at the first that the server refuses, and returns that *Refusal.
func (c *Cluster) Create(stream []byte, options ...Option) error {
	c.t.Helper()
	query := "?"
	for _, option := range options {
		query += string(option) + "&"
	}
	for _, object := range Documents(c.t, stream) {
		if err := c.create(object, query); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) create(object json.RawMessage, query string) error {
	c.t.Helper()
	var head metav1.PartialObjectMetadata
	if err := json.Unmarshal(object, &head); err != nil {
		return err
	}
	kind, err := c.discover(head.TypeMeta)
	if err != nil {
		return err
	}
	if kind.namespaced {
		c.needNamespace(head.Namespace)
	}
	collection := kind.collection(head.Namespace)
	if err := c.do(http.MethodPost, collection+query, object, &head); err != nil || strings.Contains(query, string(DryRun)) {
		return err
	}
	switch head.Kind {
	case "Namespace":
	case "CustomResourceDefinition":
		c.awaitDefinition(collection + "/" + head.Name)
	default:
		c.created = append(c.created, collection+"/"+head.Name)
	}
	return nil
}

// awaitDefinition waits until every served version of a custom resource can be discovered.
func (c *Cluster) awaitDefinition(path string) {
	c.t.Helper()
	var definition struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	c.Read(path, &definition)
	for _, version := range definition.Spec.Versions {
		c.Await(path, func() bool {
			_, err := c.discover(metav1.TypeMeta{APIVersion: definition.Spec.Group + "/" + version.Name, Kind: definition.Spec.Names.Kind})
			return err == nil || !version.Served
		})
	}
}

func (p *plane) discover(kind metav1.TypeMeta) (resource, error) {
	key := kind.APIVersion + " " + kind.Kind
	if found, ok := p.resources[key]; ok {
		return found, nil
	}
	prefix := "/apis/" + kind.APIVersion
	if kind.APIVersion == "v1" {
		prefix = "/api/v1"
	}
	var list metav1.APIResourceList
	if err := p.do(http.MethodGet, prefix, nil, &list); err != nil && !notFound(err) {
		return resource{}, err
	}
	for _, r := range list.APIResources {
		if r.Kind == kind.Kind && !strings.Contains(r.Name, "/") {
			p.resources[key] = resource{prefix, r.Name, r.Namespaced}
			return p.resources[key], nil
		}
	}
	return resource{}, &Refusal{http.StatusNotFound, "the server has no kind " + key}
}

// AddNamespace makes a namespace exist with these labels alone, beside the one that holds its name.
func (c *Cluster) AddNamespace(name string, labels map[string]string) {
	c.t.Helper()
	namespace := corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	err := c.do(http.MethodPut, "/api/v1/namespaces/"+name, namespace, nil)
	if notFound(err) {
		err = c.do(http.MethodPost, "/api/v1/namespaces", namespace, nil)
	}
	c.must(err)
}

// DeleteNamespace removes a namespace at once. It deletes none of the objects in it.
func (c *Cluster) DeleteNamespace(name string) {
	c.t.Helper()
	path := "/api/v1/namespaces/" + name
	c.Delete(path)
	var namespace corev1.Namespace
	c.Read(path, &namespace)
	namespace.Spec.Finalizers = nil
	c.must(c.do(http.MethodPut, path+"/finalize", namespace, nil))
}

func (c *Cluster) needNamespace(name string) {
	c.t.Helper()
	if name != "" && name != "default" && notFound(c.do(http.MethodGet, "/api/v1/namespaces/"+name, nil, nil)) {
		c.AddNamespace(name, nil)
	}
}

// Reset deletes all nodes, pods and workloads, and whatever else Create made. Namespaces stay, without their
// labels, and so do custom resource definitions.
func (c *Cluster) Reset() {
	c.t.Helper()
	c.stale = true // the last test may have used kubectl
	for _, path := range c.created {
		c.Delete(path)
	}
	c.created = nil
	const apps, batch, core = "/apis/apps/v1", "/apis/batch/v1", "/api/v1"
	for _, kind := range []resource{ // owners first, so that nothing is made again
		{apps, "deployments", true}, {apps, "replicasets", true}, {apps, "statefulsets", true}, {apps, "daemonsets", true},
		{batch, "jobs", true}, {core, "pods", true}, {core, "nodes", false},
	} {
		for _, object := range c.list(kind.prefix + "/" + kind.name) {
			path := kind.collection(object.Namespace) + "/" + object.Name
			if len(object.Finalizers) > 0 {
				c.must(c.Patch(path, `{"metadata": {"finalizers": null}}`))
			}
			c.Delete(path)
		}
	}
	for _, namespace := range c.list("/api/v1/namespaces") {
		if !maps.Equal(namespace.Labels, map[string]string{corev1.LabelMetadataName: namespace.Name}) {
			c.AddNamespace(namespace.Name, nil)
		}
	}
}

func (c *Cluster) list(path string) []metav1.PartialObjectMetadata {
	c.t.Helper()
	var list metav1.PartialObjectMetadataList
	c.Read(path, &list)
	return list.Items
}

// unique returns a name that the cluster has never seen, so that no late event can be taken for a new object's.
func (p *plane) unique(name string) string {
	p.serial++
	return fmt.Sprintf("%s-%d", name, p.serial)
}
