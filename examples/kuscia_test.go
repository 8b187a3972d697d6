package examples_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testcluster"
	"github.com/sclc/sclc/internal/test/testenv"
)

func TestKusciaPartiesAgreeOnTheService(t *testing.T) {
	for self, want := range map[string]string{"alice": `server = "lookup-server-query.bob.svc"`, "bob": "listen = 20000"} {
		got := run(t, "kuscia", testenv.Command(t, "sclc"), "kuscia", "render", "appimage.yaml", "--deployment", "--task-id", "lookup",
			"--party", "alice:client", "--party", "bob:server", "--self", self)
		if !strings.Contains(got, want) || strings.Contains(got, "warning") {
			t.Errorf("%s should get %s, and no warning:\n%s", self, want, got)
		}
	}
}

func TestKusciaCRDsAcceptTheExample(t *testing.T) {
	crds := filepath.Join(testenv.Data(t), "kuscia", "crd")
	c := testcluster.Get(t)
	c.AddNamespace("cross-domain", nil)
	for file, crd := range map[string]string{"appimage.yaml": "appimages", "deployment.yaml": "kusciadeployments"} {
		compiled, err := exec.Command(testenv.Command(t, "sclc"), "compile", "kuscia/SCFile", filepath.Join("kuscia", file)).Output()
		if err != nil || !strings.Contains(string(compiled), "podAntiAffinity") {
			t.Fatalf("%s: %v\n%s", file, err, compiled)
		}
		if err := c.Create(read(t, filepath.Join(crds, crd+".crd.yaml"))); err != nil {
			t.Fatal(err)
		}
		c.Await("the CRD to accept "+file, func() bool {
			if err = c.Create(compiled, testcluster.DryRun, testcluster.Strict); err != nil {
				t.Log(err)
			}
			return err == nil
		})
	}
}
