package route

import (
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/overlay"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (p *Plan) findLinks() {
	p.links = map[*overlay.Object]*manifest.Links{}
	var resources []tree.Node
	for _, b := range p.tree.Builds {
		links := linksAmong(b.Objects)
		for _, o := range b.Objects {
			p.links[o] = links
			if o.Resource != nil && manifest.MayLink(o.Doc.Text) {
				resources = append(resources, o.Resource.Node)
			}
		}
	}
	p.links[nil] = manifest.NewLinks(xslices.Unique(resources))
}

func linksAmong(objects []*overlay.Object) *manifest.Links {
	objects = xslices.Filter(objects, func(o *overlay.Object) bool { return manifest.MayLink(o.Doc.Text) })
	return manifest.NewLinks(xslices.Map(objects, func(o *overlay.Object) tree.Node { return o.Doc.Root() }))
}

// Links returns those within the build of an object; or, for nil, those among the resources as they are written.
func (p *Plan) Links(o *overlay.Object) *manifest.Links { return p.links[o] }
