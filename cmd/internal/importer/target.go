package importer

import (
	"fmt"

	"github.com/sclc/sclc/internal/kube"
)

// withTarget puts the options' target ahead of the rules, since they were proved under it.
func (im *importer) withTarget(rules []byte) (text []byte) {
	t, _ := kube.Target{}.With(im.opts.KubeVersion, im.opts.Admission) // reading the manifests has reported a bad option
	if t.Version != 0 {
		text = fmt.Appendln(text, "target kubernetes", t.Version)
	}
	if t.LimitsAntiAffinity {
		text = fmt.Appendln(text, "target admission", kube.LimitAntiAffinity)
	}
	if text != nil {
		text = append(text, '\n')
	}
	return append(text, rules...)
}
