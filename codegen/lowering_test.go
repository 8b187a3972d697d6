package codegen_test

import (
	"strings"
	"testing"
)

func TestWhatRulesBecome(t *testing.T) {
	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  selector: {matchLabels: {app: web}}\n" +
		"  template:\n    metadata: {labels: {app: web, tier: front}}\n    spec: "
	long := strings.NewReplacer(
		"HARD", "requiredDuringSchedulingIgnoredDuringExecution", "NODE", "topologyKey: kubernetes.io/hostname", "ZONE", "topologyKey: topology.kubernetes.io/zone",
		"APP(", "labelSelector: {matchExpressions: [{key: app, operator: In, values: [", ")", "]}]}")
	apart := func(terms string) string { return "affinity: {podAntiAffinity: {HARD: [" + terms + "]}}" }
	for rules, want := range map[string]string{
		"web ^ c; web ^ b":                             apart("{APP(b, c), NODE}"),
		"web ^ b; web ^ b per zone":                    apart("{APP(b), NODE}, {APP(b), ZONE}"),
		"web ^ b; web ^ b, c in *":                     apart("{APP(b, c), NODE, namespaceSelector: {}}"),
		"web ^ b in x, w":                              apart("{APP(b), NODE, namespaces: [w, x]}"),
		"web ^ b in team:x":                            apart("{APP(b), NODE, namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [x]}]}}"),
		"web ^ self same revision":                     apart("{APP(web), NODE, matchLabelKeys: [pod-template-hash]}"),
		"web ^ self same app":                          apart("{APP(web), NODE}"),
		"web ^ b other tier":                           apart("{APP(b), NODE, mismatchLabelKeys: [tier]}"),
		"web ^ (b, web) and not self":                  apart("{APP(b), NODE}"),
		"web ^ *":                                      apart("{labelSelector: {}, NODE}"),
		"kind(deployment) and name(web) ^ b":           apart("{APP(b), NODE}"),
		"web & b, c; web & b, d":                       "affinity: {podAffinity: {HARD: [{APP(b), NODE}]}}",
		"web @ *; not tier:front ^ b":                  "",
		"web spread 3 per zone; web spread 2 per zone": "topologySpreadConstraints: [{APP(web), ZONE, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor}]",
		"web spread of b with tainted":                 "topologySpreadConstraints: [{APP(b), NODE, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]",
		"web max 2":                                    "topologySpreadConstraints: [{APP(web), NODE, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, minDomains: 2147483647, nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Ignore}]",
		"web tolerates k=v:NoExecute for 0":            "tolerations: [{key: k, operator: Equal, value: v, effect: NoExecute, tolerationSeconds: 0}]",
		"web tolerates *":                              "tolerations: [{operator: Exists}]",
	} {
		t.Run(rules, func(t *testing.T) {
			got := compiled(t, "required: "+strings.ReplaceAll(rules, ";", "\nrequired:"), deployment+"{}\n")
			sameData(t, "wrong fields", object(t, got), object(t, deployment+"{"+long.Replace(want)+"}\n"))
		})
	}
}
