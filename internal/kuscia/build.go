package kuscia

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/kuscia/config"
)

// Instance is one pod of a party, or of a deployment all of them, which are alike.
type Instance struct {
	Run
	Party
	Index         int            // of a task's pod
	Template      DeployTemplate // as Run.Template gives it
	Image         Image
	Configs       map[string]string
	Ports         AllocatedPorts
	ClusterDefine string // as JSON
}

// Instance returns the first pod of a party that runs one of an AppImage's deploy templates. Its ports start at FirstPort.
func (r Run) Instance(p Party, image AppImageSpec, template int) Instance {
	t := r.Template(p, image.DeployTemplates[template])
	return Instance{Run: r, Party: p, Template: t, Image: image.Image, Configs: image.ConfigTemplates, Ports: t.Allocate(FirstPort)}
}

// Objects are what Kuscia creates for an Instance, in the party's domain. They lack annotations, and those labels
// that neither select a pod nor hold anything of the user's.
type Objects struct {
	Pod        *corev1.Pod        // of a task
	Deployment *appsv1.Deployment // of a deployment
	ConfigMap  *corev1.ConfigMap  // nil with no config templates
	Services   []corev1.Service   // for each port that is not Local, in their order
}

const (
	configVolume = "config-template"
	uid          = "00000000-0000-0000-0000-000000000000" // a stand-in
)

// DeclaredPorts returns the ports of all the containers, with the CRD's defaults.
func (t DeployTemplate) DeclaredPorts() (ports []Port) {
	for _, c := range t.Spec.Containers {
		for _, p := range c.Ports {
			p.Scope, p.Protocol = cmp.Or(p.Scope, Local), cmp.Or(p.Protocol, HTTP)
			ports = append(ports, p)
		}
	}
	return ports
}

// Allocate numbers the template's ports from first on. Kuscia takes any that are free.
func (t DeployTemplate) Allocate(first int32) AllocatedPorts {
	ports := t.DeclaredPorts()
	for i := range ports {
		ports[i].Port = first + int32(i)
	}
	return AllocatedPorts{ports}
}

func (in Instance) Objects() (o Objects) {
	name := in.WorkloadName(in.Party, in.Index)
	labels, selector := in.labels(name)
	meta := metav1.ObjectMeta{Name: name, Namespace: in.Domain, Labels: labels}
	configMap := in.Name + "-configtemplate"
	if in.IsDeployment {
		configMap = name + "-configtemplate"
	}
	if len(in.Configs) > 0 {
		o.ConfigMap = &corev1.ConfigMap{TypeMeta: typeMeta("v1", "ConfigMap"), ObjectMeta: metav1.ObjectMeta{Name: configMap, Namespace: in.Domain}, Data: in.Configs}
	}
	for _, port := range in.Ports.Ports {
		if port.Scope != Local {
			o.Services = append(o.Services, in.service(port, selector))
		}
	}
	spec := in.podSpec(configMap)
	if !in.IsDeployment {
		o.Pod = &corev1.Pod{TypeMeta: typeMeta("v1", "Pod"), ObjectMeta: meta, Spec: spec}
		return o
	}
	spec.Affinity = in.affinity(&metav1.LabelSelector{MatchLabels: selector})
	o.Deployment = &appsv1.Deployment{TypeMeta: typeMeta("apps/v1", "Deployment"), ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Replicas: in.Template.Replicas,
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Strategy: *cmp.Or(in.Strategy, &appsv1.DeploymentStrategy{}), // Kuscia's default is Kubernetes'
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec},
	}}
	return o
}

func typeMeta(version, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: version, Kind: kind}
}

// labels returns those of the pods, and the one by which their Services find them.
func (in Instance) labels(name string) (all, selector map[string]string) {
	if !in.IsDeployment {
		identity := in.extend(uid, in.Party, in.Index)
		return map[string]string{PodIdentity: identity, PodRole: in.Role}, map[string]string{PodIdentity: identity}
	}
	all = map[string]string{DeploymentLabel: name, OwnerLabel: in.Name}
	if in.AppType != "" {
		all[AppTypeLabel] = in.AppType
	}
	return all, map[string]string{DeploymentLabel: name}
}

