package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/kuscia"
)

// knownKinds are found in every manifest. The kinds that a user adds come before them.
var knownKinds = slices.Concat(kube.Kinds, kuscia.Kinds)

// ParseKinds reads settings of the form KIND=spec.x.template.
func ParseKinds(settings []string) ([]*kube.Kind, error) {
	var kinds []*kube.Kind
	for _, setting := range settings {
		if !regexp.MustCompile(`^\w+=([\w-]+(\[\])?|\*)(\.([\w-]+(\[\])?|\*))*$`).MatchString(setting) {
			return nil, fmt.Errorf("the template path %q is not of the form KIND=spec.x.template; use [] for every item of a list and * for every key", setting)
		}
		name, path, _ := strings.Cut(setting, "=")
		site := kube.Site{Path: path, Layout: kube.PodTemplate}
		if kind := findKind(kinds, "", name); kind == nil {
			kinds = append(kinds, &kube.Kind{Name: name, Sites: []kube.Site{site}, Custom: true})
		} else if !slices.Contains(kind.Sites, site) {
			kind.Sites = append(kind.Sites, site)
		}
	}
	return kinds, nil
}

func findKind(kinds []*kube.Kind, group, name string) *kube.Kind {
	for _, kind := range kinds {
		if kind.Name == name && (kind.Groups == nil || slices.Contains(kind.Groups, group)) {
			return kind
		}
	}
	return nil
}
