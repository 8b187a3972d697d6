package lint

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
)

// Across reports the names that one document uses and no other defines. Where no document of the defining kind was
// given, it says nothing.
func Across(outlines []kuscia.Outline) (found diag.List) {
	var all kuscia.Outline // with the templates of bare lists only
	var names []string
	images := map[string][]kuscia.Outline{}
	for _, o := range outlines {
		if name := o.Image.Name; name == "" {
			all.Templates = append(all.Templates, o.Templates...)
		} else if images[name] = append(images[name], o); len(images[name]) == 1 {
			names = append(names, name)
		}
		all.Parties, all.Mounts = append(all.Parties, o.Parties...), append(all.Mounts, o.Mounts...)
		all.Keys, all.Ports = append(all.Keys, o.Keys...), append(all.Ports, o.Ports...)
		all.Doubts = append(all.Doubts, o.Doubts...)
	}
	for _, party := range all.Parties {
		if given := images[party.Image.Name]; given != nil {
			found.Add(unknownRole(party.Role, given)...)
		} else if len(names) > 0 {
			found.Add(suggest(code.KusciaNoImage.Warning(party.Image.At, "no AppImage among the inputs is named %s", spell.Quote(party.Image.Name)),
				party.Image.Name, names, "AppImages", "give its file too"))
		}
	}
	if len(all.Keys) > 0 {
		found.Add(unknownKeys(all.Mounts, all.Keys)...)
	}
	return append(found, undefined(all)...)
}

// unknownRole reports a role that no version of an AppImage has a template for.
func unknownRole(role kuscia.Mention, versions []kuscia.Outline) diag.List {
	var roles []string
	for _, image := range versions {
		if _, ok := kuscia.Select(image.Templates, role.Name); ok || len(image.Templates) == 0 { // an empty one has its own error
			return nil
		}
		for _, t := range image.Templates {
			roles = append(roles, kuscia.Roles(t.Role)...)
		}
	}
	slices.Sort(roles)
	image := versions[0].Image
	fault := code.KusciaRole.Error(role.At, "the AppImage %s has no template for the role %s", spell.Quote(image.Name), spell.Quote(role.Name))
	return diag.List{suggest(fault.WithRelated(image.At, "the AppImage"), role.Name, slices.Compact(roles), "roles", "add a template for it")}
}

func unknownKeys(mounts []kuscia.Mention, keys []string) (found diag.List) {
	for _, m := range mounts {
		if !slices.Contains(keys, m.Name) {
			found.Add(suggest(code.KusciaBroken.Error(m.At, "the subPath %s is no config template, so an empty folder is mounted", spell.Quote(m.Name)),
				m.Name, keys, "config templates", "add it to configTemplates"))
		}
	}
	return found
}
