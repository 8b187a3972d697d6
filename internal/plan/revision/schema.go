package revision

import (
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// schema is what the API server's types say of a field: which of its values are as good as none.
type schema struct {
	fields     map[string]*schema // of an object
	items      *schema            // of a list or a map
	isText     bool
	isQuantity bool
	keepsZero  bool   // 0 and false differ from nothing, as they do behind a pointer
	keepsEmpty bool   // so do "" and {}
	byDefault  string // what the API server fills in
}

// unknown is for a field that is newer than the types.
var unknown = &schema{}

var podSpec = sync.OnceValue(func() *schema { return schemaOf(reflect.TypeFor[corev1.PodSpec]()) })

// defaults are those that templates get as well as pods, by type and field.
var defaults = map[string]string{
	"PodSpec.dnsPolicy":                     "ClusterFirst",
	"PodSpec.restartPolicy":                 "Always",
	"PodSpec.schedulerName":                 corev1.DefaultSchedulerName,
	"PodSpec.terminationGracePeriodSeconds": "30",

	"PodSpec.securityContext":   "",
	"Volume.emptyDir":           "",
	"HostPathVolumeSource.type": "",
	"GRPCAction.service":        "",

	"Container.terminationMessagePath":   corev1.TerminationMessagePathDefault,
	"Container.terminationMessagePolicy": "File",
	"ContainerPort.protocol":             "TCP",
	"ObjectFieldSelector.apiVersion":     "v1",
	"FileKeySelector.optional":           "false",

	"Probe.timeoutSeconds":   "1",
	"Probe.periodSeconds":    "10",
	"Probe.successThreshold": "1",
	"Probe.failureThreshold": "3",
	"HTTPGetAction.path":     "/",
	"HTTPGetAction.scheme":   "HTTP",

	"ConfigMapVolumeSource.defaultMode":               "420",
	"DownwardAPIVolumeSource.defaultMode":             "420",
	"ProjectedVolumeSource.defaultMode":               "420",
	"SecretVolumeSource.defaultMode":                  "420",
	"ServiceAccountTokenProjection.expirationSeconds": "3600",
	"PersistentVolumeClaimSpec.volumeMode":            "Filesystem",
	"AzureDiskVolumeSource.cachingMode":               "ReadWrite",
	"AzureDiskVolumeSource.fsType":                    "ext4",
	"AzureDiskVolumeSource.kind":                      "Shared",
	"AzureDiskVolumeSource.readOnly":                  "false",
	"ISCSIVolumeSource.iscsiInterface":                "default",
	"RBDVolumeSource.keyring":                         "/etc/ceph/keyring",
	"RBDVolumeSource.pool":                            "rbd",
	"RBDVolumeSource.user":                            "admin",
	"ScaleIOVolumeSource.fsType":                      "xfs",
	"ScaleIOVolumeSource.storageMode":                 "ThinProvisioned",
}

func schemaOf(t reflect.Type) *schema {
	if t == reflect.TypeFor[resource.Quantity]() {
		return &schema{isQuantity: true}
	}
	switch t.Kind() {
	case reflect.Pointer:
		s := schemaOf(t.Elem())
		s.keepsZero, s.keepsEmpty = true, true
		return s
	case reflect.Slice, reflect.Map:
		return &schema{items: schemaOf(reflect.PointerTo(t.Elem()))} // an item is there even if it is 0
	case reflect.Struct:
		s := &schema{fields: map[string]*schema{}}
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
				field := schemaOf(f.Type)
				if value, has := defaults[t.Name()+"."+name]; has {
					field.byDefault, field.keepsEmpty = value, false
				}
				s.fields[name] = field
			}
		}
		return s
	default:
		return &schema{isText: t.Kind() == reflect.String}
	}
}

// child returns the schema of what stands under a key, or of a list's items.
func (s *schema) child(key string) *schema {
	if s.items != nil {
		return s.items
	}
	if field, known := s.fields[key]; known {
		return field
	}
	return unknown
}

// defaultPullPolicy is the one default that depends on another field.
func defaultPullPolicy(image string) string {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if image != "" && (tag == "latest" || !hasTag && !hasDigest) {
		return string(corev1.PullAlways)
	}
	return string(corev1.PullIfNotPresent)
}
