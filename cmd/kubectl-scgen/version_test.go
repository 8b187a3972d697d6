package main_test

import (
	"testing"

	"github.com/sclc/sclc/internal/test/testcluster"
)

func TestAsksTheServerForItsVersion(t *testing.T) {
	const rule = "required: web ^ self same revision\n"
	u := userOf(t, testcluster.APIServer(t, testcluster.OldVersion), rule, web)
	u.run(1, "kubectl scgen deployment/web", "needs Kubernetes 1.31", "1.30 silently drops", "[needs-newer-kubernetes]")
	u.run(1, "kubectl scgen deployment/web --apply", "[needs-newer-kubernetes]")
	if u.newPod() != "" {
		t.Error("a file was written")
	}

	// A target that the user names wins, and only the server's answer to a patch then shows it to be wrong.
	u.run(0, "kubectl scgen deployment/web -o - --kube-version 1.31", "matchLabelKeys")
	u.save("SCFile", "target kubernetes 1.31\n"+rule)
	u.run(1, "kubectl scgen deployment/web --apply", "[not-stored]")

	u.save("shared.SCFile", "required: web max 1 same revision\nrequired: db ^ self same revision\n")
	u.save("SCFile", `include "shared.SCFile"`)
	u.run(2, "kubectl scgen deployment/web -o shared.SCFile", "would overwrite rules that SCFile includes")
	u.run(0, "kubectl scgen deployment/web --apply", "deployment/web patched") // the rule for db is not its concern
}
