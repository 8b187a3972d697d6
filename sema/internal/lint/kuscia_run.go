package lint

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kuscia"
)

// kusciaInputs keeps what one document of Kuscia's may need of another.
type kusciaInputs struct {
	images driver.Collector[*application]
	bare   driver.Collector[application] // templates that are in no AppImage
	runs   driver.Collector[run]
}

// run is a KusciaDeployment or a task, with the AppImages of its parties. It holds no node.
type run struct {
	kuscia.Run
	*project
	found      *diag.List
	refused    bool // by the CRD
	spec       *outline
	kind       string
	namespace  mention
	nameAt     diag.Span
	inputFault *diag.Diagnostic
	parties    []party
	known      []party  // those that pass isKnown
	imageNames []string // of all the AppImages among the inputs
}

type party struct {
	kuscia.Party
	at       *outline
	imageAt  diag.Span
	app      *application    // nil if it was not given
	template int             // in app.deploy, or -1
	pod      kuscia.Instance // its last, if it is known
}

// collect returns the document's AppImages.
func (in *kusciaInputs) collect(d *driver.Document, objects []*kusciaObject) (images []*application) {
	for _, o := range objects {
		switch o.kind {
		case appImage:
			images = append(images, new(o.application))
		case bareTemplates, bareConfigs:
			in.bare.Add(d, o.application)
		}
		for _, r := range o.runs {
			in.runs.Add(d, run{Run: r.Run, refused: o.refused, spec: outlineOf(r.Spec), kind: o.kind,
				namespace: mention{o.Get("metadata", "namespace").Str(), valueOrKey(o.Get("metadata"), "namespace").Span()},
				nameAt:    r.NameNode.Span(), inputFault: inputFault(r)})
		}
	}
	in.images.Add(d, images...)
	return images
}

// eachRun has each run checked. Of an AppImage that is given more than once, any version may be the one that is
// meant, so a finding stands only if it does with all of them.
func (in *kusciaInputs) eachRun(ctx context.Context, p *project, check func(*run)) {
	versions := map[string][]*application{}
	for _, a := range in.images.All(p.Project) {
		if a.name.name != "" {
			versions[a.name.name] = append(versions[a.name.name], a)
		}
	}
	names := slices.Sorted(maps.Keys(versions))
	for _, r := range in.runs.All(p.Project) {
		if ctx.Err() != nil {
			return
		}
		r.project, r.imageNames = p, names
		found, more := r.checkWith(versions, 0, check)
		for version := 1; more && len(found) > 0; version++ {
			var again diag.List
			again, more = r.checkWith(versions, version, check)
			found = slices.DeleteFunc(found, func(d diag.Diagnostic) bool {
				return !slices.ContainsFunc(again, func(e diag.Diagnostic) bool { return e.Code == d.Code && e.Message == d.Message })
			})
		}
		p.log.Found.Add(found...)
	}
}

// checkWith takes that version of each AppImage, or its last, and reports whether any has a later one.
func (r run) checkWith(versions map[string][]*application, version int, check func(*run)) (found diag.List, more bool) {
	r.found = &found
	for i, written := range r.Parties {
		p := party{Party: written, at: r.spec.nearest("parties", strconv.Itoa(i)), template: -1}
		if p.imageAt = p.at.span("appImageRef"); r.spec.children["appImage"] != nil {
			p.imageAt = r.spec.span("appImage")
		}
		if all := versions[p.AppImage]; len(all) > 0 {
			p.app, more = all[min(version, len(all)-1)], more || version+1 < len(all)
			if template, ok := kuscia.Select(p.app.deploy, p.Role); ok {
				p.template = template
			}
		}
		if r.isKnown(p) {
			p.pod = p.app.instance(r.Run, p.Party, p.template)
			r.known = append(r.known, p)
		}
		r.parties = append(r.parties, p)
	}
	check(&r)
	return found, more
}

func (r *run) String() string {
	if r.kind == kusciaJob {
		return "the task " + spell.Quote(r.Alias)
	}
	return r.kind + "/" + r.Name
}

// isKnown reports whether what Kuscia builds for the party can be told.
func (r *run) isKnown(p party) bool { return !r.refused && p.template >= 0 && !p.app.refused }

// instances returns the first pod of each party, or nothing unless all the parties are known.
func (r *run) instances() []kuscia.Instance {
	if len(r.known) < len(r.parties) {
		return nil
	}
	return r.Allocate(xslices.Map(r.known, func(p party) kuscia.Choice { return kuscia.Choice{Spec: p.app.spec(), Template: p.template} })).Instances()
}

func (a *application) spec() kuscia.AppImageSpec {
	return kuscia.AppImageSpec{Image: a.image, ConfigTemplates: a.texts, DeployTemplates: a.deploy}
}

// instance returns the last of a party's pods, whose names are the longest.
func (a *application) instance(r kuscia.Run, p kuscia.Party, template int) kuscia.Instance {
	in := r.Instance(p, a.spec(), template)
	in.Index = max(int(*in.Template.Replicas)-1, 0)
	return in
}

// The runs that stand in for any, when an AppImage is judged by itself.
var anyTask, anyDeployment = kuscia.Run{Name: "task"}, kuscia.Run{Name: "kd", IsDeployment: true, AppType: kuscia.Serving}
