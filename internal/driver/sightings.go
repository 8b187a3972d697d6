package driver

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/overlay"
)

// Overlays keeps track of which builds have a finding, so that it is said once. A nil Overlays has no builds.
// It is safe for concurrent use.
type Overlays struct {
	builds []*overlay.Build

	mutex     sync.Mutex
	first     map[string]string // by a finding's code and all of its places: the build that had it first
	sightings map[sighting][]string
	excluded  map[*diag.Source]bool
}

type sighting struct {
	code string
	at   diag.Span
}

func newOverlays(tree *overlay.Tree) *Overlays {
	o := &Overlays{builds: tree.Builds, first: map[string]string{}, sightings: map[sighting][]string{}, excluded: map[*diag.Source]bool{}}
	for _, b := range tree.Builds {
		for _, f := range b.Files {
			o.excluded[f.Source] = f.Excluded
		}
	}
	return o
}

func (o *Overlays) Count() int {
	if o == nil {
		return 0
	}
	return len(o.builds)
}

// Excludes reports whether a place is in a file that a build reads, but that the user left out.
func (o *Overlays) Excludes(at diag.Span) bool { return o != nil && o.excluded[at.Source] }

// Sight records that a build has a finding. The loose files count as the build "".
func (o *Overlays) Sight(build string, c code.Code, at diag.Span) {
	if o == nil {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if key := (sighting{string(c), at}); !slices.Contains(o.sightings[key], build) {
		o.sightings[key] = append(o.sightings[key], build)
	}
}

// Admit records the findings of a build, and returns those that no other build has had. Their words may differ,
// as by the prefix of a name. It leaves out those in a file that is excluded.
func (o *Overlays) Admit(build string, found ...diag.Diagnostic) diag.List {
	if o == nil {
		return found
	}
	return xslices.Filter(found, func(d diag.Diagnostic) bool {
		o.Sight(build, code.Code(d.Code), d.Span)
		id := fmt.Sprint(d.Code, d.Severity, d.Span, xslices.Map(d.Related, func(r diag.Related) diag.Span { return r.Span }))
		o.mutex.Lock()
		defer o.mutex.Unlock()
		if _, known := o.first[id]; !known {
			o.first[id] = build
		}
		return o.first[id] == build && !o.Excludes(d.Span)
	})
}

// NameOverlays does Overlays.Name to all that the project has found.
func (p *Project) NameOverlays() {
	p.Found = xslices.Map(p.Found, p.Overlays.Name)
	for i, guess := range p.Guesses {
		p.Guesses[i].Diagnostic = p.Overlays.Name(guess.Diagnostic)
	}
}

// Name has a finding say which builds have it, unless all of those do that share a resource with them.
func (o *Overlays) Name(d diag.Diagnostic) diag.Diagnostic {
	if o == nil || d.Code == string(code.PartialRule) { // which says so itself
		return d
	}
	names := o.sightings[sighting{d.Code, d.Span}]
	if len(names) == 0 || slices.Contains(names, "") {
		return d
	}
	with, without := xslices.Partition(o.builds, func(b *overlay.Build) bool { return slices.Contains(names, b.Name) })
	resources := map[*overlay.Piece]bool{}
	for _, b := range with {
		for _, object := range b.Objects {
			resources[object.Resource] = object.Resource != nil
		}
	}
	if slices.ContainsFunc(without, func(b *overlay.Build) bool {
		return slices.ContainsFunc(b.Objects, func(object *overlay.Object) bool { return resources[object.Resource] })
	}) {
		d.Message += " (in " + spell.List(xslices.Map(with, func(b *overlay.Build) string { return b.Name }), "and") + ")"
	}
	return d
}
