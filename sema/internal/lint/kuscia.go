package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// The kinds of kusciaObject. The bare ones are the two halves of an AppImage that image labels hold.
const (
	appImage         = "AppImage"
	kusciaDeployment = "KusciaDeployment"
	kusciaTask       = "KusciaTask"
	kusciaJob        = "KusciaJob"
	bareTemplates    = "deployTemplates"
	bareConfigs      = "configTemplates"
)

// kusciaObject is one of Kuscia's objects, decoded once for all the checks.
type kusciaObject struct {
	tree.Node
	application
	document     *driver.Document
	kind         string
	decoder      tree.Decoder // with the faults against the CRD's types
	templateList tree.Node
	templates    []deployTemplate // its items that are mappings
	podSpecs     []tree.Node      // of the templates, or of a KusciaDeployment's parties
	parties      []party
}

// application is an AppImage's deploy and config templates. It holds no node, and so outlives its document.
type application struct {
	found      *diag.List
	deploy     []kuscia.DeployTemplate
	mounts     []mention       // the subPaths of the deploy templates
	env        map[string]bool // their variables, by the names that a config template would use
	configKeys []string
	configs    []configTemplate
}

type mention struct {
	name string
	at   diag.Span
}

func mentionOf(n tree.Node) mention { return mention{n.Str(), n.Span()} }

type deployTemplate struct {
	tree.Node
	index     int // in application.deploy
	portNames []string
}

type configTemplate struct {
	parsed     *config.Template // nil if there is a fault
	fault      *config.Fault
	references []config.Reference
	places     kuscia.Places
}

// party asks an AppImage for the template of a role.
type party struct{ image, role mention }

// decodeKuscia returns the Kuscia objects of a document, or the bare templates that it is. A map of config templates
// has no mark of its own, so it is looked for only in a file that was named.
func decodeKuscia(d *driver.Document) (all []*kusciaObject) {
	add := func(kind string, n tree.Node) {
		o := &kusciaObject{Node: n, application: application{found: &d.Found, env: map[string]bool{}}, document: d, kind: kind}
		o.decode()
		all = append(all, o)
	}
	switch root := d.Tree.Root(); {
	case kuscia.IsTemplateList(root):
		add(bareTemplates, root)
	case !d.File.InFolder && len(d.Objects) == 0 && isConfigMap(root):
		add(bareConfigs, root)
	default:
		for _, o := range d.Objects {
			if o.Group() == kuscia.Group && slices.Contains([]string{appImage, kusciaDeployment, kusciaTask, kusciaJob}, o.Kind) {
				add(o.Kind, o.Node)
			}
		}
	}
	return all
}

// isConfigMap reports whether a document maps file names to texts, of which some use a variable.
func isConfigMap(root tree.Node) (uses bool) {
	for _, value := range root.Entries() {
		if value.Kind() != tree.String || tree.LooksLikeHelm(value.Text()) {
			return false
		}
		uses = uses || strings.Contains(value.Text(), "{{.") || strings.Contains(value.Text(), "{{ .")
	}
	return uses
}

func (o *kusciaObject) decode() {
	o.decoder = tree.Decoder{Required: true, Strict: o.kind != kusciaTask} // of a task, only the required fields are modelled
	switch spec := o.Get("spec"); o.kind {
	case appImage:
		var image crdObject[kuscia.AppImageSpec]
		tree.Decode(&o.decoder, o.Node, "an AppImage", &image)
		o.deploy = image.Spec.DeployTemplates
		o.addTemplates(spec.Get("deployTemplates"))
		o.addConfigs(spec.Get("configTemplates"))
	case bareTemplates:
		tree.Decode(&o.decoder, o.Node, "deployTemplates", &o.deploy)
		o.addTemplates(o.Node)
	case bareConfigs:
		o.addConfigs(o.Node)
	case kusciaDeployment:
		tree.Decode(&o.decoder, o.Node, "a KusciaDeployment", &deploymentObject{})
		o.addParties(spec)
		o.podSpecs = nodesAt(spec, "parties[].template.spec")
	case kusciaTask:
		tree.Decode(&o.decoder, o.Node, "a KusciaTask", &crdObject[taskSpec]{})
		o.addParties(spec)
	case kusciaJob:
		for _, task := range spec.Get("tasks").Items() {
			o.addParties(task)
		}
	}
}

func (o *kusciaObject) addTemplates(list tree.Node) {
	o.templateList = list
	for i, n := range list.Items() {
		if n.Kind() == tree.Map {
			o.templates = append(o.templates, deployTemplate{n, i, portNames(o.deploy[i])})
		}
	}
	o.podSpecs = nodesAt(list, "[].spec")
	for _, name := range nodesAt(list, "[].spec.containers[].env[].name") {
		o.env[strings.ToUpper(name.Str())] = true
	}
	for _, key := range nodesAt(list, "[].spec.containers[].configVolumeMounts[].subPath") {
		if key.Kind() == tree.String {
			o.mounts = append(o.mounts, mentionOf(key))
		}
	}
}

func (o *kusciaObject) addConfigs(configs tree.Node) {
	for key, value := range configs.Entries() {
		if value.Kind() != tree.Null {
			o.configKeys = append(o.configKeys, key.Text())
		}
		if value.Kind() == tree.String {
			c := configTemplate{places: kuscia.PlacesOf(value)}
			c.parsed, c.fault = config.Parse(value.Text())
			if c.parsed != nil {
				c.references = c.parsed.References()
			}
			o.configs = append(o.configs, c)
		}
	}
}

func (o *kusciaObject) addParties(parent tree.Node) {
	for _, n := range parent.Get("parties").Items() {
		p := party{image: mentionOf(n.Get("appImageRef")), role: mentionOf(n.Get("role"))}
		if o.kind == kusciaJob {
			p.image = mentionOf(parent.Get("appImage"))
		}
		if p.role.name == "" {
			p.role.at = n.Span()
		}
		o.parties = append(o.parties, p)
	}
}

func joinApplications(parts []application, found *diag.List) *application {
	all := &application{found: found, env: map[string]bool{}}
	for _, part := range parts {
		all.deploy = append(all.deploy, part.deploy...)
		all.mounts = append(all.mounts, part.mounts...)
		maps.Copy(all.env, part.env)
		all.configKeys = append(all.configKeys, part.configKeys...)
		all.configs = append(all.configs, part.configs...)
	}
	if len(all.configKeys) == 0 { // that half was not given, so nothing is known to be missing from it
		all.mounts = nil
	}
	return all
}

func portNames(templates ...kuscia.DeployTemplate) (names []string) {
	for _, t := range templates {
		for _, c := range t.Spec.Containers {
			for _, port := range c.Ports {
				if port.Name != "" && !slices.Contains(names, port.Name) {
					names = append(names, port.Name)
				}
			}
		}
	}
	return names
}

// suggest gives a finding the name that was meant, or else those that there are.
func suggest(d diag.Diagnostic, name string, known []string, what, otherwise string) diag.Diagnostic {
	if meant, ok := spell.Nearest(name, known...); ok {
		return d.WithHelp("did you mean %s?", spell.Quote(meant))
	}
	if len(known) == 0 {
		return d.WithHelp("%s", otherwise)
	}
	return d.WithHelp("%s; the %s are %s", otherwise, what, spell.List(known, "and"))
}
