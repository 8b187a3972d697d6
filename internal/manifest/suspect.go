package manifest

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// A typo that is valid YAML can hide a workload from the rules. This file warns of such typos.

func (r *Reader) suspect(at tree.Node, help, format string, args ...any) {
	r.Warnings.Add(code.SuspectWorkload.Warning(at.Span(), format, args...).WithHelp("%s", help))
}

// respell gives the last warning the fix that writes a word for a scalar.
func (r *Reader) respell(n tree.Node, word string, mayBeSafe bool) {
	if last := &r.Warnings[len(r.Warnings)-1]; n.Kind() == tree.String {
		*last = last.WithFix(n.Respell(word, mayBeSafe && spell.IsSlip(toASCII(n.Text()), word)))
	}
}

func beyondASCII(c rune) bool { return c >= utf8.RuneSelf }

// toASCII returns text with plain letters for full-width ones, and without any other character beyond ASCII.
func toASCII(text string) string {
	return strings.Map(func(c rune) rune {
		if beyondASCII(c) {
			return -1
		}
		return c
	}, width.Narrow.String(text))
}

// suspectText reports a word that Kubernetes takes only in ASCII, and is not.
func (r *Reader) suspectText(n tree.Node, what string) bool {
	text := n.Text()
	i := strings.IndexFunc(text, beyondASCII)
	if i < 0 {
		return false
	}
	help := "retype it in plain letters and digits"
	if strings.ContainsAny(text, "“”‘’") {
		help = `curly quotes are not quotes in YAML; use "straight" ones, or none`
	}
	odd, _ := utf8.DecodeRuneInString(text[i:])
	r.suspect(n, help, "this %s holds %#U, so Kubernetes would refuse it and no rule can name it", what, odd)
	return true
}

// suspectKeys looks for the reason why a workload has no pod labels, in the mappings on the way to them.
// The last of those would hold them.
func (r *Reader) suspectKeys(mappings ...tree.Node) {
	for i, n := range mappings {
		for key, value := range n.Entries() {
			text := key.Text()
			if first, _ := utf8.DecodeRuneInString(text); beyondASCII(first) && unicode.IsSpace(first) {
				r.suspect(key, "indent with plain spaces", "this line is indented with a no-break or full-width space, which YAML takes as part of the key")
				return
			}
			if meant, ok := spell.Within(1, toASCII(text), "spec", "template", "metadata", "labels"); ok && !n.Get(meant).Exists() {
				r.suspect(key, "did you mean "+meant+"?", "the key %s is unknown, so this workload has no pod labels for a rule to match", spell.Quote(text))
				if value.Kind() == tree.Map {
					r.respell(key, meant, (meant == "labels") == (i == len(mappings)-1))
				}
				return
			}
		}
	}
}

// MeantKind returns the kind that the object's is a slip for, if that is one of its group that sclc reads.
func (o *Object) MeantKind() (string, bool) {
	if o.IsKnown || o.APIVersion == "" {
		return "", false
	}
	meant, isNear := spell.Within(1, strings.TrimSpace(toASCII(o.Kind)), builtInKinds()[o.Group()]...)
	return meant, isNear && meant != o.Kind
}

// builtInKinds are those that sclc reads, by group.
var builtInKinds = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{"": {"Node"}}
	for group, kinds := range podlessKinds {
		all[group] = append(all[group], kinds...)
	}
	for _, k := range kube.Kinds {
		if !k.Custom {
			all[k.Groups[0]] = append(all[k.Groups[0]], k.Name)
		}
	}
	return all
})

// suspectObject looks at an object of no known kind, if it has containers where a workload would.
func (r *Reader) suspectObject(n tree.Node, apiVersion, kind string) {
	spec := n.Get("spec")
	pod := spec.Get("template")
	if !pod.Get("spec", "containers").Exists() && !spec.Get("containers").Exists() && !spec.Get("jobTemplate", "spec", "template").Exists() {
		return
	}
	if r.suspectText(n.Get("kind"), "kind") || r.suspectText(n.Get("apiVersion"), "apiVersion") {
		return
	}
	const consequence = ", so no rule applies to this object"
	i := slices.IndexFunc(kube.Kinds, func(k *kube.Kind) bool { return !k.Custom && spell.Distance(k.Name, kind) <= 1 })
	switch group := groupOf(apiVersion); {
	case kind == "" && apiVersion != "":
		r.suspect(n.Key("apiVersion"), `add one, as in "kind: Deployment"`, "there is no kind"+consequence)
	case strings.Contains(group, "."): // as the group of every custom resource has
		if kind != "" && pod.Exists() {
			labels := new(Reader).Labels(pod.Get("metadata", "labels")) // a fault in an unknown kind is not reported
			r.UnknownKinds = append(r.UnknownKinds, &ir.Workload{
				Kind: &kube.Kind{Name: kind, Custom: true}, Name: n.Get("metadata", "name").Str(), Labels: labels, At: n.Get("kind").Span(),
			})
		}
	case i < 0:
	case kube.Kinds[i].Name != kind:
		r.suspect(n.Get("kind"), "did you mean "+kube.Kinds[i].Name+"?", "Kubernetes has no kind %s"+consequence, spell.Quote(kind))
		r.respell(n.Get("kind"), kube.Kinds[i].Name, apiVersion == currentVersion(kube.Kinds[i]))
	case apiVersion == "":
		r.suspect(n.Key("kind"), `add "apiVersion: `+currentVersion(kube.Kinds[i])+`"`, "there is no apiVersion"+consequence)
	default:
		r.suspect(n.Key("apiVersion"), `write "apiVersion: `+currentVersion(kube.Kinds[i])+`"`, "%s has no %s"+consequence, spell.Quote(apiVersion), kind)
		r.respell(n.Get("apiVersion"), currentVersion(kube.Kinds[i]), strings.HasSuffix(apiVersion, "/v1"))
	}
}

func currentVersion(builtIn *kube.Kind) string {
	return strings.TrimPrefix(builtIn.Groups[0]+"/v1", "/")
}
