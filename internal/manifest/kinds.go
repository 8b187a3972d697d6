package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/operator"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// knownKinds are found in every manifest. The kinds that a user adds come before them.
var knownKinds = slices.Concat(kube.Lenders, kube.Kinds, operator.Kinds, kuscia.Kinds)

// NoWorkloadHelp tells the ways to show sclc a workload.
const NoWorkloadHelp = "name the files with the workloads; for a custom kind, add --template-path KIND=PATH; " +
	`in Helm values, add the comment "# ` + PodsComment + ` KEY:VALUE"`

// unproven is the layout at a path that the user gives.
var unproven = func() *kube.Layout {
	layout := *kube.PodTemplate
	layout.Unproven = true
	return &layout
}()

// ParseKinds reads settings of the form KIND=spec.x.template.
func ParseKinds(settings []string) ([]*kube.Kind, error) {
	var added []*kube.Kind
	for _, setting := range settings {
		if !regexp.MustCompile(`^\w+=([\w-]+(\[\])?|\*)(\.([\w-]+(\[\])?|\*))*$`).MatchString(setting) {
			return nil, fmt.Errorf("the template path %q is not of the form KIND=spec.x.template; use [] for every item of a list and * for every key", setting)
		}
		name, path, _ := strings.Cut(setting, "=")
		i := slices.IndexFunc(added, func(k *kube.Kind) bool { return k.Name == name })
		if i < 0 {
			i, added = len(added), append(added, &kube.Kind{Name: name, Custom: true})
		}
		if !slices.ContainsFunc(added[i].Sites, func(site kube.Site) bool { return site.Path == path }) {
			added[i].Sites = append(added[i].Sites, unproven.At(path)...)
		}
	}
	var extended []*kube.Kind
	for _, k := range added {
		for _, known := range knownKinds {
			if known.Name == k.Name {
				extended = append(extended, extend(*known, k.Sites))
			}
		}
	}
	return append(extended, added...), nil
}

// extend returns a known kind with more sites.
func extend(k kube.Kind, sites []kube.Site) *kube.Kind {
	k.Sites = slices.Clone(k.Sites)
	for _, site := range sites {
		isThere := func(known kube.Site) bool {
			return known.Path == site.Path && k.Operator == nil || known.Labels.IsSet() && strings.Join(append([]string{known.Path}, known.PodSpec.Keys...), ".") == site.Path+".spec"
		}
		if i := slices.IndexFunc(k.Sites, isThere); i < 0 {
			site.Part = site.Path
			k.Sites = append(k.Sites, site)
		} else if k.Operator != nil { // the release knew such a template only by that path, and self must stay what it was
			k.Sites[i].Layout = new(*k.Sites[i].Layout)
			k.Sites[i].SelfByUser = true
		}
	}
	return &k
}

func isNamed(k *kube.Kind, group, name string) bool {
	return k.Name == name && (k.Groups == nil || slices.Contains(k.Groups, group))
}

func (r *Reader) knows(group, name string) bool {
	named := func(k *kube.Kind) bool { return isNamed(k, group, name) }
	return slices.ContainsFunc(r.Kinds, named) || slices.ContainsFunc(knownKinds, named)
}

// kindOf returns the kind of an object, or nil, and the object that it is linked to.
func (r *Reader) kindOf(o *Object) (*kube.Kind, tree.Node) {
	group := o.Group()
	for _, kinds := range [][]*kube.Kind{r.Kinds, knownKinds} {
		for _, k := range kinds {
			if !isNamed(k, group, o.Kind) {
				continue
			}
			linked := r.Links.target(k.Link, o.Node)
			if (linked.Exists() || k.Link == nil || !k.Link.Required) && (!k.When.IsSet() || k.When.IsTrue(scopeOf(o.Node))) {
				return k, linked
			}
		}
	}
	return nil, tree.Node{}
}

// expectPodTemplate reports what the user has taken for a pod template, if it is none. To write there would add a
// "spec" that nothing reads.
func (f siteFinder) expectPodTemplate(n tree.Node) bool {
	spec := n.Get("spec")
	help := `give the path of the mapping that has the pods' "metadata" and "spec"`
	switch {
	case spec.Get("template", "spec").Exists() && !spec.Get("containers").Exists():
		help = fmt.Sprintf("did you mean --template-path %s=%s.spec.template?", f.kind.Name, f.Path)
	case spec.Exists() || !n.Exists() || n.Len() == 0 && f.kind.Operator == nil || n.Len() == 1 && n.Get("metadata").Exists():
		return true
	case f.kind.Groups != nil:
		help = "leave the option out: sclc knows where this kind keeps its placement"
	case !n.Get("template").Exists():
		help += `; if the placement fields stand right here, mark them with a comment instead: # sclc:pods KEY:VALUE`
	}
	f.Faults.Add(code.InvalidOption.Error(n.Span(), "--template-path leads to %s, where this %s has no pod template", f.Path, f.kind.Name).WithHelp("%s", help))
	return false
}

// suspectPaths warns if an object has nothing at any of the paths that the user has given for its kind.
func (r *Reader) suspectPaths(o *Object, k *kube.Kind) {
	if !k.Sites[len(k.Sites)-1].Unproven || slices.ContainsFunc(o.Templates, func(t *Template) bool { return t.Layout.Unproven }) {
		return
	}
	paths := xslices.Map(xslices.Filter(k.Sites, func(site kube.Site) bool { return site.Unproven }), func(site kube.Site) string { return site.Path })
	consequence := ", so no rule applies to it"
	if len(o.Templates) > 0 {
		consequence = ""
	}
	r.suspect(o.Node.Get("kind"), "check the path given to --template-path", "this %s has no pod template at %s%s", o.Kind, strings.Join(paths, " or "), consequence)
}
