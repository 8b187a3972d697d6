package revision

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type reader struct {
	parts       []part
	fetched     bool
	limitRanged bool // a LimitRange has filled in some of its resources
	hostNetwork bool
	outline     hash   // what only a template shows, such as the order of its containers
	container   uint16 // that is being read
}

// Read digests a template or a pod. Of an operator's resource or of declared pods it takes the labels, the resources
// and what there is of a pod spec.
func Read(t *manifest.Template) Template {
	spec, meta := t.Get(t.Layout.PodSpec), t.Node.Get("metadata")
	r := reader{
		parts: make([]part, 0, 32), fetched: t.Object.Fetched(), hostNetwork: spec.Get("hostNetwork").True(),
		limitRanged: meta.Get("annotations", "kubernetes.io/limit-ranger").Exists(),
	}
	for _, label := range t.Labels {
		r.add(labelAuthor(label.Key), hashOf(label.Value), "label", label.Key)
	}
	r.entries(meta.Get("annotations"), func(key string, value tree.Node) {
		if key != lastApplied { // a Pod's manifest does not have what kubectl makes of it
			r.add(r.annotationAuthor(key), hashOf(value.Str()), "annotation", key)
		}
	})
	if spec != t.Node { // or it has the operator's own fields too, such as the count
		r.readSpec(spec)
	} else {
		r.readLists(spec)
	}
	for _, c := range t.Layout.Containers {
		r.enter(c.Name)
		for _, path := range append(slices.Clip(c.Resources), c.Overlay) {
			r.readResources(c.Name, t.Get(path))
		}
	}

	var digest Template
	owners := meta.Get("ownerReferences").List()
	if digest.stored = t.Kind.Bare && (r.fetched || len(owners) > 0 || t.Node.Get("status", "phase").Exists()); digest.stored {
		digest.daemon = slices.ContainsFunc(owners, func(owner tree.Node) bool { return owner.Get("kind").Text() == "DaemonSet" })
	} else {
		r.container = 0
		r.add(unshown, r.outline.then(hashOf(meta.Get("name").Str())).then(hashOf(meta.Get("namespace").Str())), "outline")
	}
	digest.parts = slices.Clone(r.parts)
	slices.SortFunc(digest.parts, compareParts)
	return digest
}

func (r *reader) add(by author, value hash, path ...string) {
	if value == 0 {
		return
	}
	var name hash
	for _, step := range path {
		name = name.then(hashOf(step))
	}
	r.parts = append(r.parts, part{uint32(name), uint32(name.then(value)), r.container, by})
}

func (r *reader) enter(container string) { r.container = uint16(hashOf(container).then(0)) | 1 }

func (r *reader) readSpec(spec tree.Node) {
	var rest hash
	r.entries(spec, func(key string, value tree.Node) {
		switch s := podSpec().child(key); key {
		case "affinity", "nodeSelector", "tolerations", "topologySpreadConstraints": // compared as constraints
		case "containers", "initContainers", "volumes", "serviceAccount", "serviceAccountName": // read below
		case "ephemeralContainers": // kubectl debug adds them
		case "schedulingGates": // they are lifted before a pod runs
			r.add(unshown, r.hash(value, s), key)
		case "resources":
			r.readResources("", value)
		case "nodeName", "hostname", "subdomain", "priority", "priorityClassName", "preemptionPolicy", "overhead",
			"enableServiceLinks", "imagePullSecrets", "readinessGates":
			r.add(admission, r.hash(value, s), key)
		default:
			rest += entry(key, r.hash(value, s))
		}
	})
	r.add(user, rest, "spec")
	if account := cmp.Or(spec.Get("serviceAccountName").Str(), spec.Get("serviceAccount").Str()); account != "" {
		r.add(admissionIf(account == "default"), hashOf(account), "serviceAccountName")
	}
	r.readLists(spec)
}

func (r *reader) readLists(spec tree.Node) {
	for _, volume := range spec.Get("volumes").Items() {
		name := volume.Get("name").Str()
		r.outline = r.outline.then(hashOf(name))
		r.add(admission, r.hashVolume(volume), "volume", name)
	}
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range spec.Get(list).Items() {
			r.readContainer(list, container)
		}
	}
}

func (r *reader) hashVolume(volume tree.Node) hash {
	s := podSpec().child("volumes").items
	if image := volume.Get("image"); image.Kind() == tree.Map {
		reference := image.Get("reference").Str()
		return hashOf(reference).then(hashOf(cmp.Or(image.Get("pullPolicy").Str(), defaultPullPolicy(reference))))
	}
	return r.hash(volume, s)
}

func (r *reader) readContainer(list string, container tree.Node) {
	name, rest := container.Get("name").Str(), hashOf(list)
	r.enter(name)
	r.outline = r.outline.then(hashOf(name))
	r.entries(container, func(key string, value tree.Node) {
		switch s := podSpec().child(list).items.child(key); key {
		case "resources":
			r.readResources(name, value)
		case "resizePolicy":
			r.add(admission, r.hash(value, s), name, key)
		case "imagePullPolicy":
			if value.Str() != defaultPullPolicy(container.Get("image").Str()) {
				rest += entry(key, r.hash(value, s))
			}
		case "env":
			rest += entry(key, r.hashOwnItems(name, value, s, "name", injectedVariables))
		case "volumeMounts":
			rest += entry(key, r.hashOwnItems(name, value, s, "mountPath", injectedMounts))
		case "ports":
			rest += entry(key, r.hashPorts(name, value, s))
		default:
			rest += entry(key, r.hash(value, s))
		}
	})
	r.add(user, rest, name)
}

// hashOwnItems hashes a list, but for the items that may be injected, which become parts of their own.
func (r *reader) hashOwnItems(container string, list tree.Node, s *schema, key string, injected []string) (h hash) {
	for _, item := range list.Items() {
		if id := item.Get(key).Text(); hasPrefix(id, injected) {
			r.outline = r.outline.then(h).then(hashOf(id))
			r.add(admission, r.hash(item, s.items), container, key, id)
		} else {
			h = h.then(r.hash(item, s.items))
		}
	}
	return h
}

// hashPorts sets apart the hostPort that a pod on the host's network gets for each port.
func (r *reader) hashPorts(container string, ports tree.Node, s *schema) (h hash) {
	for _, port := range ports.Items() {
		own := r.hash(port, s.items)
		if host := r.hash(port.Get("hostPort"), unknown); r.hostNetwork && host == r.hash(port.Get("containerPort"), unknown) {
			own -= entry("hostPort", host)
			r.add(admission, host, container, "hostPort")
		}
		h = h.then(own)
	}
	return h
}

// readResources reads those of a container, or with no name those of the pod, which gets its containers' sums by default.
func (r *reader) readResources(container string, resources tree.Node) {
	s := podSpec().child("resources")
	quantity, limits := s.child("limits").items, resources.Get("limits")
	r.entries(limits, func(name string, value tree.Node) {
		r.add(admissionIf(r.limitRanged), r.hash(value, quantity), container, "limits", name)
	})
	r.entries(resources.Get("requests"), func(name string, value tree.Node) {
		amount := r.hash(value, quantity)
		r.add(admissionIf(r.limitRanged || container == "" || amount == r.hash(limits.Get(name), quantity)), amount, container, "requests", name)
	})
	r.add(user, r.hash(resources.Get("claims"), s.child("claims")), container, "claims")
}
