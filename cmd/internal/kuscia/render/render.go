// Package render works out, with no cluster, the config files that Kuscia would give an application.
package render

import (
	"path"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const mostBytes = 4 * limit.RenderedBytes // of all of a pod's files

// Input is a file, in any encoding.
type Input struct {
	Name string
	Data []byte
}

// Party is a domain in a role, which may be empty.
type Party struct{ Domain, Role string }

// Options describe the task or deployment. Each file may be nil.
type Options struct {
	Parties    []Party // if none, the own party of ClusterDefine, or else alice alone
	Self       int     // index into Parties
	ID         string  // the name of the KusciaTask or KusciaDeployment
	Deployment bool
	Spelling   kuscia.Spelling
	Vars       map[string]string // replace variables that are set; the others make the domain's config store
	Template   string            // the one key to render, mounted or not

	InputConfig, ClusterDefine, AllocatedPorts *Input
}

// File is a rendered config template.
type File struct {
	Container, MountPath, SubPath, Text string
	At                                  diag.Span // of the subPath
}

type renderer struct {
	Options
	application
	common map[string]string // the variables of every container
	found  diag.List
}

// Files renders what the own party's first pod mounts. The inputs, of which there is at least one, hold an
// AppImage or the two label files. With an error there are no files.
func Files(inputs []Input, opts Options) ([]File, diag.List) {
	r := &renderer{Options: opts}
	files := r.run(inputs)
	if r.found.HasErrors() {
		files = nil
	}
	return files, r.found.Sorted()
}

func (r *renderer) run(inputs []Input) []File {
	r.readApplication(inputs)
	input := r.readText(r.InputConfig)
	givenCluster := readValue(r, r.ClusterDefine, kuscia.ReadClusterDefine)
	givenPorts := readValue(r, r.AllocatedPorts, kuscia.ReadAllocatedPorts)
	if r.found.HasErrors() {
		return nil
	}
	if len(r.Parties) == 0 {
		r.Parties, r.Self = []Party{{Domain: "alice"}}, 0
		if givenCluster != nil {
			own := givenCluster.Parties[givenCluster.SelfPartyIdx]
			r.Parties[0] = Party{own.Name, own.Role}
		}
	}
	cluster, ports := r.allocate(givenPorts)
	if r.found.HasErrors() {
		return nil
	}
	if givenCluster != nil {
		cluster = *givenCluster
	}
	if givenPorts != nil {
		ports = *givenPorts
	}
	r.common = r.builtins(cluster, ports, input)
	template, _ := r.choose(r.Parties[r.Self])
	if r.Template != "" {
		return r.single(r.templates[template].Spec.Containers)
	}
	return r.mounted(template)
}

func (r *renderer) mounted(template int) (files []File) {
	n, bytes := r.deploys.Index(template), 0
	for i, c := range r.templates[template].Spec.Containers {
		for j, mount := range c.ConfigVolumeMounts {
			at := n.Get("spec", "containers").Index(i).Get("configVolumeMounts").Index(j).Key("subPath").Span()
			f := File{Container: c.Name, MountPath: mount.MountPath, SubPath: mount.SubPath, At: at, Text: r.text(mount.SubPath, c, at)}
			if !path.IsAbs(f.MountPath) {
				f.MountPath = path.Join(c.WorkingDir, f.MountPath)
			}
			if bytes += len(f.Text); bytes > mostBytes {
				r.found.Add(code.Limit.Error(at, "the pod's config files together grow beyond %d MiB", mostBytes>>20).WithHelp("mount fewer or smaller files"))
			}
			if len(r.found) > 0 && r.found[len(r.found)-1].Code == string(code.Limit) { // or each mount would run up to the limit
				return nil
			}
			files = append(files, f)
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
	at := r.deploys.Span()
	if r.configs.Exists() {
		at = r.configs.Span()
	}
	return []File{{Container: c.Name, SubPath: r.Template, At: at, Text: r.text(r.Template, c, at)}}
}

func (r *renderer) text(key string, c kuscia.Container, at diag.Span) string {
	n := r.configs.Get(key)
	if !n.Exists() {
		r.found.Add(r.unknownKey(key, at))
		return ""
	}
	var result config.Result
	template, fault := config.Parse(n.Str())
	if fault == nil {
		result, fault = template.Render(r.variables(c))
	}
	if fault != nil {
		r.add(n, diag.Error, *fault)
	}
	r.add(n, diag.Warning, result.Warnings...)
	return result.Text
}

func (r *renderer) add(n tree.Node, severity diag.Severity, faults ...config.Fault) {
	if len(faults) == 0 {
		return
	}
	places := kuscia.PlacesOf(n)
	for _, f := range faults {
		r.found.Add(f.At(severity, places.Span(f.Offset, f.End)))
	}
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
