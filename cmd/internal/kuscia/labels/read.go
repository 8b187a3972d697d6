package labels

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Options supply what labels cannot hold.
type Options struct {
	Name      string            // of the AppImage; by default the last part of the image's name
	Image     kuscia.Image      // by default the first tag that docker inspect lists
	BuildArgs map[string]string // as for docker build
}

type label struct {
	value
	at diag.Span
}

// image is what a Dockerfile or docker inspect says of a container image.
type image struct {
	labels map[string]label
	tag    tree.Node
	at     diag.Span // where a missing label would belong
}

// Read returns the AppImage that a Dockerfile, or the JSON of docker inspect, describes.
func Read(src *diag.Source, opts Options) (string, diag.List) {
	var img image
	var found diag.List
	if start := strings.TrimSpace(src.Text); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "{") {
		img, found = readInspect(src)
	} else {
		img, found = readDockerfile(src, opts.BuildArgs)
	}
	if found.HasErrors() {
		return "", found
	}
	config := templates[map[string]string](img, configKey, &found)
	deploy := templates[[]kuscia.DeployTemplate](img, deployKey, &found)
	if found.HasErrors() {
		return "", found
	}
	found.Add(img.identify(&opts))
	if found.HasErrors() {
		return "", found
	}
	return kuscia.AppImageOf(opts.Name, opts.Image, config, deploy).YAML(), found
}

func readInspect(src *diag.Source) (image, diag.List) {
	var doc tree.Doc
	if fault := doc.Parse(src.Span(0, len(src.Text))); fault != nil {
		return image{}, diag.List{fault.Diagnostic}
	}
	root := doc.Root()
	if root.Kind() == tree.List {
		if root.Len() != 1 {
			return image{}, diag.List{code.KusciaLabel.Error(root.Span(), "the file describes %d images", root.Len()).WithHelp("run docker inspect on one image that exists")}
		}
		root = root.Index(0)
	}
	// The file may be the labels alone, as --format '{{json .Config.Labels}}' prints them.
	all := cmp.Or(root.Get("Config", "Labels"), root.Get("config", "Labels"), root.Get("Labels"), root)
	img := image{labels: map[string]label{}, tag: root.Get("RepoTags").Index(0), at: all.Span()}
	var d tree.Decoder
	for key, text := range all.Entries() {
		if isKusciaKey(key.Str()) && d.Expect(text, key.Str(), tree.String) {
			img.labels[key.Str()] = label{value{text: text.Str()}, key.Span()}
		}
	}
	return img, d.Faults.Diagnostics()
}

// doubled returns a key with its prefix twice, as the example in Kuscia's access spec misspells it.
func doubled(key string) string { return kuscia.Group + "." + key }

func isKusciaKey(key string) bool {
	return key == configKey || key == deployKey || key == doubled(configKey) || key == doubled(deployKey)
}

func (img image) find(key string, found *diag.List) (label, bool) {
	right, ok := img.labels[key]
	wrong, misspelled := img.labels[doubled(key)]
	switch {
	case misspelled && ok:
		found.Add(code.KusciaLabel.Warning(wrong.at, "the label %s is ignored, since %s is set too", doubled(key), key).WithHelp("remove it"))
	case misspelled:
		found.Add(code.KusciaLabel.Warning(wrong.at, "the label %s has its prefix twice", doubled(key)).WithHelp("write %s", key))
		return wrong, true
	}
	return right, ok
}

// templates reads the label with the key, which must hold a T. Only config templates may be missing.
func templates[T any](img image, key string, found *diag.List) tree.Value {
	l, ok := img.find(key, found)
	if !ok {
		if key == deployKey {
			found.Add(code.KusciaLabel.Error(img.at, "the image has no label %s", key).
				WithHelp("sclc kuscia labels APPIMAGE prints it; in a Dockerfile it belongs in the last stage"))
		}
		return tree.Value{}
	}
	if l.fault != nil {
		found.Add(*l.fault)
		return tree.Value{}
	}
	root, faults := parseValue[T](key, l.text)
	for _, d := range faults {
		found.Add(l.relocate(key, d))
	}
	if faults.Diagnostics().HasErrors() {
		return tree.Value{}
	}
	if root.Kind() == tree.Null || key == deployKey && root.Len() == 0 {
		severity := diag.Warning
		if key == deployKey {
			severity = diag.Error
		}
		found.Add(code.KusciaLabel.At(severity, l.at, "the label %s is empty", key).WithHelp("if a build argument fills it, pass that with --build-arg"))
	}
	return root.Value()
}

func parseValue[T any](key, text string) (root tree.Node, found tree.Faults) {
	switch roots, found := tree.Roots(&diag.Source{Name: key, Text: text}); {
	case len(found) > 0:
		return root, found
	case len(roots) > 1:
		return root, tree.Faults{{Diagnostic: code.KusciaLabel.Error(roots[1].Span(), "a second YAML document starts here").WithHelp("join the two")}}
	case len(roots) == 1:
		root = roots[0]
	}
	return root, checkShape[T](root, "the value")
}

// relocate moves a finding in the label's value to the label, since the value is in no file.
func (l label) relocate(key string, fault tree.Fault) diag.Diagnostic {
	d := fault.Diagnostic
	d.Message = fmt.Sprintf("in the label %s, at %d:%d of its value: %s", key, d.Span.Line(), d.Span.Column(), d.Message)
	d.Span = l.at
	d.Related = nil
	if fault.Cause == tree.BadSyntax && !strings.Contains(l.text, "\n") {
		return d.WithHelp(`Docker joins continued lines and keeps \n as it is, so write YAML on one line, with {} and []`)
	}
	return d
}

// identify fills in the name and the image. It returns a note of them, or an error.
func (img image) identify(opts *Options) diag.Diagnostic {
	at := img.at
	if opts.Image.Name == "" {
		var err error
		if opts.Image, err = kuscia.ParseImage(img.tag.Str()); err != nil {
			return code.KusciaLabel.Error(at, "an AppImage names its image, and this file gives no tag").WithHelp("add --image NAME:TAG")
		}
		at = img.tag.Span()
	}
	opts.Name = cmp.Or(opts.Name, opts.Image.AppImageName())
	if len(validation.IsDNS1123Subdomain(opts.Name)) > 0 {
		return code.KusciaLabel.Error(at, "%q cannot be the name of an AppImage", opts.Name).WithHelp(`give --name one of lower-case letters, digits, "-" and "."`)
	}
	return code.KusciaLabel.Note(at, "labels hold no name or image: using the name %s and the image %s", opts.Name, opts.Image.Ref()).
		WithHelp("--name and --image set them")
}
