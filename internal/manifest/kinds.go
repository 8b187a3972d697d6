package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kuscia"
)

var (
	core     = []string{""}
	apps     = []string{"apps", "extensions"}
	batch    = []string{"batch", "extensions"}
	kruise   = []string{"apps.kruise.io"}
	kubeflow = []string{"kubeflow.org"}
	template = []string{"spec.template"}

	// jobStamps are the labels that the API server and the Job controller put on a Job's pods.
	jobStamps = []string{
		"job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid",
		"batch.kubernetes.io/job-completion-index",
	}
)

const revisionHash = "controller-revision-hash"

// known is every kind that makes pods. A Pod is its own template.
var known = Kinds{
	{Groups: apps, Name: "Deployment", Templates: template, RevisionLabel: "pod-template-hash"},
	{Groups: apps, Name: "StatefulSet", Templates: template, RevisionLabel: revisionHash, ControllerLabels: []string{"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"}},
	{Groups: apps, Name: "DaemonSet", Templates: template, RevisionLabel: revisionHash, ControllerLabels: []string{"pod-template-generation"}, OnePerNode: true},
	{Groups: apps, Name: "ReplicaSet", Templates: template},
	{Groups: core, Name: "Pod", Templates: []string{""}, ImmutablePlacement: true},
	{Groups: core, Name: "PodTemplate", Templates: []string{"template"}},
	{Groups: core, Name: "ReplicationController", Templates: template, PlainSelector: true},
	{Groups: batch, Name: "Job", Templates: template, ControllerLabels: jobStamps, RunsToCompletion: true, ImmutablePlacement: true},
	{Groups: batch, Name: "CronJob", Templates: []string{"spec.jobTemplate.spec.template"}, ControllerLabels: jobStamps, RunsToCompletion: true},

	{Custom: true, Groups: []string{"argoproj.io"}, Name: "Rollout", Templates: template, RevisionLabel: "rollouts-pod-template-hash"},
	{Custom: true, Groups: kruise, Name: "CloneSet", Templates: template, RevisionLabel: revisionHash},
	{Custom: true, Groups: kruise, Name: "StatefulSet", Templates: template, RevisionLabel: revisionHash},
	{Custom: true, Groups: kruise, Name: "DaemonSet", Templates: template, RevisionLabel: revisionHash, OnePerNode: true},
	{Custom: true, Groups: []string{"apps.openshift.io", ""}, Name: "DeploymentConfig", Templates: template, PlainSelector: true},
	{Custom: true, Groups: []string{"serving.knative.dev"}, Name: "Service", Templates: template},
	{Custom: true, Groups: []string{"keda.sh"}, Name: "ScaledJob", Templates: []string{"spec.jobTargetRef.template"}, RunsToCompletion: true},
	{Custom: true, Groups: []string{"ray.io"}, Name: "RayCluster", Templates: []string{"spec.headGroupSpec.template", "spec.workerGroupSpecs[].template"}},
	{Custom: true, Groups: kubeflow, Name: "PyTorchJob", Templates: []string{"spec.pytorchReplicaSpecs.*.template"}, RunsToCompletion: true},
	{Custom: true, Groups: kubeflow, Name: "MPIJob", Templates: []string{"spec.mpiReplicaSpecs.*.template"}, RunsToCompletion: true},
	{Custom: true, Groups: kubeflow, Name: "TFJob", Templates: []string{"spec.tfReplicaSpecs.*.template"}, RunsToCompletion: true},
	{Custom: true, Groups: []string{"batch.volcano.sh"}, Name: "Job", Templates: []string{"spec.tasks[].template"}, RunsToCompletion: true},
	{Custom: true, Groups: []string{"jobset.x-k8s.io"}, Name: "JobSet", Templates: []string{"spec.replicatedJobs[].template.spec.template"}, RunsToCompletion: true},
	{Custom: true, Groups: []string{"leaderworkerset.x-k8s.io"}, Name: "LeaderWorkerSet", Templates: []string{"spec.leaderWorkerTemplate.leaderTemplate", "spec.leaderWorkerTemplate.workerTemplate"}},

	{Kuscia: true, Groups: []string{kuscia.Group}, Name: "AppImage", Templates: []string{"spec.deployTemplates[]"}},
	{Kuscia: true, Groups: []string{kuscia.Group}, Name: "KusciaDeployment", Templates: []string{"spec.parties[].template"}},
}

// Kinds is the kinds that a user has added, which come before the known ones.
type Kinds []*ir.Kind

// ParseKinds reads settings of the form KIND=spec.x.template.
func ParseKinds(settings []string) (Kinds, error) {
	var kinds Kinds
	for _, setting := range settings {
		if !regexp.MustCompile(`^\w+=([\w-]+(\[\])?|\*)(\.([\w-]+(\[\])?|\*))*$`).MatchString(setting) {
			return nil, fmt.Errorf("the template path %q is not of the form KIND=spec.x.template; use [] for every item of a list and * for every key", setting)
		}
		name, path, _ := strings.Cut(setting, "=")
		if i := slices.IndexFunc(kinds, func(k *ir.Kind) bool { return k.Name == name }); i < 0 {
			kinds = append(kinds, &ir.Kind{Name: name, Templates: []string{path}, Custom: true})
		} else if !slices.Contains(kinds[i].Templates, path) {
			kinds[i].Templates = append(kinds[i].Templates, path)
		}
	}
	return kinds, nil
}

func (k Kinds) find(group, name string) *ir.Kind {
	for _, table := range []Kinds{k, known} {
		for _, kind := range table {
			if kind.Name == name && (kind.Groups == nil || slices.Contains(kind.Groups, group)) {
				return kind
			}
		}
	}
	return nil
}