func (in Instance) service(port Port, selector map[string]string) corev1.Service {
	return corev1.Service{
		TypeMeta:   typeMeta("v1", "Service"),
		ObjectMeta: metav1.ObjectMeta{Name: in.ServiceName(in.Party, in.Index, port.Name), Namespace: in.Domain},
		Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: selector,
			Ports: []corev1.ServicePort{{Name: port.Name, Port: port.Port, TargetPort: intstr.FromString(port.Name)}}},
	}
}

func (in Instance) podSpec(configMap string) corev1.PodSpec {
	spec := corev1.PodSpec{
		RestartPolicy:                corev1.RestartPolicy(in.Template.Spec.RestartPolicy),
		NodeSelector:                 map[string]string{DomainLabel: in.Domain},
		Tolerations:                  []corev1.Toleration{{Key: AgentTaint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}},
		SchedulerName:                Scheduler,
		AutomountServiceAccountToken: new(false),
	}
	for _, c := range in.Template.Spec.Containers {
		spec.Containers = append(spec.Containers, in.container(c))
	}
	if slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return len(c.VolumeMounts) > 0 }) {
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}
		spec.Volumes = []corev1.Volume{{Name: configVolume, VolumeSource: corev1.VolumeSource{ConfigMap: source}}}
	}
	return spec
}

func (in Instance) container(c Container) corev1.Container {
	out := corev1.Container{
		Name: c.Name, Image: in.Image.Ref(), Command: c.Command, Args: c.Args, WorkingDir: c.WorkingDir,
		Env: in.Env(c), EnvFrom: c.EnvFrom, Resources: *cmp.Or(c.Resources, &corev1.ResourceRequirements{}),
		LivenessProbe: c.LivenessProbe, ReadinessProbe: c.ReadinessProbe, StartupProbe: c.StartupProbe,
		ImagePullPolicy: cmp.Or(corev1.PullPolicy(c.ImagePullPolicy), corev1.PullIfNotPresent), SecurityContext: c.SecurityContext,
	}
	for _, declared := range c.Ports {
		port := corev1.ContainerPort{Name: declared.Name}
		if i := slices.IndexFunc(in.Ports.Ports, func(p Port) bool { return p.Name == declared.Name }); i >= 0 {
			port.ContainerPort = in.Ports.Ports[i].Port
		}
		out.Ports = append(out.Ports, port)
	}
	for _, mount := range c.ConfigVolumeMounts {
		if len(in.Configs) > 0 || in.IsDeployment { // whose pod then waits for a ConfigMap that is never made
			out.VolumeMounts = append(out.VolumeMounts, corev1.VolumeMount{Name: configVolume, MountPath: mount.MountPath, SubPath: mount.SubPath})
		}
	}
	return out
}

// Env returns a container's own variables, and after them Kuscia's. A task's other values reach only its config templates.
func (in Instance) Env(c Container) []corev1.EnvVar {
	env := slices.Clone(c.Env)
	set := func(name, value string) { env = append(env, corev1.EnvVar{Name: name, Value: value}) }
	if in.IsDeployment {
		set("KUSCIA_DOMAIN_ID", in.Domain)
		set("CLUSTER_DEFINE", in.ClusterDefine)
		set("ALLOCATED_PORTS", in.Ports.JSON())
		set(deploymentInput, in.Input)
	}
	for _, p := range in.Ports.Ports {
		set(config.PortVariable(p.Name), strconv.Itoa(int(p.Port)))
	}
	if in.IsDeployment && in.AppType == Serving {
		set("SERVING_ID", in.Name)
	}
	return env
}

// affinity has each term select the Deployment's own pods.
func (in Instance) affinity(own *metav1.LabelSelector) *corev1.Affinity {
	a := in.Template.Spec.Affinity.DeepCopy()
	if a == nil && in.NoDefaultAffinity {
		return nil
	}
	if a == nil {
		apart := corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname}}
		a = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{apart}}}
	}
	for _, side := range []*corev1.PodAffinity{a.PodAffinity, (*corev1.PodAffinity)(a.PodAntiAffinity)} {
		if side == nil {
			continue
		}
		for i := range side.RequiredDuringSchedulingIgnoredDuringExecution {
			side.RequiredDuringSchedulingIgnoredDuringExecution[i].LabelSelector = own
		}
		for i := range side.PreferredDuringSchedulingIgnoredDuringExecution {
			side.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm.LabelSelector = own
		}
	}
	return a
}
