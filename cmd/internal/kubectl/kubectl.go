// Package kubectl reads and patches a cluster's workloads by running the user's own kubectl.
// No shell takes part, and the user's text goes after an "=" or after "--", where it cannot become a flag.
package kubectl

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// Client runs kubectl.
type Client struct {
	Flags []string // kubectl's own, each as --name=value
}

// Query asks for one object as KIND/NAME, or for the pods that a label selector matches.
type Query struct{ Object, Selector string }

func (q Query) String() string { return cmp.Or(q.Object, "the pods labelled "+q.Selector) }

// Get returns the workloads that the query finds, at least one. Template paths add kinds of workload.
func (c Client) Get(q Query, templatePaths []string) ([]Object, error) {
	args := []string{"get", "--output=json", "--", q.Object}
	if q.Object == "" {
		args = []string{"get", "--output=json", "--selector=" + q.Selector, "--", "pods"}
	}
	answer, err := c.run("get "+q.String(), args...)
	if err != nil {
		return nil, err
	}
	objects, err := read(answer, templatePaths)
	if err == nil && len(objects) == 0 {
		err = errors.New("there are none\n" + lookElsewhere)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", q, err)
	}
	return objects, nil
}

// Patch applies a JSON Patch that was made for an object, unless that has changed since it was fetched.
func (c Client) Patch(o Object, patch []byte) error {
	operations, fault := tree.ParseText("the patch", string(patch))
	if fault != nil {
		return errors.New(fault.String())
	}
	text := tree.Text
	guarded := []tree.Value{tree.MapOf(text("test").As("op"), text("/metadata/resourceVersion").As("path"), text(o.Version).As("value"))}
	for _, operation := range operations.Items() {
		guarded = append(guarded, operation.Value())
	}
	_, err := c.run("patch "+o.String(), "patch", "--type=json", "--patch="+tree.ListOf(guarded...).JSON(), "--", o.resource)
	return err
}

func (c Client) run(task string, args ...string) ([]byte, error) {
	var said strings.Builder
	cmd := exec.Command("kubectl", slices.Concat(args[:1], c.Flags, args[1:])...)
	cmd.Stderr = &said
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("cannot %s: kubectl is not on PATH\ninstall it, or use \"sclc compile\" on a manifest file, which needs no cluster", task)
	}
	message := cmp.Or(withoutLog(said.String()), "kubectl: "+err.Error())
	return nil, fmt.Errorf("cannot %s: %s%s", task, message, advice(message))
}

// withoutLog drops the log lines, as in "E0102 15:04:05.0 7 memcache.go:265] ...", that kubectl prints ahead of its message.
func withoutLog(said string) string {
	var kept strings.Builder
	for line := range strings.Lines(said) {
		if isLog := len(line) > 5 && strings.Trim(line[1:5], "0123456789") == "" && strings.Contains(line, ".go:"); !isLog {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(cmp.Or(kept.String(), said))
}

const lookElsewhere = "check the spelling, and name the namespace with -n"

func advice(message string) string {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case says("(NotFound)"):
		return "\n" + lookElsewhere
	case says("(Forbidden)"):
		return "\nyou lack the permission: \"kubectl auth can-i --list\" shows what you may do"
	case says("must be logged in", "Unauthorized"):
		return "\nthe cluster refuses your credentials: log in again, or choose another --context"
	case says("connection to the server", "Unable to connect", "connection refused"):
		return "\nno cluster answers: check \"kubectl cluster-info\", or choose one with --context or --kubeconfig"
	}
	return ""
}
