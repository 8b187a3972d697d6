package kuscia

import (
	"path/filepath"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema"
)

// withoutOwned leaves out what a cluster has made of another of the workloads, as a Deployment's ReplicaSets and their pods.
func withoutOwned(workloads []*manifest.Template) []*manifest.Template {
	given := map[[2]string]bool{}
	for _, t := range workloads {
		given[[2]string{t.Object.Kind, t.Object.Name}] = true
	}
	return xslices.Filter(workloads, func(t *manifest.Template) bool {
		return !slices.ContainsFunc(t.Object.Node.Get("metadata", "ownerReferences").List(), func(owner tree.Node) bool {
			return given[[2]string{owner.Get("kind").Str(), owner.Get("name").Str()}]
		})
	})
}

// expectOneApplication reports that there is no workload, or that they come from several kustomizations.
func (v *conversion) expectOneApplication(p *driver.Project, workloads []*manifest.Template) bool {
	built := xslices.Filter(workloads, func(t *manifest.Template) bool { return t.Overlay != "" })
	switch overlays := xslices.Unique(xslices.Map(built, func(t *manifest.Template) string { return t.Overlay })); {
	case len(overlays) > 1:
		v.report(code.CannotConvert.Error(built[0].At, "the inputs hold %s, and an AppImage is made of one: %s", spell.Count(len(overlays), "kustomization"), spell.List(overlays, "and")).
			WithHelp("name the folder of the one to package"))
	case len(workloads) > 0:
		return true
	case len(p.MissingSelected()) == 0: // or that is the cause, and is reported
		v.report(code.CannotConvert.Error(diag.Span{}, "the inputs hold no workload to make an AppImage of").
			WithHelp("give the application's Deployments, Jobs or Pods, with their ConfigMaps and Services; Kuscia's own objects are passed over"))
	}
	return false
}

// warnOfUnbuilt reports the workloads that a kustomization among the inputs may have meant to change.
func (v *conversion) warnOfUnbuilt(p *driver.Project) {
	names := slices.Concat(xslices.Map(p.Files, func(f *driver.File) string { return f.Name }), xslices.Map(p.Skipped, func(s driver.Skipped) string { return s.File }))
	i := slices.IndexFunc(names, overlay.IsKustomizationName)
	for _, c := range v.converters {
		if i >= 0 && c.Overlay == "" {
			v.report(code.KusciaChanged.Warning(c.At, "%s is in no build, so it is packaged without the images, patches and generated ConfigMaps of any kustomization", c.Workload).
				WithHelp("to package what is deployed: kustomize build %s | sclc compile --emit appimage -", filepath.Dir(names[i])))
		}
	}
}

// noteLeftOut names the objects of which the AppImage has nothing. It shows no line, which might hold a Secret's data.
func (v *conversion) noteLeftOut(objects []*manifest.Object) {
	others := xslices.Filter(objects, func(o *manifest.Object) bool {
		return len(o.Templates) == 0 && !o.Is("", "ConfigMap") && !o.Is("", "Service") &&
			!slices.Contains([]string{kuscia.Group, "kustomize.config.k8s.io"}, o.Group())
	})
	if len(others) > 0 {
		kinds := xslices.SortedUnique(xslices.Map(others, func(o *manifest.Object) string { return o.Kind }))
		v.report(code.KusciaDropped.Note(diag.Span{}, "an AppImage has no place for objects of these kinds: %s", spell.List(kinds, "and")).
			WithHelp("each party must provide those that the application needs"))
	}
}

// appImage returns the text of the AppImage, and reports whatever "sclc check" would refuse in it.
func (v *conversion) appImage(ref tree.Node, templates tree.Value, settings driver.Settings) string {
	image, configs := v.readImage(ref), v.configTemplates()
	if (code.Policy{Ignore: settings.Ignore}).Apply(v.Faults.Diagnostics()).HasErrors() {
		return ""
	}
	text := kuscia.AppImageOf(image.AppImageName(), image, configs, templates).YAML()
	for _, d := range sema.Check(nil, []sema.Manifest{{Name: "<AppImage>", Data: []byte(text)}}, sema.Options{Ignore: settings.Ignore}) {
		if d.Severity == diag.Error {
			d.Message = "in the AppImage that the workloads give: " + d.Message
			v.report(d)
		}
	}
	return text
}
