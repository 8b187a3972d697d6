package kuscia

import "github.com/sclc/sclc/internal/yamltree"

// IsTemplateList reports whether a document is a bare list of deploy templates, as an image label holds one.
func IsTemplateList(root yamltree.Node) bool {
	for _, item := range root.Items() {
		if !item.Get("kind").Exists() && (item.Get("spec", "containers").Exists() || item.Get("name").Exists() && item.Get("spec").Kind() == yamltree.Map) {
			return true
		}
	}
	return false
}
