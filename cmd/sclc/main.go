// Sclc compiles one-line placement rules into Kubernetes manifests. Run "sclc --help" for its commands.
package main

import (
	"io"
	"log"
	"os"

	"github.com/sclc/sclc/cmd/internal/cli"
)

func main() {
	stderr := os.Stderr
	// kustomize's library prints advice on deprecated fields there, once to a build and into the midst of any JSON.
	os.Stderr = nil
	log.SetOutput(io.Discard)
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, stderr))
}
