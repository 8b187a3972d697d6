package kuscia

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// imageOf returns a container's image in a form that can be compared with another's, or "" if it has none.
func imageOf(container tree.Node) string {
	ref := container.Get("image").Str()
	if image, err := kuscia.ParseImage(ref); err == nil {
		return image.Ref()
	}
	return ref
}

// chooseImage returns a container with the application's image, which is the one that most workloads have. Kuscia
// runs that in every container, so it reports each with another.
func (v *conversion) chooseImage(all []*converter) (chosen tree.Node) {
	users := map[string]int{}
	for _, c := range all {
		for _, image := range xslices.Unique(xslices.Map(c.Spec.Get("containers").List(), imageOf)) {
			users[image]++
		}
	}
	delete(users, "")
	for _, c := range all {
		for _, container := range c.mainFirst() {
			if users[imageOf(container)] > users[imageOf(c.image)] {
				c.image = container
			}
		}
		if users[imageOf(c.image)] > users[imageOf(chosen)] {
			chosen = c.image
		}
	}
	for _, c := range all {
		c.checkSidecars()
		if image := imageOf(c.image); image != "" && image != imageOf(chosen) {
			v.report(v.refuse(c.image.Get("image").Span(), "%s has the image %s, but all the templates of an AppImage run one", c.Workload, spell.Quote(image)).
				WithRelated(chosen.Get("image").Span(), "the other image").
				WithHelp("make an AppImage for each image: pick its workloads with --select, as in --select %s/%s", c.Kind.Name, c.Name))
		}
	}
	return chosen
}

// mainFirst returns the pod's containers, beginning with the one that kubectl takes by default.
func (c *converter) mainFirst() []tree.Node {
	name := c.Node.Get("metadata", "annotations", "kubectl.kubernetes.io/default-container").Str()
	return slices.Concat(xslices.Partition(c.Spec.Get("containers").List(), func(n tree.Node) bool { return n.Get("name").Str() == name }))
}

func (c *converter) checkSidecars() {
	for _, container := range c.containers() {
		switch image := imageOf(container); {
		case image == "" && c.whole:
			c.report(code.CannotConvert.Error(container.Span(), "this container has no image, which the AppImage must name").WithHelp("add one"))
		case image != "" && c.image.Exists() && image != imageOf(c.image):
			c.report(code.CannotConvert.Error(container.Get("image").Span(), "the container %s would run the application's image in place of its own: Kuscia has one image for them all",
				spell.Quote(container.Get("name").Str())).WithRelated(c.image.Get("image").Span(), "the application's image").
				WithHelp("remove the container, or put its program into the application's image"))
		}
	}
}

// readImage returns the image of a container as an AppImage names it.
func (v *conversion) readImage(container tree.Node) kuscia.Image {
	n := container.Get("image")
	if n.Str() == "" { // that has been reported
		return kuscia.Image{}
	}
	ref, _, pinned := strings.Cut(n.Str(), "@")
	switch image, err := kuscia.ParseImage(ref); {
	case err != nil:
		v.report(code.CannotConvert.Error(n.Span(), "%s is no image", spell.Quote(n.Str())).WithHelp("write NAME:TAG"))
	case pinned && image.Name == ref:
		v.report(code.CannotConvert.Error(n.Span(), "this image has a digest and no tag, and an AppImage names its image by tag").
			WithHelp("tag that build, and write %s:TAG", ref))
	case len(validation.IsDNS1123Subdomain(image.AppImageName())) > 0:
		v.report(code.CannotConvert.Error(n.Span(), "an AppImage is named after its image, and Kubernetes refuses the name %s", spell.Quote(image.AppImageName())).
			WithHelp(`end the image's name in lower-case letters, digits, "-", "_" and "."`))
	case pinned:
		v.report(code.KusciaChanged.Warning(n.Span(), "the digest is left out, since an AppImage names its image by tag").
			WithHelp("to pin the build, set spec.image.id to what this prints: docker inspect --format '{{.Id}}' IMAGE"))
		return image
	default:
		if image.Tag == "latest" && container.Get("imagePullPolicy").Str() == "" {
			v.report(code.KusciaChanged.Warning(n.Span(), `Kubernetes pulls the tag "latest" at each start, but Kuscia only if it is missing, so the parties may run different builds`).
				WithHelp("give the image a tag of its own, or set imagePullPolicy"))
		}
		return image
	}
	return kuscia.Image{}
}
