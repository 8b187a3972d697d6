// Package kustomize is the back end that writes a kustomize Component, with one JSON Patch to an object.
package kustomize

import (
	"regexp"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/codegen/internal/jsonpatch"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Visit emits a targeted patch for each object that changes.
func Visit(d *driver.Document) {
	for o, operations := range jsonpatch.Changes(d) {
		w := o.Templates[0].Workload
		if o.Name == "" {
			d.Found.Add(code.NoSuchWorkload.Error(w.At, "this %s has no name, so a kustomize patch cannot target it", o.Kind).WithHelp("give it a metadata.name"))
		}
		target := tree.MapOf()
		for _, field := range [][2]string{
			{"group", o.Group()}, {"version", o.APIVersion[strings.IndexByte(o.APIVersion, '/')+1:]},
			{"kind", o.Kind}, {"name", o.Name}, {"namespace", o.Namespace},
		} {
			if field[1] != "" { // kustomize reads each as a regular expression
				target.Items = append(target.Items, tree.Text(regexp.QuoteMeta(field[1])).As(field[0]))
			}
		}
		d.Emitted = append(d.Emitted, driver.Emitted{
			Workload: w, Value: tree.MapOf(target.As("target"), tree.Text(operations.YAML()).As("patch")),
		})
	}
}

// Finish returns the Component.
func Finish(emitted []driver.Emitted, _ *diag.List) string {
	patches := tree.ListOf()
	for _, e := range emitted {
		patches.Items = append(patches.Items, e.Value)
	}
	return tree.MapOf(
		tree.Text("kustomize.config.k8s.io/v1alpha1").As("apiVersion"), tree.Text("Component").As("kind"), patches.As("patches"),
	).YAML()
}
