package kuscia

import (
	"errors"
	"path"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// ParseImage splits NAME[:TAG].
func ParseImage(ref string) (Image, error) {
	image := Image{Name: ref, Tag: "latest"}
	if i := strings.LastIndex(ref, ":"); i > strings.LastIndex(ref, "/") {
		image.Name, image.Tag = ref[:i], ref[i+1:]
	}
	if image.Name == "" || image.Tag == "" || strings.ContainsFunc(ref, func(r rune) bool { return r == '@' || r <= ' ' || r > '~' }) {
		return Image{}, errors.New("an image is NAME:TAG, with no digest")
	}
	return image, nil
}

// Ref returns NAME:TAG.
func (i Image) Ref() string { return i.Name + ":" + i.Tag }

// AppImageName returns what an AppImage of the image is called by default. Kubernetes may still refuse that.
func (i Image) AppImageName() string { return strings.ReplaceAll(path.Base(i.Name), "_", "-") }

// AppImageOf puts an AppImage together. The templates are data, so that they keep their marks.
func AppImageOf(name string, image Image, configTemplates, deployTemplates tree.Value) tree.Value {
	spec := tree.MapOf(tree.ValueOf(image).As("image"))
	if len(configTemplates.Items) > 0 {
		spec.Items = append(spec.Items, configTemplates.As("configTemplates"))
	}
	spec.Items = append(spec.Items, deployTemplates.As("deployTemplates"))
	return tree.MapOf(
		tree.Text(APIVersion).As("apiVersion"), tree.Text(AppImage.Name).As("kind"),
		tree.MapOf(tree.Text(name).As("name")).As("metadata"), spec.As("spec"),
	)
}
