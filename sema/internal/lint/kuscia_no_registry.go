package lint

import (
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
)

const kusciaNoRegistry code.Code = "kuscia-no-registry"

var kusciaNoRegistryCheck = Check{Codes: []code.Code{kusciaNoRegistry}, Kuscia: checkRegistry}

func checkRegistry(o *kusciaObject) {
	name := o.Get("spec", "image", "name")
	host, _, nested := strings.Cut(name.Str(), "/")
	hasHost := nested && (strings.ContainsAny(host, ".:") || host == "localhost")
	if o.kind == appImage && name.Str() != "" && !hasHost {
		o.found.Add(kusciaNoRegistry.Note(name.Span(), "the image %s names no registry host, so each party's own settings decide where it comes from", spell.Quote(name.Str())).
			WithHelp("put the host in front, or have every party import the image"))
	}
}
