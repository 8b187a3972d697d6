package lint

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kuscia"
)

const (
	kusciaRole       code.Code = "kuscia-role"
	kusciaNoAppImage code.Code = "kuscia-no-appimage"
)

func newKusciaRoleCheck() Check {
	r := &roleMatcher{}
	return Check{Codes: []code.Code{kusciaRole, kusciaNoAppImage}, Kuscia: r.object, Project: r.matchParties}
}

// roleMatcher matches parties with the templates of AppImages, which may be in other documents.
type roleMatcher struct {
	images  driver.Collector[namedImage]
	parties driver.Collector[party]
}

type namedImage struct {
	mention
	deploy []kuscia.DeployTemplate
}

func (r *roleMatcher) object(o *kusciaObject) {
	if name := mentionOf(o.Get("metadata", "name")); o.kind == appImage && name.name != "" {
		r.images.Add(o.document, namedImage{name, o.deploy})
	}
	r.parties.Add(o.document, o.parties...)
	for _, p := range o.parties {
		checkSpaces(o, p.role.at, p.role.name)
	}
	for _, t := range o.templates {
		checkSelectable(o, t)
		checkSpaces(o, t.Get("role").Span(), kuscia.Roles(o.deploy[t.index].Role)...)
		for _, role := range nodesAt(t.Node, "networkPolicy.ingresses[].from.roles[]") {
			checkSpaces(o, role.Span(), role.Str())
		}
	}
}

func checkSpaces(o *kusciaObject, at diag.Span, roles ...string) {
	for _, role := range roles {
		if trimmed := strings.TrimSpace(role); role != trimmed {
			o.found.Add(kusciaRole.Warning(at, "Kuscia keeps the spaces in the role %s, so it is not %s", spell.Quote(role), spell.Quote(trimmed)).WithHelp("remove the spaces"))
		}
	}
}

// checkSelectable reports a template that loses every role to others.
func checkSelectable(o *kusciaObject, t deployTemplate) {
	const unlisted = "," // no list of roles can hold it
	roles := kuscia.Roles(o.deploy[t.index].Role)
	for _, role := range append(roles, "", unlisted) {
		if got, ok := kuscia.Select(o.deploy, role); ok && got == t.index {
			return
		}
	}
	winner, _ := kuscia.Select(o.deploy, roles[0])
	o.found.Add(kusciaRole.Warning(t.Key("role").Span(), "no role selects the template %s", spell.Quote(o.deploy[t.index].Name)).
		WithRelated(o.templateList.Index(winner).Key("role").Span(), "this one is taken first").
		WithHelp("give it a role of its own, or remove it: Kuscia chooses by role, never by name"))
}

// matchParties says nothing if no AppImage was given.
func (r *roleMatcher) matchParties(p *project) {
	images := r.images.All(p.Project)
	names := xslices.Unique(xslices.Map(images, func(image namedImage) string { return image.name }))
	versions := map[string][]namedImage{}
	for _, image := range images {
		versions[image.name] = append(versions[image.name], image)
	}
	for _, party := range r.parties.All(p.Project) {
		if image := party.image; versions[image.name] != nil {
			checkRole(p, party.role, versions[image.name])
		} else if image.name != "" && len(names) > 0 {
			d := kusciaNoAppImage.Warning(image.at, "no AppImage among the inputs is named %s", spell.Quote(image.name))
			p.log.Found.Add(p.Gaps.Naming(image.name).Doubt(suggest(d, image.name, names, "AppImages", "give its file too")))
		}
	}
}

// checkRole reports a role that no version of an AppImage has a template for.
func checkRole(p *project, role mention, versions []namedImage) {
	var roles []string
	for _, image := range versions {
		if _, ok := kuscia.Select(image.deploy, role.name); ok || len(image.deploy) == 0 { // an empty one has its own error
			return
		}
		for _, t := range image.deploy {
			roles = append(roles, kuscia.Roles(t.Role)...)
		}
	}
	d := kusciaRole.Error(role.at, "the AppImage %s has no template for the role %s", spell.Quote(versions[0].name), spell.Quote(role.name))
	d = suggest(d.WithRelated(versions[0].at, "the AppImage"), role.name, xslices.SortedUnique(roles), "roles", "add a template for it")
	p.log.Found.Add(p.Gaps.Naming(versions[0].name).Doubt(d))
}
