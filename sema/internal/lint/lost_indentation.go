package lint

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const lostIndentation code.Code = "lost-indentation"

var lostIndentationCheck = Check{Codes: []code.Code{lostIndentation}, Document: func(d *driver.Document) {
	for _, o := range d.Objects {
		// A custom resource may have any field anywhere.
		if !slices.ContainsFunc(kube.Kinds, func(k *kube.Kind) bool { return k.Name == o.Kind && !k.Custom && slices.Contains(k.Groups, o.Group()) }) {
			continue
		}
		if empty, stray := findOutdented(o.Node); stray.Exists() {
			d.Found.Add(lostIndentation.Error(stray.Span(), "%s is not indented under %s, which is left empty", spell.Quote(stray.Text()), empty.Text()).
				WithRelated(empty.Span(), "nothing is under this key").
				WithHelp("indent what belongs to %s; text that was copied from a web page or a chat often loses its indentation", empty.Text()))
		}
	}
}}

// findOutdented returns the first key with nothing after its colon whose next key can only belong under it.
// It looks on the way to the pods' labels, selector and spec.
func findOutdented(mapping tree.Node) (empty, stray tree.Node) {
	for key, value := range mapping.OwnEntries() {
		if empty.Exists() && !key.IsMerge() && belongsUnder(empty.Text(), key.Text(), value) {
			return empty, key
		}
		empty = tree.Node{}
		if start, end := value.Range(); start == end {
			empty = key
		}
		switch key.Text() {
		case "metadata", "spec", "template", "jobTemplate", "selector":
			if empty, stray := findOutdented(value); stray.Exists() {
				return empty, stray
			}
		}
	}
	return tree.Node{}, tree.Node{}
}

// belongsUnder reports whether an entry fits under a key, and not beside it.
func belongsUnder(outer, key string, value tree.Node) bool {
	inMetadata := slices.Contains(tree.FieldNames[metav1.ObjectMeta](), key) || key == "clusterName" // which it once had
	inPodSpec := slices.Contains(tree.FieldNames[corev1.PodSpec](), key)
	isLabel := value.Kind() != tree.Map && value.Kind() != tree.List
	switch outer {
	case "metadata":
		return inMetadata
	case "spec":
		return inPodSpec || slices.Contains([]string{"replicas", "selector", "template", "serviceName", "schedule", "jobTemplate"}, key)
	case "template", "jobTemplate":
		return key == "metadata" || key == "spec"
	case "selector":
		return key == "matchLabels" || key == "matchExpressions"
	case "labels", "annotations":
		return isLabel && !inMetadata && key != "spec"
	case "matchLabels":
		return isLabel && key != "matchExpressions"
	case "nodeSelector": // a name in camel case may be a field that is newer than this program
		return isLabel && !inPodSpec && key == strings.ToLower(key)
	}
	return false
}
