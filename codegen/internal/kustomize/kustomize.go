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

type BackEnd struct{ patches driver.Collector[tree.Value] }

func (b *BackEnd) Pass() driver.Pass { return driver.Pass{AfterBind: b.visit} }

func (b *BackEnd) visit(d *driver.Document) {
	for o, operations := range jsonpatch.Changes(d) {
		if o.Name == "" {
			d.Found.Add(code.NoSuchWorkload.Error(o.Templates[0].At, "this %s has no name, so a kustomize patch cannot target it", o.Kind).WithHelp("give it a metadata.name"))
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
		b.patches.Add(d, tree.MapOf(target.As("target"), tree.Text(operations.YAML()).As("patch")))
	}
}

func (b *BackEnd) Finish(p *driver.Project) (string, diag.List) {
	patches := tree.ListOf(b.patches.All(p)...)
	return tree.MapOf(
		tree.Text("kustomize.config.k8s.io/v1alpha1").As("apiVersion"), tree.Text("Component").As("kind"), patches.As("patches"),
	).YAML(), nil
}
