package operator

import "github.com/sclc/sclc/internal/kube"

// rayCluster holds the name of the cluster that a RayJob or a RayService makes, which ends in random characters.
// An upgrade makes another, so it serves as the revision.
const rayCluster = "ray.io/cluster"

var (
	kubeRay = newOperator("KubeRay", "ray.io/identifier", "ray.io/serve", "ray.io/worker-group-", "ray.io/replica-")

	submits      = kube.First(spec.To("submissionMode").Text(), kube.Text("K8sJobMode")).Is("K8sJobMode")
	submitterPod = spec.To("submitterPodTemplate")
	submitter    = []kube.Label{self(label("ray.io/originated-from-cr-name", name)), self(fixed("ray.io/originated-from-crd", "RayJob")), fixed(recommended+"created-by", "kuberay-operator")}
)

var rayKinds = []*kube.Kind{
	kind(kubeRay, "ray.io", "RayJob", kube.Kind{RevisionLabel: rayCluster, RunsToCompletion: true, Sites: append(rayGroups("spec.rayClusterSpec"),
		kube.Site{Path: "spec.submitterPodTemplate", Part: "submitter", When: submits, Layout: inTemplate(site, kube.Layout{
			Replicas: one, OperatorLabels: submitter, SelfByUser: true,
		})},
		kube.Site{Path: "spec", Part: "submitter", When: kube.And(submits, kube.Not(submitterPod.Given())), Layout: &kube.Layout{
			Placement: site, Replicas: one, OperatorLabels: submitter,
			Lacks:      "write a submitterPodTemplate with a container of its own, since that replaces the whole of the default one",
			Containers: []kube.Container{{Name: "ray-job-submitter", IfNoResources: map[string]string{"cpu": "500m", "memory": "200Mi"}}},
		}},
	)}),
	kind(kubeRay, "ray.io", "RayService", kube.Kind{RevisionLabel: rayCluster, Sites: rayGroups("spec.rayClusterConfig")}),
}

func rayGroups(cluster string) []kube.Site {
	return []kube.Site{
		{Path: cluster + ".headGroupSpec.template", Layout: rayGroup("head", kube.Text("headgroup"), one)},
		{Path: cluster + ".workerGroupSpecs[].template", Layout: rayGroup("worker", kube.AtItem.Path("groupName").Text(), kube.RayWorkers)},
	}
}

func rayGroup(nodeType string, group, replicas kube.Expr) *kube.Layout {
	return inTemplate(site, kube.Layout{
		Replicas: replicas, UserLabels: from(kube.AtParent.Path("labels")), SelfByUser: true, SelfByRevision: true,
		OperatorLabels: []kube.Label{
			self(label("ray.io/group", group)), fixed("ray.io/node-type", nodeType),
			{Key: "ray.io/is-ray-node", Value: kube.Text("yes"), Yields: true},
			{Key: recommended + "name", Value: kube.Text("kuberay"), Yields: true},
			{Key: recommended + "created-by", Value: kube.Text("kuberay-operator"), Yields: true},
		},
	})
}
