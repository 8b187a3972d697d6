// Package testdump writes large clusters as kubectl prints them.
package testdump

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// Crowded is a cluster with 30 pods to a node.
type Crowded struct {
	Nodes     int
	Replicas  int  // of each Deployment; 30 if it is 0
	HasOwners bool // the Deployments and their ReplicaSets are listed too
	Pending   int  // so many Deployments have a further pod, for which no node has room
	IsFull    bool // a pod has all that kubectl prints, and not only what a plan reads
	IsJSON    bool
	Odd       string // an item to put among the pods, in YAML
}

// Write holds no more than one item in memory.
func (c Crowded) Write(to io.Writer) error {
	out := bufio.NewWriter(to) // Flush reports the first error
	head, comma, tail := "apiVersion: v1\nitems:\n", "", "kind: List\n"
	if c.IsJSON {
		head, tail = "{\n    \"apiVersion\": \"v1\",\n    \"items\": [", "\n    ],\n    \"kind\": \"List\"\n}\n"
	}
	_, _ = out.WriteString(head)
	c.items(func(item string) {
		if c.IsJSON {
			const margin = "\n        "
			list, _ := tree.ParseText("", item)
			item, comma = comma+margin+string(list.Index(0).Value().AppendJSON(nil, margin, "    ")), ","
		}
		_, _ = out.WriteString(item)
	})
	_, _ = out.WriteString(tail)
	return out.Flush()
}

func (c Crowded) items(write func(string)) {
	for i := range c.Nodes {
		taint := ""
		if i%10 == 0 {
			taint = fmt.Sprintf("{key: team, value: t%d, effect: NoSchedule}", i%200)
		}
		write(fmt.Sprintf(dumpedNode, i, i%3, taint, i%47 == 0, 6500+i%9*50))
	}
	replicas := cmp.Or(c.Replicas, podsPerNode)
	deployments := c.Nodes * podsPerNode / replicas
	for i := range deployments {
		app, rules := deployment(i)
		for n := range replicas {
			pod := i*replicas + n
			node := (pod/podsPerNode + pod%podsPerNode*(c.Nodes/podsPerNode+1)) % c.Nodes
			write(c.pod(app, n, 200, fmt.Sprintf("%s    nodeName: node-%d\n", rules, node)))
		}
		if i < c.Pending {
			write(c.pod(app, replicas, 1000+i, rules))
		}
		if i == deployments/2 && c.Odd != "" {
			write(c.Odd)
		}
	}
	for i := 0; c.HasOwners && i < deployments; i++ {
		app, rules := deployment(i)
		spec := strings.ReplaceAll(strings.TrimSuffix("\n"+rules+fmt.Sprintf(dumpedContainer, app, 200)+fullContainer+fullTemplate, "\n"), "\n", "\n    ")
		write(fmt.Sprintf(dumpedDeployment, app, fmt.Sprintf(fullMetadata, i), replicas, spec))
		write(fmt.Sprintf(dumpedReplicaSet, app, fmt.Sprintf(fullMetadata, i), replicas, spec))
	}
}

const podsPerNode = 30

// deployment returns the name and the constraints of one. A third keep their pods apart, and a third spread them.
func deployment(i int) (app, rules string) {
	app = fmt.Sprint("w", i)
	if i%3 < 2 {
		rules = fmt.Sprintf([]string{dumpedApart, dumpedSpread}[i%3], app)
	}
	return app, rules
}

func (c Crowded) pod(app string, serial, milliCPU int, spec string) string {
	spec += fmt.Sprintf(dumpedContainer, app, milliCPU)
	if !c.IsFull {
		return fmt.Sprintf(dumpedPod, app, serial, "", spec)
	}
	var text strings.Builder
	fmt.Fprintf(&text, dumpedPod, app, serial, fmt.Sprintf(fullMetadata, serial), spec+fullContainer)
	fmt.Fprintf(&text, fullSpec, serial)
	for _, condition := range []string{"PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"} {
		fmt.Fprintf(&text, fullCondition, condition)
	}
	fmt.Fprintf(&text, fullStatus, serial)
	return text.String()
}
