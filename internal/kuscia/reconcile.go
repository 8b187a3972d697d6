package kuscia

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// Reconcile returns what Kuscia makes of a party's Deployment that exists already. Of the AppImage it takes only the
// image and the resources, and what the party does not name stays as it is.
func (in Instance) Reconcile(running appsv1.DeploymentSpec) appsv1.DeploymentSpec {
	spec, anew := *running.DeepCopy(), in.Objects().Deployment.Spec
	if in.Party.Template.Replicas != nil {
		spec.Replicas = anew.Replicas
	}
	if in.Strategy != nil {
		spec.Strategy = anew.Strategy
	}
	pod := &spec.Template.Spec
	if in.Party.Template.Spec.Affinity == nil {
		in.Template.Spec.Affinity = nil
		anew = in.Objects().Deployment.Spec // with Kuscia's default
	}
	if in.Party.Template.Spec.Affinity != nil || pod.Affinity == nil {
		pod.Affinity = anew.Template.Spec.Affinity
	}
	isInput := func(v corev1.EnvVar) bool { return v.Name == deploymentInput }
	hasInput := slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return slices.ContainsFunc(c.Env, isInput) })
	for i := range pod.Containers {
		c := &pod.Containers[i]
		c.Image = in.Image.Ref()
		for _, wanted := range anew.Template.Spec.Containers {
			if wanted.Name == c.Name {
				c.Resources = wanted.Resources
			}
		}
		if !hasInput {
			c.Env = append(c.Env, corev1.EnvVar{Name: deploymentInput})
		}
		for j := range c.Env {
			if isInput(c.Env[j]) {
				c.Env[j].Value = in.Input
			}
		}
	}
	return spec
}
