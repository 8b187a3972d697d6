package render

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema"
)

// decode returns nil for no file, and for one that is not text.
func (r *renderer) decode(in *sema.Manifest) *diag.Source {
	if in == nil {
		return nil
	}
	src, _, found := textfile.Decode(in.Name, string(in.Data), limit.ManifestBytes)
	r.found.Add(found...)
	if found.HasErrors() {
		return nil
	}
	return src
}

func (r *renderer) documents(in *sema.Manifest) []tree.Node {
	src := r.decode(in)
	if src == nil {
		return nil
	}
	roots, found := tree.Roots(src)
	r.found.Add(found.Diagnostics()...)
	if len(roots)+len(found) == 0 {
		r.found.Add(code.CannotRender.Error(src.Span(0, 0), "the file is empty").WithHelp("fill it in, or leave it out"))
	}
	return roots
}

// readValue reads a file that holds one ClusterDefine or AllocatedPorts. It returns nil for no file.
func readValue[T any](r *renderer, in *sema.Manifest, read func(tree.Node) (T, diag.List)) *T {
	roots := r.documents(in)
	if len(roots) == 0 {
		return nil
	}
	if len(roots) > 1 {
		r.found.Add(code.CannotRender.Error(roots[1].Span(), "the file holds a second document").WithHelp("keep one JSON object"))
	}
	value, found := read(roots[0])
	r.found.Add(found...)
	return &value
}

// readText returns a file as a variable's value: the same, however an editor ends its lines.
func (r *renderer) readText(in *sema.Manifest) string {
	src := r.decode(in)
	if src == nil {
		return ""
	}
	return strings.TrimRight(strings.ReplaceAll(src.Text, "\r\n", "\n"), "\n")
}

func (r *renderer) readApplication(inputs []sema.Manifest) {
	for _, in := range inputs {
		for _, root := range r.documents(&in) {
			r.readObject(root)
		}
	}
	if r.found.HasErrors() {
		return
	}
	if !r.deploys.Exists() {
		r.found.Add(code.CannotRender.Error((&diag.Source{Name: inputs[0].Name}).Span(0, 0), "there are no deploy templates here").
			WithHelp("name an AppImage, or both the config-templates file and the deploy-templates file"))
		return
	}
	var d tree.Decoder
	tree.Decode(&d, r.configs, "configTemplates", new(map[string]string))
	tree.Decode(&d, r.deploys, "deployTemplates", &r.templates)
	r.found.Add(d.Faults.Diagnostics()...)
	if len(d.Faults) == 0 && len(r.templates) == 0 {
		r.found.Add(code.CannotRender.Error(r.deploys.Span(), "there are no deploy templates here").WithHelp("add one, with a name and a spec"))
	}
}

func (r *renderer) readObject(root tree.Node) {
	switch kind := root.Get("kind").Str(); {
	case kind == "AppImage":
		if r.setOnce(&r.deploys, root.Get("spec", "deployTemplates"), "deploy") {
			r.setOnce(&r.configs, root.Get("spec", "configTemplates"), "config")
		}
	case kind == "KusciaDeployment" || kind == "KusciaTask" || kind == "KusciaJob":
		r.found.Add(code.CannotRender.Warning(root.Get("kind").Span(), "render reads only the AppImage, so this %s has no effect", kind).
			WithHelp("name its parties with --party, and add --deployment for a KusciaDeployment"))
	case kind != "" && root.Get("apiVersion").Exists():
		for _, item := range root.Get("items").Items() { // as kubectl get prints them
			r.readObject(item)
		}
	case root.Kind() == tree.List:
		r.setOnce(&r.deploys, root, "deploy")
	default:
		r.setOnce(&r.configs, root, "config")
	}
}

func (r *renderer) setOnce(slot *tree.Node, n tree.Node, what string) bool {
	if !n.Exists() {
		return true
	}
	if slot.Exists() {
		r.found.Add(code.CannotRender.Error(n.Span(), "this is a second set of %s templates", what).
			WithRelated(slot.Span(), "the first is here").WithHelp("render one application at a time"))
		return false
	}
	*slot = n
	return true
}
