package kuscia

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// A party runs its pods on Kuscia's own agent, with the runtime runc or runp, or hands them to a Kubernetes cluster, with
// runk. The agent does less than a kubelet.

func (c *converter) warnOfAgent(at diag.Span, what, help string) {
	c.report(code.KusciaRuntime.Warning(at, "unless a party uses the runtime runk, Kuscia %s", what).WithHelp("%s", help))
}

// checkRuntime reports what the template keeps of a container, and the agent ignores or fails on.
func (c *converter) checkRuntime(n tree.Node, out kuscia.Container) {
	for _, word := range commandLine(n) {
		c.checkExpansion(word, out)
	}
	for _, probe := range kuscia.ProbeKeys {
		if key, exec := n.Get(probe).Entry("exec"); exec.Len() > 0 {
			c.warnOfAgent(key.Span(), "never runs an exec probe, so this neither passes nor fails", "use httpGet or tcpSocket; a pod that waits for this probe never gets ready")
		}
	}
	for _, variable := range n.Get("env").Items() {
		c.checkDownward(variable.Get("valueFrom"))
	}
	for _, context := range []tree.Node{c.Spec, n} {
		var ignored []string
		kept := tree.ValueOf(out.SecurityContext)
		for key := range context.Get("securityContext").Entries() {
			if key.Text() != "privileged" && kept.IndexOf(key.Text()) >= 0 {
				ignored = append(ignored, key.Text())
			}
		}
		if len(ignored) > 0 {
			c.warnOfAgent(context.Key("securityContext").Span(), "ignores "+spell.List(ignored, "and"), "set the user in the image, and do not rely on the other settings")
		}
	}
}

func commandLine(container tree.Node) []tree.Node {
	return slices.Concat(container.Get("command").List(), container.Get("args").List())
}

var expansion = regexp.MustCompile(`\$\$|\$\(([-.\w]+)\)`)

// checkExpansion reports the first thing in an argument that a kubelet would replace.
func (c *converter) checkExpansion(word tree.Node, out kuscia.Container) {
	for _, at := range expansion.FindAllStringSubmatchIndex(word.Str(), -1) {
		written, help := word.Str()[at[0]:at[1]], "write a single $, if no variable's name follows in brackets"
		if at[2] >= 0 {
			name := word.Str()[at[2]:at[3]]
			isSet := slices.ContainsFunc(out.Env, func(v corev1.EnvVar) bool { return v.Name == name })
			if maybeSet := len(out.EnvFrom) > 0 || strings.HasPrefix(name, "KUSCIA_"); !isSet && (!maybeSet || name != strings.ToUpper(name)) {
				continue // as a shell's $(hostname)
			}
			help = "write the value itself, or start the program from sh -c and write $" + name
		}
		c.warnOfAgent(kuscia.PlacesOf(word).Span(at[0], at[1]), "expands nothing in a command or its arguments, so the program gets "+written+" as it stands", help)
		return
	}
}

// checkDownward reports a variable that tells of the pod, and would not.
func (c *converter) checkDownward(from tree.Node) {
	switch field := from.Get("fieldRef", "fieldPath"); {
	case from.Get("resourceFieldRef").Len() > 0:
		c.warnOfAgent(from.Key("resourceFieldRef").Span(), "leaves this variable unset", "Kuscia sets CONTAINER_CPU_LIMIT and CONTAINER_MEM_LIMIT")
	case strings.HasPrefix(field.Str(), "status."):
		c.warnOfAgent(field.Span(), "cannot give "+field.Str()+", and does not start the container", "remove the variable, and have the application find its own address")
	case strings.HasPrefix(field.Str(), "metadata.labels"), strings.HasPrefix(field.Str(), "metadata.annotations"):
		c.report(code.KusciaChanged.Warning(field.Span(), "this variable is empty, since Kuscia's pods have none of the workload's labels and annotations").
			WithHelp("write the value itself"))
	}
}
