package revision

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/kube"
)

// This file knows what others than the user write into templates and pods.

const lastApplied = corev1.LastAppliedConfigAnnotation

// Each holds the starts of names.
var (
	// restartAnnotations are set on a live template to restart its pods.
	restartAnnotations = []string{"kubectl.kubernetes.io/restartedAt", "reloader.stakater.com/last-reloaded-from", "cattle.io/timestamp", "keel.sh/update-time"}
	// An indexed Job and the clouds' workload identities add these to the user's own containers.
	injectedVariables = []string{"JOB_COMPLETION_INDEX", "AWS_", "AZURE_"}
	injectedMounts    = []string{"/var/run/secrets/"}
	// userDomains are the prefixes of labels that are written in manifests.
	userDomains = []string{"app.kubernetes.io/", "helm.sh/"}
)

// labelAuthor goes by the convention that a program puts its domain before each label that it adds.
func labelAuthor(key string) author {
	if slices.ContainsFunc(kube.Kinds, func(k *kube.Kind) bool { return k.Adds(key) }) {
		return controller
	}
	return admissionIf(strings.Contains(key, "/") && !hasPrefix(key, userDomains))
}

func (r *reader) annotationAuthor(key string) author {
	if r.fetched && hasPrefix(key, restartAnnotations) {
		return controller
	}
	return admission
}

func admissionIf(possible bool) author {
	if possible {
		return admission
	}
	return user
}

func hasPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
