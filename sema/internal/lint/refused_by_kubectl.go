package lint

import (
	"strings"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
)

const refusedByKubectl code.Code = "refused-by-kubectl"

// A compile takes such a file, since Helm or kustomize may stand between it and kubectl.
var refusedByKubectlCheck = Check{Codes: []code.Code{refusedByKubectl}, Document: func(d *driver.Document) {
	refusals := d.Tree.KubectlRefusals()
	if len(refusals) == 0 || len(d.Objects) > 0 && d.Objects[0].IsEmbedded || !strings.Contains(d.File.Source.Text, "apiVersion") { // other YAML is not for kubectl
		return
	}
	for _, r := range refusals {
		d.Found.Add(refusedByKubectl.Error(r.At, "kubectl refuses a file with %s", r.What).WithHelp("%s", r.Fix))
	}
}}
