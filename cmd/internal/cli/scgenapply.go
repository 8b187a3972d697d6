package cli

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/kubectl"
	"github.com/sclc/sclc/codegen"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/sema"
)

// patchAttempts allows for a controller that writes its status between a fetch and the patch.
const patchAttempts = 5

// apply patches the one controller that was fetched.
func (p *plugin) apply(objects []kubectl.Object) error {
	if refusals := unpatchable(objects); len(refusals) > 0 {
		return p.report(p.context, p.stderr, p.rules.with(refusals))
	}
	o := objects[0]
	p.noteControllers(objects)
	for attempt := 1; ; attempt++ {
		out, found := codegen.Compile(p.rules.program, []sema.Manifest{manifestOf(o)}, codegen.Options{Options: p.opts, Emit: codegen.JSONPatch})
		if attempt == 1 || found.HasErrors() {
			if err := p.report(p.context, p.stderr, p.rules.with(found)); err != nil {
				return err
			}
		}
		if string(out.Bytes()) == "[]\n" {
			return p.print(o.String() + " unchanged\n")
		}
		refusal := p.client.Patch(o, out.Bytes())
		if refusal == nil {
			return p.print(o.String() + " patched\n")
		}
		now, err := p.fetch()
		if err != nil || now[0].Version == o.Version || attempt == patchAttempts {
			return refusal
		}
		o = now[0]
	}
}

// unpatchable reports each object that a patch cannot give new rules.
func unpatchable(objects []kubectl.Object) (found diag.List) {
	for _, o := range objects {
		switch {
		case o.Controller != "" && (o.Frozen || strings.HasPrefix(o.Controller, "deployment/")):
			found.Add(code.Immutable.Error(diag.Span{}, "%s cannot be patched: it is made by %s, and must be replaced through that", o, o.Controller).
				WithHelp(`run "kubectl scgen %s --apply"`, o.Controller))
		case o.Frozen:
			found.Add(code.Immutable.Error(diag.Span{}, "%s must be replaced: Kubernetes does not let the placement of a live %s be patched", o, o.Kind).
				WithHelp(`nothing was changed; run this without --apply, then "kubectl replace --force -f newpod.yaml", which deletes it and creates it anew`))
		}
	}
	return found
}
