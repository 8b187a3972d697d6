// Package kuscia is the typed model of what Kuscia keeps of an application. A field without omitempty is one that
// Kuscia's CRD requires.
package kuscia

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	Group      = "kuscia.secretflow"
	APIVersion = Group + "/v1alpha1"
)

type AppImageSpec struct {
	Image           Image             `json:"image"`
	ConfigTemplates map[string]string `json:"configTemplates,omitempty"`
	DeployTemplates []DeployTemplate  `json:"deployTemplates"`
}

type Image struct {
	Name string `json:"name"`
	Tag  string `json:"tag"`
	ID   string `json:"id,omitempty"`
	Sign string `json:"sign,omitempty"`
}

// DeployTemplate is a cut-down Deployment for some roles.
type DeployTemplate struct {
	Name          string         `json:"name"`
	Role          string         `json:"role,omitempty"`
	Replicas      *int32         `json:"replicas,omitempty"`
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`
	Spec          PodSpec        `json:"spec"`
}

// Roles splits a template's role as Kuscia does: spaces are kept, and no role is the one role "".
func Roles(role string) []string { return strings.Split(strings.Trim(role, ","), ",") }

// Select returns the index of the template that a party with the role gets.
func Select(templates []DeployTemplate, role string) (int, bool) {
	if i := slices.IndexFunc(templates, func(t DeployTemplate) bool { return slices.Contains(Roles(t.Role), role) }); i >= 0 {
		return i, true
	}
	for i, t := range slices.Backward(templates) {
		if t.Role == "" {
			return i, true
		}
	}
	return 0, role == "" && len(templates) > 0
}

type NetworkPolicy struct {
	Ingresses []struct {
		From struct {
			Roles []string `json:"roles"`
		} `json:"from"`
		Ports []PolicyPort `json:"ports"`
	} `json:"ingresses"`
}

type PolicyPort struct {
	Port string `json:"port"` // a port's name
}

// PodSpec is all that Kuscia keeps of a pod spec.
type PodSpec struct {
	RestartPolicy string           `json:"restartPolicy,omitempty"`
	Containers    []Container      `json:"containers,omitempty"`
	Affinity      *corev1.Affinity `json:"affinity,omitempty"`
}

// Container has no image and no volumes.
type Container struct {
	Name               string                       `json:"name"`
	Command            []string                     `json:"command,omitempty"`
	Args               []string                     `json:"args,omitempty"`
	WorkingDir         string                       `json:"workingDir"`
	ConfigVolumeMounts []ConfigVolumeMount          `json:"configVolumeMounts,omitempty"`
	Ports              []Port                       `json:"ports,omitempty"`
	EnvFrom            []corev1.EnvFromSource       `json:"envFrom,omitempty"`
	Env                []corev1.EnvVar              `json:"env,omitempty"`
	Resources          *corev1.ResourceRequirements `json:"resources,omitempty"`
	LivenessProbe      *corev1.Probe                `json:"livenessProbe,omitempty"`
	ReadinessProbe     *corev1.Probe                `json:"readinessProbe,omitempty"`
	StartupProbe       *corev1.Probe                `json:"startupProbe,omitempty"`
	MetricProbe        *MetricProbe                 `json:"metricProbe,omitempty"`
	ImagePullPolicy    string                       `json:"imagePullPolicy,omitempty"`
	SecurityContext    *corev1.SecurityContext      `json:"securityContext,omitempty"`
}

// ProbeKeys are the fields of a container that hold one of Kubernetes' probes.
var ProbeKeys = []string{"livenessProbe", "readinessProbe", "startupProbe"}

// ConfigVolumeMount mounts the config template whose key is SubPath.
type ConfigVolumeMount struct {
	MountPath string `json:"mountPath"`
	SubPath   string `json:"subPath"`
}

// Port is a named port. Kuscia replaces its number.
type Port struct {
	Name     string   `json:"name"`
	Port     int32    `json:"port,omitempty"`
	Protocol Protocol `json:"protocol,omitempty"`
	Scope    Scope    `json:"scope,omitempty"`
}

// Protocol is what a port speaks; HTTP if left out.
type Protocol string

const (
	HTTP Protocol = "HTTP"
	GRPC Protocol = "GRPC"
)

func Protocols() []string { return []string{string(HTTP), string(GRPC)} }

// Scope is who can reach a port; Local if left out.
type Scope string

const (
	Cluster Scope = "Cluster"
	Domain  Scope = "Domain"
	Local   Scope = "Local"
)

func Scopes() []string { return []string{string(Cluster), string(Domain), string(Local)} }

type MetricProbe struct {
	Path string `json:"path,omitempty"`
	Port string `json:"port,omitempty"` // a port's name
}
