// Package warmup builds the parser's grammar on a spare core while the Kubernetes packages initialise, which takes
// a fifth off a run on one small file. A program imports it for that effect alone. It must import nothing that
// waits for those packages.
package warmup

import "github.com/sclc/sclc/parser"

func init() { go parser.Parse("", []byte("required: a ^ b")) }
