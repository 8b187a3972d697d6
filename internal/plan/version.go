package plan

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/solver"
)

// newestKubelet returns the least version that the API server can have, which is never older than a kubelet.
func newestKubelet(nodes []solver.Node) (newest kube.Version) {
	for _, n := range nodes {
		newest = max(newest, n.Version)
	}
	return newest
}

// tooNew warns of each constraint that a cluster of the nodes' version would not keep whole.
func tooNew(pods []*workload, nodes kube.Version) (found diag.List) {
	reported := map[diag.Span]bool{}
	for _, p := range pods {
		for _, c := range p.Constraints {
			if f, lacks := nodes.FirstLacking(c.Needs); lacks && !reported[c.At] {
				reported[c.At] = true
				found.Add(code.NeedsNewer.Warning(c.At, "this needs Kubernetes %s, and the nodes' %s; the plan counts on that field", f.Works, nodes.Fate(f)).
					WithHelp(`say which version the API server has, as in "target kubernetes %s" or --kube-version %[1]s`, nodes))
			}
		}
	}
	return found
}
