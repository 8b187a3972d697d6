package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
)

// builtins returns what Kuscia tells every container of the pod. What only a real agent knows has a stand-in.
func (r *renderer) builtins(cluster kuscia.ClusterDefine, ports kuscia.AllocatedPorts, input string) map[string]string {
	id, prefix := "TASK_ID", "TASK_"
	if r.Deployment {
		id, prefix = "SERVING_ID", ""
	}
	set := map[string]string{
		id: r.ID, prefix + "INPUT_CONFIG": input, prefix + "CLUSTER_DEFINE": cluster.JSON(r.Spelling),
		"KUSCIA_DOMAIN_ID": r.Parties[r.Self].Domain, "ALLOCATED_PORTS": ports.JSON(),
		"SERVER_CERT_FILE": "kuscia/certs/server.crt", "SERVER_PRIVATE_KEY_FILE": "kuscia/certs/server.key",
		"CLIENT_CERT_FILE": "kuscia/certs/client.crt", "CLIENT_PRIVATE_KEY_FILE": "kuscia/certs/client.key",
		"TRUSTED_CA_FILE":     "kuscia/certs/ca.crt",
		"KUSCIA_API_PROTOCOL": "MTLS", "KUSCIA_API_TOKEN": "example-token", "KUSCIA_DOMAIN_KEY_DATA": "example-key-data",
	}
	for _, p := range ports.Ports {
		set[config.PortVariable(p.Name)] = strconv.Itoa(int(p.Port))
	}
	return set
}

func (r *renderer) variables(c kuscia.Container) config.Variables {
	vars := config.Variables{Set: map[string]string{}, Store: map[string]string{}}
	for _, env := range c.Env {
		vars.Set[strings.ToUpper(env.Name)] = env.Value
	}
	vars.Set["CONTAINER_CPU_LIMIT"], vars.Set["CONTAINER_MEM_LIMIT"] = limits(c.Resources)
	maps.Copy(vars.Set, r.common)
	for name, value := range r.Vars {
		if _, ok := vars.Set[name]; ok || slices.Contains(config.Builtins(), name) {
			vars.Set[name] = value
		} else {
			vars.Store[name] = value
		}
	}
	return vars
}

func limits(resources *corev1.ResourceRequirements) (cpu, memory string) {
	cpu, memory = "3.20", "6553Mi" // 80% of an agent with 4 cores and 8 GiB
	if resources == nil {
		return cpu, memory
	}
	if q := resources.Limits.Cpu(); !q.IsZero() {
		cpu = strconv.FormatInt(q.Value(), 10) // which rounds up
	}
	if q := resources.Limits.Memory(); !q.IsZero() {
		memory = strconv.FormatInt(q.Value()>>20, 10) + "Mi"
	}
	return cpu, memory
}
