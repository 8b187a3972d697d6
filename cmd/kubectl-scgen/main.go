// Kubectl-scgen is the kubectl plugin that writes placement rules into a workload from a cluster.
// Run "kubectl scgen --help" for its flags.
package main

import (
	"os"

	"github.com/sclc/sclc/cmd/internal/cli"
)

func main() { os.Exit(cli.Scgen(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
