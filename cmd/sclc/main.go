// Sclc compiles one-line placement rules into Kubernetes manifests. Run "sclc --help" for its commands.
package main

import (
	"os"

	"github.com/sclc/sclc/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
