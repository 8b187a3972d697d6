// Package render works out, with no cluster, the config files that Kuscia would give an application.
package render

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/yaml/tree"
	"github.com/sclc/sclc/sema"
)

const mostBytes = 4 * limit.RenderedBytes // of all of a pod's files

// Party is a domain in a role, which may be empty.
type Party struct{ Domain, Role string }

// Options describe the task or deployment. Each file may be nil.
type Options struct {
	Parties    []Party // if none, the party that ClusterDefine marks as self, or else alice alone
	Self       int     // index into Parties
	ID         string  // the name of the KusciaTask or KusciaDeployment
	Deployment bool
	Spelling   kuscia.Spelling
	Vars       map[string]string // replace variables that are set; the others make the domain's config store
	Template   string            // the one key to render, mounted or not

	InputConfig, ClusterDefine, AllocatedPorts *sema.Manifest
}

type File struct {
	Container, MountPath, SubPath, Text string
	At                                  diag.Span // of the subPath
}

type renderer struct {
	Options
	configs, deploys tree.Node               // the templates, from an AppImage or from an image's labels
	templates        []kuscia.DeployTemplate // deploys, decoded
	common           map[string]string       // the variables of every container
	found            diag.List
}

// Files renders what the first pod of the party Self mounts. The inputs, of which there is at least one, hold an
// AppImage or the two label files. With an error there are no files.
func Files(inputs []sema.Manifest, opts Options) ([]File, diag.List) {
	r := &renderer{Options: opts}
	files := r.run(inputs)
	if r.found.HasErrors() {
		files = nil
	}
	return files, r.found.Sorted()
}

func (r *renderer) run(inputs []sema.Manifest) []File {
	r.readApplication(inputs)
	input := r.readText(r.InputConfig)
	givenCluster := readValue(r, r.ClusterDefine, kuscia.ReadClusterDefine)
	givenPorts := readValue(r, r.AllocatedPorts, kuscia.ReadAllocatedPorts)
	if r.found.HasErrors() {
		return nil
	}
	if len(r.Parties) == 0 {
		r.Parties = []Party{{Domain: "alice"}}
		if givenCluster != nil {
			own := givenCluster.Parties[givenCluster.SelfPartyIdx]
			r.Parties[0] = Party{own.Name, own.Role}
		}
	}
	cluster, ports := r.allocate(cmp.Or(givenPorts, &kuscia.AllocatedPorts{}).Ports)
	if r.found.HasErrors() {
		return nil
	}
	r.common = r.builtins(cmp.Or(givenCluster, &cluster), cmp.Or(givenPorts, &ports), input)
	template, _ := r.selectTemplate(r.Parties[r.Self])
	if r.Template != "" {
		return r.single(r.templates[template].Spec.Containers)
	}
	return r.mounted(template)
}

// mounted renders every config template that the containers of a deploy template mount.
func (r *renderer) mounted(template int) (files []File) {
	n := r.deploys.Index(template)
	bytes := 0
	for i, c := range r.templates[template].Spec.Containers {
		for j, mount := range c.ConfigVolumeMounts {
			at := n.Get("spec", "containers").Index(i).Get("configVolumeMounts").Index(j).Key("subPath").Span()
			text, overLimit := r.text(mount.SubPath, c, at)
			if overLimit { // each further mount could run up to the limit too
				return nil
			}
			bytes += len(text)
			if bytes > mostBytes {
				r.found.Add(code.Limit.Error(at, "the pod's config files together grow beyond %d MiB", mostBytes>>20).WithHelp("mount fewer or smaller files"))
				return nil
			}
			if !path.IsAbs(mount.MountPath) {
				mount.MountPath = path.Join(c.WorkingDir, mount.MountPath)
			}
			files = append(files, File{Container: c.Name, MountPath: mount.MountPath, SubPath: mount.SubPath, At: at, Text: text})
		}
	}
	if len(files) == 0 {
		r.found.Add(code.EmptyValue.Warning(n.Span(), "the deploy template %s mounts no config template", spell.Quote(r.templates[template].Name)).
			WithHelp("add configVolumeMounts to a container, or name a template with --template"))
	}
	return files
}

