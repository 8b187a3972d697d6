package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sclc": main, "build": build}) }

// build is "kustomize build", with nothing of sclc's in the way.
func build() {
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	text, err := objects.AsYaml()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
}

const web = `# the front end
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: nginx}
`

// TestScripts runs testdata/*.txtar, each in a folder that starts with web.yaml. Scripts have these commands too:
//
//	exits N ARG...       run sclc, which must exit with N
//	exec build FOLDER    print a kustomization's build
//	bytes FILE "TEXT"    write a file from a Go string
//	age FILE             date a file back
//	untouched FILE       it still has that date
func TestScripts(t *testing.T) {
	longAgo := time.Unix(1e9, 0)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			return os.WriteFile(filepath.Join(env.WorkDir, "web.yaml"), []byte(web), 0o644)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got, err := 0, ts.Exec("sclc", args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					got, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit %d, want %s", got, args[0])
				}
			},
			"bytes": func(ts *testscript.TestScript, _ bool, args []string) {
				text, err := strconv.Unquote(args[1])
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
			},
			"age": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.Chtimes(ts.MkAbs(args[0]), longAgo, longAgo))
			},
			"untouched": func(ts *testscript.TestScript, _ bool, args []string) {
				info, err := os.Stat(ts.MkAbs(args[0]))
				ts.Check(err)
				if !info.ModTime().Equal(longAgo) {
					ts.Fatalf("%s was written", args[0])
				}
			},
		},
	})
}
