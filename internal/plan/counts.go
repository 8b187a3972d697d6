package plan

import (
	"cmp"
	"math"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// scaler is a HorizontalPodAutoscaler, or one of KEDA's ScaledObjects.
type scaler struct {
	target      identity
	least, most int
	at          diag.Span // of the maximum
}

func readScaler(d *tree.Decoder, o *manifest.Object, defaultNamespace string) (scaler, bool) {
	least, most, s := "minReplicas", "maxReplicas", scaler{least: 1, most: math.MaxInt, at: o.NameSpan()}
	if o.Is("keda.sh", "ScaledObject") {
		least, most, s.least, s.most = "minReplicaCount", "maxReplicaCount", 0, 100
	} else if !o.Is("autoscaling", "HorizontalPodAutoscaler") {
		return s, false
	}
	spec := d.Child(o.Node, "spec", tree.Map)
	ref := d.Child(spec, "scaleTargetRef", tree.Map)
	s.target = identity{cmp.Or(o.Namespace, defaultNamespace), cmp.Or(ref.Get("kind").Str(), "Deployment"), ref.Get("name").Str()}
	if n, given := readCount(d, spec.Get(least), least); given {
		s.least = n
	}
	if n, given := readCount(d, spec.Get(most), most); given {
		s.most, s.at = n, spec.Get(most).Span()
	}
	return s, true
}

// count returns how many pods an applied workload is to have, given its copy in the cluster, if any, and its pods there.
func count(w, live *workload, pods int, scalers map[identity]scaler) int {
	n, state := w.Replicas, w
	if live != nil && !w.isHook && !w.fetched {
		state = live
	}
	s, isScaled := scalers[w.identity()]
	switch isScaled = isScaled && w.Part == ""; {
	case w.suspended || state.finished || w.terminating:
		return 0
	case state.remaining >= 0:
		return min(n, state.remaining)
	case !w.hasCount && live != nil: // an apply leaves alone what it does not name
		n = live.Replicas
	case !w.hasCount && isScaled && pods > 0:
		n = pods
	}
	if isScaled && n > 0 { // at 0 an autoscaler is off
		n = max(min(n, s.most), s.least)
	}
	return n
}

// rescaled returns the workloads of the cluster whose counts the given autoscalers change, though they are not given themselves.
func rescaled(c change, scalers []scaler) (workloads []*workload) {
	if len(scalers) == 0 {
		return nil
	}
	live, given := newOwners(c.existing).controllers, newOwners(c.given).controllers
	for _, s := range scalers {
		if w := live[s.target]; w != nil && given[s.target] == nil && count(w, nil, 0, map[identity]scaler{s.target: s}) != w.Replicas {
			workloads, given[s.target] = append(workloads, w), w
		}
	}
	return workloads
}

func tooManyPods(at *workload) diag.Diagnostic {
	return code.Limit.Error(at.At, "with %s there are more than %d pods to place", at.Workload, limit.Replicas).WithHelp("plan fewer at once")
}
