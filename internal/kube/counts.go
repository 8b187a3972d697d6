package kube

import "slices"

// The layouts of pod templates whose number of pods is not simply beside them.

var replicatedJob = PodTemplate.Counted(Product(AtItem.Path("replicas").Count(Int(1)), job.Replicas))

var (
	groups    = AtObject.Path("spec", "replicas").Count(Int(1))
	groupSize = AtParent.Path("size").Count(Int(1)) // with the leader, which without a template of its own is made from the workers'

	leaderAndWorkers = slices.Concat(
		PodTemplate.Counted(groups).At("spec.leaderWorkerTemplate.leaderTemplate"),
		PodTemplate.Counted(Product(groups, Sum(groupSize, If(AtParent.Path("leaderTemplate").Given(), Int(-1), Int(0))))).At("spec.leaderWorkerTemplate.workerTemplate"),
	)
)

// RayWorkers is how many pods a worker group of Ray has.
var RayWorkers = If(AtItem.Path("suspend").Text(), Int(0), Product(
	Min(Max(AtItem.Path("replicas").Count(Int(0)), AtItem.Path("minReplicas").Count(Expr{})), AtItem.Path("maxReplicas").Count(Expr{})),
	AtItem.Path("numOfHosts").Count(Int(1)),
))

var rayCluster = slices.Concat(PodTemplate.Counted(Int(1)).At("spec.headGroupSpec.template"), PodTemplate.Counted(RayWorkers).At("spec.workerGroupSpecs[].template"))

// knativeRevision starts with its initial scale, and never goes below its least. Both have an older spelling.
var knativeRevision = func() *Layout {
	scale := func(name, older string) Expr {
		annotations := AtSite.Path("metadata", "annotations")
		return First(annotations.To("autoscaling.knative.dev/"+name).Text(), annotations.To("autoscaling.knative.dev/"+older).Text())
	}
	l := PodTemplate.Counted(Max(Int(1), scale("min-scale", "minScale"), scale("initial-scale", "initialScale")))
	l.Refusal = &Caveat{
		What: "is refused with placement fields, unless Knative is set up to take them",
		Help: "in its ConfigMap config-features, enable kubernetes.podspec-affinity, -tolerations, -nodeselector or -topologyspreadconstraints",
	}
	return l
}()

const (
	argo        = "argoproj.io"
	rolloutHash = "rollouts-pod-template-hash"
)

// Lenders are the kinds of an object whose pod template a Rollout runs, by its workloadRef.
var Lenders = []*Kind{lender("Deployment"), lender("ReplicaSet"), lender("PodTemplate")}

func lender(name string) *Kind {
	alone := Kinds[slices.IndexFunc(Kinds, func(k *Kind) bool { return k.Name == name })]
	ref := AtObject.Path("spec", "workloadRef")
	scaleDown := AtLinked.Path("spec", "workloadRef", "scaleDown").Text()
	own := If(Or(scaleDown.Is("onsuccess"), scaleDown.Is("progressively")), Int(0), PodTemplate.Replicas)
	if name == "PodTemplate" {
		own = Int(0)
	}
	return &Kind{
		Name: name, Groups: alone.Groups, RevisionLabel: rolloutHash, Alone: alone,
		Link: &Link{
			Group: argo, Kind: "Rollout", Required: true,
			Key: Join(Text(name+"/"), AtObject.Path("metadata", "name").Text()), OtherKey: Join(ref.To("kind").Text(), Text("/"), ref.To("name").Text()),
		},
		Sites: PodTemplate.Counted(Sum(AtLinked.Path("spec", "replicas").Count(Int(1)), own)).At(alone.Sites[0].Path),
	}
}