// single renders one template for the first container that mounts it, or else for the first of all.
func (r *renderer) single(containers []kuscia.Container) []File {
	var c kuscia.Container
	if len(containers) > 0 {
		c = containers[max(0, slices.IndexFunc(containers, func(c kuscia.Container) bool {
			return slices.ContainsFunc(c.ConfigVolumeMounts, func(m kuscia.ConfigVolumeMount) bool { return m.SubPath == r.Template })
		}))]
	}
	at := cmp.Or(r.configs, r.deploys).Span()
	text, _ := r.text(r.Template, c, at)
	return []File{{Container: c.Name, SubPath: r.Template, At: at, Text: text}}
}

// text renders one config template for a container, and reports whether it passed a limit.
func (r *renderer) text(key string, c kuscia.Container, at diag.Span) (text string, overLimit bool) {
	n := r.configs.Get(key)
	if !n.Exists() {
		r.found.Add(r.unknownKey(key, at))
		return "", false
	}
	var result config.Result
	template, fault := config.Parse(n.Str())
	if fault == nil {
		result, fault = template.Render(r.variables(c))
	}
	if fault != nil {
		r.found.Add(fault.At(diag.Error, kuscia.PlacesOf(n).Span(fault.Offset, fault.End)))
		return "", fault.OverLimit
	}
	if len(result.Warnings) > 0 {
		places := kuscia.PlacesOf(n)
		for _, w := range result.Warnings {
			r.found.Add(w.At(diag.Warning, places.Span(w.Offset, w.End)))
		}
	}
	return result.Text, false
}

func (r *renderer) unknownKey(key string, at diag.Span) diag.Diagnostic {
	fault := code.CannotRender.Error(at, "there is no config template %s", spell.Quote(key))
	var keys []string
	for k := range r.configs.Entries() {
		keys = append(keys, k.Text())
	}
	if len(keys) == 0 {
		return fault.WithHelp("add it to configTemplates, or name the config-templates file too")
	}
	return fault.WithHelp("choose %s", spell.List(keys, "or"))
}

// builtins returns the variables that Kuscia sets in every container. Those that only a real agent knows have placeholders.
func (r *renderer) builtins(cluster *kuscia.ClusterDefine, ports *kuscia.AllocatedPorts, input string) map[string]string {
	id, prefix := "TASK_ID", "TASK_"
	if r.Deployment {
		id, prefix = "SERVING_ID", ""
	}
	set := map[string]string{
		id: r.ID, prefix + "INPUT_CONFIG": input, prefix + "CLUSTER_DEFINE": cluster.JSON(r.Spelling),
		"KUSCIA_DOMAIN_ID": r.Parties[r.Self].Domain, "ALLOCATED_PORTS": ports.JSON(),
		"SERVER_CERT_FILE": "kuscia/certs/server.crt", "SERVER_PRIVATE_KEY_FILE": "kuscia/certs/server.key",
		"CLIENT_CERT_FILE": "kuscia/certs/client.crt", "CLIENT_PRIVATE_KEY_FILE": "kuscia/certs/client.key",
		"TRUSTED_CA_FILE":     "kuscia/certs/ca.crt",
		"KUSCIA_API_PROTOCOL": "MTLS", "KUSCIA_API_TOKEN": "example-token", "KUSCIA_DOMAIN_KEY_DATA": "example-key-data",
	}
	for _, p := range ports.Ports {
		set[config.PortVariable(p.Name)] = strconv.Itoa(int(p.Port))
	}
	return set
}

func (r *renderer) variables(c kuscia.Container) config.Variables {
	vars := config.Variables{Set: map[string]string{}, Store: map[string]string{}}
	for _, env := range c.Env {
		vars.Set[strings.ToUpper(env.Name)] = env.Value
	}
	vars.Set["CONTAINER_CPU_LIMIT"], vars.Set["CONTAINER_MEM_LIMIT"] = limits(cmp.Or(c.Resources, &corev1.ResourceRequirements{}).Limits)
	maps.Copy(vars.Set, r.common)
	for name, value := range r.Vars {
		if _, ok := vars.Set[name]; ok || slices.Contains(config.Builtins(), name) {
			vars.Set[name] = value
		} else {
			vars.Store[name] = value
		}
	}
	return vars
}

func limits(set corev1.ResourceList) (cpu, memory string) {
	cpu, memory = "3.20", "6553Mi" // 80% of an agent with 4 cores and 8 GiB
	if q := set.Cpu(); !q.IsZero() {
		cpu = strconv.FormatInt(q.Value(), 10) // which rounds up
	}
	if q := set.Memory(); !q.IsZero() {
		memory = strconv.FormatInt(q.Value()>>20, 10) + "Mi"
	}
	return cpu, memory
}
