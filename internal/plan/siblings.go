package plan

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/admission"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Most of a dump is running pods that differ from an earlier one only in their names, nodes and states. This file reads
// just that of such a sibling, and has it share the rest with the eldest.

// sibling is what a pod keeps in order to be read in full after all. Until then, the places in its constraints and
// its needs are the eldest's, and so are its revision and the node that a DaemonSet ties it to.
type sibling struct {
	eldest *workload
	text   tree.Part
	stamp  stamp // if it was fetched
	own    atomic.Pointer[workload]
}

// families holds the eldest pod of each likeness. The zero value is empty, and it is safe for concurrent use.
type families struct {
	mutex  sync.RWMutex
	eldest map[digest]*workload
	drafts sync.Pool // of *likeness
}

// add takes a pod that has been read in full, with no fault, from a document of its own.
func (f *families) add(doc *tree.Doc, pod *workload) {
	if !pod.isRunning() || pod.Platform != nil || pod.Overlay != "" || len(pod.Kind.Sites) > 1 {
		return
	}
	l := f.draft()
	defer f.drafts.Put(l)
	if !l.read(doc) {
		return
	}
	id := l.digest()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.eldest == nil {
		f.eldest = map[digest]*workload{}
	}
	f.eldest[id] = pod
}

func (f *families) draft() *likeness {
	l, _ := f.drafts.Get().(*likeness)
	if l == nil {
		l = new(likeness)
	}
	return l
}

// sibling returns the pod that a document is, if it comes after one that is like it. Otherwise it returns nil.
func (f *families) sibling(doc *tree.Doc) *workload {
	l := f.draft()
	defer f.drafts.Put(l)
	if !l.read(doc) {
		return nil
	}
	id := l.digest()
	f.mutex.RLock()
	eldest := f.eldest[id]
	f.mutex.RUnlock()
	at, state := l.name.Span(), readPodStatus(l.pod)
	if eldest == nil || eldest.At.Source != at.Source || eldest.At.Start > at.Start || state.finished {
		return nil
	}
	pod := &struct { // in one allocation
		workload
		site ir.Workload
		sibling
	}{*eldest, *eldest.Workload, sibling{eldest: eldest, text: doc.Part()}}
	pod.site.Name, pod.site.NodeName, pod.site.At = l.name.Text(), l.node.Text(), at
	pod.Workload, pod.status, pod.workload.sibling = &pod.site, state, &pod.sibling
	meta := l.pod.Get("metadata")
	pod.stamp = stamp{identity{meta.Get("namespace").Str(), "Pod", pod.Name}, "", meta.Get("uid").Str(), at}
	return &pod.workload
}

// inFull returns a pod with constraints and needs that are its own, for whoever points at them or compares revisions.
func (w *workload) inFull() *workload {
	s := w.sibling
	if s == nil {
		return w
	}
	if s.own.Load() == nil {
		var doc tree.Doc
		doc.ParsePart(s.text) // it has been parsed before
		reader := manifest.Reader{Namespace: s.eldest.Namespace}
		t := reader.Objects(doc.Root(), new(edit.Patch))[0].Templates[0]
		t.ReadFields("")
		s.own.CompareAndSwap(nil, readWorkload(&reader.Decoder, t))
	}
	full, own := *w, s.own.Load()
	full.Workload = new(*w.Workload)
	full.Constraints, full.needs, full.sibling = own.Constraints, own.needs, nil
	return &full
}

// likeness is the text of a pod without the values in which siblings differ.
type likeness struct {
	key             []byte
	pod, name, node tree.Node
	copied          int // how far the text is in the key
}

