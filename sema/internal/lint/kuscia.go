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
	kusciaTask       = kuscia.TaskKind
	kusciaJob        = kuscia.JobKind
	bareTemplates    = "deployTemplates"
	bareConfigs      = "configTemplates"
)

// kusciaObject is one of Kuscia's objects, decoded once for all the checks.
type kusciaObject struct {
	tree.Node
	application
	document     *driver.Document
	kind         string
	refusals     diag.List // by its CRD
	templateList tree.Node
	templates    []deployTemplate // its items that are mappings
	podSpecs     []tree.Node      // of the templates, or of the parties
	runs         []kuscia.WrittenRun
}

// application is an AppImage's deploy and config templates. It holds no node, and so outlives its document.
type application struct {
	found    *diag.List
	name     mention // none for the bare templates
	refused  bool    // by the CRD, so that what Kuscia would make of it is not known
	image    kuscia.Image
	imageAt  diag.Span
	deploy   []kuscia.DeployTemplate
	deployAt []*outline
	mounts   []mention         // the subPaths of the deploy templates
	env      map[string]bool   // their variables, by the names that a config template would use
	texts    map[string]string // of the config templates
	configs  []configTemplate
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
	key        string
	parsed     *config.Template // nil if there is a fault
	fault      *config.Fault
	references []config.Reference
	places     kuscia.Places
}

// decodeKuscia returns the Kuscia objects of a document, or the bare templates that it is. A map of config templates
// has no mark of its own, so it is looked for only in a file that was named.
func decodeKuscia(d *driver.Document) (all []*kusciaObject) {
	add := func(kind string, n tree.Node) {
		o := &kusciaObject{Node: n, application: newApplication(&d.Found), document: d, kind: kind}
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

func newApplication(found *diag.List) application {
	return application{found: found, env: map[string]bool{}, texts: map[string]string{}}
}

func (o *kusciaObject) decode() {
	decoder := tree.Decoder{Required: true, Strict: true}
	switch spec := o.Get("spec"); o.kind {
	case appImage:
		var object kuscia.Object[kuscia.AppImageSpec]
		tree.Decode(&decoder, o.Node, "an AppImage", &object)
		o.name, o.deploy = mentionOf(o.Get("metadata", "name")), object.Spec.DeployTemplates
		o.image, o.imageAt = object.Spec.Image, spec.Key("image").Span()
		o.addTemplates(spec.Get("deployTemplates"))
		o.addConfigs(spec.Get("configTemplates"))
	case bareTemplates:
		tree.Decode(&decoder, o.Node, "deployTemplates", &o.deploy)
		o.addTemplates(o.Node)
	case bareConfigs:
		o.addConfigs(o.Node)
	default:
		o.runs = kuscia.ReadRuns(&decoder, o.Node)
		if o.kind != kusciaJob {
			o.podSpecs = nodesAt(spec, "parties[].template.spec")
		}
	}
	o.refusals = crdRefusals(o, decoder.Faults)
	o.refused = o.refusals.HasErrors()
}

func (o *kusciaObject) addTemplates(list tree.Node) {
	o.templateList = list
	for i, n := range list.Items() {
		o.deployAt = append(o.deployAt, outlineOf(n))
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
			o.texts[key.Text()] = value.Text()
		}
		if value.Kind() == tree.String {
			c := configTemplate{key: key.Text(), places: kuscia.PlacesOf(value)}
			c.parsed, c.fault = config.Parse(value.Text())
			if c.parsed != nil {
				c.references = c.parsed.References()
			}
			o.configs = append(o.configs, c)
		}
	}
}

func joinApplications(parts []application, found *diag.List) *application {
	all := newApplication(found)
	for _, part := range parts {
		all.refused = all.refused || part.refused
		all.deploy = append(all.deploy, part.deploy...)
		all.deployAt = append(all.deployAt, part.deployAt...)
		all.mounts = append(all.mounts, part.mounts...)
		maps.Copy(all.env, part.env)
		maps.Copy(all.texts, part.texts)
		all.configs = append(all.configs, part.configs...)
	}
	if len(all.texts) == 0 { // that half was not given, so nothing is known to be missing from it
		all.mounts = nil
	}
	return &all
}

// configMount is a config template in a container.
type configMount struct {
	configTemplate
	container kuscia.Container
	path      string
}

// mounted leaves out the config templates that do not parse.
func (a *application) mounted(t kuscia.DeployTemplate) (mounts []configMount) {
	for _, c := range t.Spec.Containers {
		for _, m := range c.ConfigVolumeMounts {
			if i := slices.IndexFunc(a.configs, func(c configTemplate) bool { return c.key == m.SubPath && c.parsed != nil }); i >= 0 {
				mounts = append(mounts, configMount{a.configs[i], c, m.MountPath})
			}
		}
	}
	return mounts
}

func portNames(templates ...kuscia.DeployTemplate) (names []string) {
	for _, t := range templates {
		for _, port := range t.DeclaredPorts() {
			if port.Name != "" && !slices.Contains(names, port.Name) {
				names = append(names, port.Name)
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
