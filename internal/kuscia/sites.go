package kuscia

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Platform is what Kuscia keeps of a pod's placement.
var Platform = &kube.Platform{
	Name:           "Kuscia",
	Lacks:          []relation.Kind{relation.Spread, relation.Max, relation.Toleration},
	LacksLabelKeys: true,
	OwnSelector:    DeploymentLabel,
	Unsupported:    code.KusciaUnsupported,
	Rewritten:      code.KusciaRewrites,
	Advice:         `Kuscia keeps "@", and "&" and "^" with self; "^ self" is the nearest thing to a spread`,
	Strategy:       "the party's template.strategy",
}

// AppImageLabel holds the name of a template's AppImage. Kuscia's pods have no labels of the user's, so this and
// the others are derived for rules to match.
const AppImageLabel = "appimage"

var deployTemplate = &kube.Layout{
	Placement: kube.AtSite.Path("spec"),
	Fields:    kube.PodSpecFields,
	Replicas:  kube.AtSite.Path("replicas").Count(kube.Int(1)),
	DerivedLabels: []kube.DerivedLabel{
		{Key: "app", From: kube.AtSite.Path("name")},
		{Key: AppImageLabel, From: kube.AtObject.Path("metadata", "name")},
	},
	Roles:    kube.AtSite.Path("role"),
	NameKey:  kube.AtSite.Path("name"),
	Platform: Platform,
}

var partyTemplate = &kube.Layout{
	Placement: kube.AtSite.Path("spec"),
	Fields:    kube.PodSpecFields,
	Replicas:  kube.AtSite.Path("replicas").Count(kube.Int(1)),
	Namespace: kube.AtParent.Path("domainID"),
	DerivedLabels: []kube.DerivedLabel{
		{Key: "app", From: kube.AtObject.Path("metadata", "name")},
		{Key: AppImageLabel, From: kube.AtParent.Path("appImageRef")},
		{Key: "domain", From: kube.AtParent.Path("domainID")},
	},
	Roles:    kube.AtParent.Path("role"),
	NameKey:  kube.AtParent.Path("domainID"),
	Optional: true,
	Platform: Platform,
}

// Kuscia's kinds. A TemplateList is no object, but a bare list of deploy templates, as an image label holds one.
var (
	AppImage     = kind("AppImage", "spec.deployTemplates[]", deployTemplate)
	Deployment   = kind("KusciaDeployment", "spec.parties[].template", partyTemplate)
	TemplateList = kind("DeployTemplate", "[]", deployTemplate)

	Kinds = []*kube.Kind{AppImage, Deployment}
)

func kind(name, path string, layout *kube.Layout) *kube.Kind {
	return &kube.Kind{Name: name, Groups: []string{Group}, Sites: layout.At(path), Blueprint: true}
}

func IsTemplateList(root tree.Node) bool {
	return !root.Doc().IsItem() && slices.ContainsFunc(root.List(), func(item tree.Node) bool {
		hasContainers := item.Get("spec", "containers").Exists()
		hasNameAndSpec := item.Get("name").Exists() && item.Get("spec").Kind() == tree.Map
		return !item.Get("kind").Exists() && (hasContainers || hasNameAndSpec)
	})
}