// read reports whether the document is one running pod, of which nothing is read that the key leaves out, but for its
// name, its uid, its node and its status.
func (l *likeness) read(doc *tree.Doc) bool {
	*l = likeness{key: l.key[:0], pod: doc.Root()}
	if doc.IsItem() && l.pod.Kind() == tree.List && l.pod.Len() == 1 {
		l.pod = l.pod.Index(0)
	}
	apiVersion, kind := manifest.TypeOf(l.pod)
	if apiVersion != "v1" || kind != "Pod" || doc.IsItem() && !manifest.IsListed(doc) || len(doc.Aliases()) > 0 || manifest.MayDeclare(doc.Text) {
		return false
	}
	meta := l.pod.Get("metadata")
	l.name, l.node = meta.Get("name"), l.pod.Get("spec", "nodeName")
	if uid := meta.Get("uid"); !isName(l.name) || !isName(l.node) || uid.Exists() && !isName(uid) || meta.Get("annotations", helmHook).Exists() {
		return false
	}
	for key, value := range l.pod.OwnEntries() {
		switch key.Text() {
		case "metadata":
			l.omitUnder(value, "name", "uid", "resourceVersion", "generation", "creationTimestamp", "annotations", "managedFields")
		case "spec":
			l.readSpec(value)
		case "status":
			l.omit(value)
		}
	}
	l.key = admission.AppendStatus(append(l.key, doc.Text[l.copied:]...), l.pod.Get("status"))
	return true
}

// digest stands for a key. With 128 bits and seeds of this run, no two keys have the same.
type digest [2]uint64

var digestSeeds = [...]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (l *likeness) digest() digest {
	return digest{maphash.Bytes(digestSeeds[0], l.key), maphash.Bytes(digestSeeds[1], l.key)}
}

func isName(n tree.Node) bool {
	return n.Kind() == tree.String && n.Text() != "" && !strings.Contains(n.Text(), "{{")
}

func (l *likeness) readSpec(spec tree.Node) {
	for key, value := range spec.OwnEntries() {
		switch key.Text() {
		case "nodeName":
			l.omit(value)
		case "containers", "initContainers":
			for _, container := range value.Items() {
				l.omitUnder(container, "volumeMounts")
			}
		case "volumes":
			for _, volume := range value.Items() {
				if volume.Get("projected").Exists() && volume.Len() == 2 { // the service account's has a random name
					l.omitUnder(volume, "name")
				}
			}
		case "affinity":
			l.omitTie(value)
		}
	}
}

// omitTie leaves out the node's name in the terms with which the DaemonSet controller ties a pod to it.
func (l *likeness) omitTie(affinity tree.Node) {
	for _, term := range affinity.Get("nodeAffinity", ir.RequiredKey, "nodeSelectorTerms").Items() {
		field := term.Get("matchFields").Index(0)
		if name := field.Get("values").Index(0); name.Kind() == tree.String && name.Text() == l.node.Text() && field.Get("operator").Text() == "In" {
			l.omit(name)
		}
	}
}

func (l *likeness) omitUnder(mapping tree.Node, keys ...string) {
	for key, value := range mapping.OwnEntries() {
		if slices.Contains(keys, key.Text()) {
			l.omit(value)
		}
	}
}

// omit takes values in the order of the text. It leaves a NUL for each, which no text has.
func (l *likeness) omit(value tree.Node) {
	start, end := value.Range()
	l.key = append(append(l.key, value.Doc().Text[l.copied:max(start, l.copied)]...), 0)
	l.copied = max(end, l.copied)
}

// signatures returns the function that gives the pods of one kind of owner their signatures, once for each family.
func signatures(kind *kube.Kind) func(*workload) string {
	var last *workload // siblings mostly come in a row
	var id string
	return func(pod *workload) string {
		if pod.sibling == nil || kind.Numbered || pod.isTiedFor(kind) {
			return signature(pod, kind)
		}
		if pod.sibling.eldest != last {
			last, id = pod.sibling.eldest, signature(pod, kind)
		}
		return id
	}
}

// isTiedFor reports whether a pod names its node in a constraint that counts for an owner of some kind.
func (w *workload) isTiedFor(kind *kube.Kind) bool {
	return !kind.OnePerNode && slices.ContainsFunc(w.Constraints, func(c *ir.Constraint) bool { return !isTemplates(c) })
}
