package route

import (
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (p *Plan) findLinks() {
	p.links = map[*overlay.Object]*manifest.Links{}
	var all []*overlay.Object
	for _, b := range p.tree.Builds {
		links := linksAmong(b.Objects)
		for _, o := range b.Objects {
			p.links[o], all = links, append(all, o)
		}
	}
	p.links[nil] = manifest.FindLinks(func(wanted func(string) bool) []tree.Node {
		objects := xslices.Filter(all, func(o *overlay.Object) bool { return o.Resource != nil && wanted(o.Doc.Text) })
		return xslices.Unique(xslices.Map(objects, func(o *overlay.Object) tree.Node { return o.Resource.Node }))
	})
}

func linksAmong(objects []*overlay.Object) *manifest.Links {
	return manifest.FindLinks(func(wanted func(string) bool) []tree.Node {
		objects := xslices.Filter(objects, func(o *overlay.Object) bool { return wanted(o.Doc.Text) })
		return xslices.Map(objects, func(o *overlay.Object) tree.Node { return o.Doc.Root() })
	})
}

// Links returns those within the build of an object; or, for nil, those among the resources as they are written.
func (p *Plan) Links(o *overlay.Object) *manifest.Links { return p.links[o] }
