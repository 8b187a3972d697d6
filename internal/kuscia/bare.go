package kuscia

import "github.com/sclc/sclc/internal/yaml/tree"

// IsTemplateList reports whether a document is a bare list of deploy templates, as an image label holds one.
func IsTemplateList(root tree.Node) bool {
	for _, item := range root.Items() {
		if !item.Get("kind").Exists() && (item.Get("spec", "containers").Exists() || item.Get("name").Exists() && item.Get("spec").Kind() == tree.Map) {
			return true
		}
	}
	return false
}
