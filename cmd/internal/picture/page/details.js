// The panel that tells of what is chosen, or of the whole cluster.

function panel(kind, title, remark, ...children) {
  const close = kind && el("button.close", { type: "button", "aria-label": `Close ${title}`, onclick: () => toggle(kind, choice[kind]) }, "✕");
  return el("section.card", { id: `about-${kind ?? "cluster"}` }, heading(close, el("h2", {}, title)), remark && el("p.remark", {}, remark), children);
}

const list = (key, title, items, draw) => items.length > 0 && [el("h3", {}, title), el("div.list", {}, paged(key, items, 8, draw))];

const line = (left, right) => el("div.line", {}, el("span", {}, left), " ", el("span.remark", {}, right));

const byWorkload = (some) => [...groupBy(some, (pod) => pod.workload)];

function workloadDetails(workload) {
  const placed = workload.pods.filter((pod) => pod.node);
  const planned = placed.filter((pod) => pod.planned).length;
  const counts = [["Run already", placed.length - planned], ["Placed by the plan", planned], ["With no node", workload.pods.length - placed.length]];
  const requests = [...new Set(workload.pods.map((pod) => `${amount("cpu", pod.cpu)} CPU, ${amount("memory", pod.memory)} memory`))];
  return panel("workload", workload.name, `${workload.kind} in ${workload.namespace}, from the ${workload.applied ? "manifests" : "cluster"}`,
    el("div.list", {}, counts.map(([text, n]) => n > 0 && line(text, count(n, "pod"))), line("Each requests", requests.length > 2 ? "various amounts" : requests.join(" or "))),
    list("its-zones", "Zones", [...groupBy(placed, (pod) => pod.node.zone)].sort(([a], [b]) => a.id - b.id), ([zone, own]) => line(zone.name, count(own.length, "pod"))),
    list("its-nodes", "Nodes", [...groupBy(placed, (pod) => pod.node)].sort(([a], [b]) => a.id - b.id), ([node, own]) => line(link("node", node), count(own.length, "pod"))));
}

function nodeDetails(node) {
  return panel("node", node.name, [node.zone.name, node.role].filter(Boolean).join(" · "),
    (node.loss || isLost(node) || nodeTags(node).length > 0) && heading(loseButton(node), isLost(node) && tag("error", "lost"), nodeTags(node)),
    !isLost(node) && meters([node], true),
    list("its-workloads", "Workloads", byWorkload(podsAt(node)), ([workload, own]) => line(link("workload", workload), count(own.length, "pod"))),
    list("its-labels", "Labels", node.labels, (label) => el("code", {}, data.labels[label])));
}

function lossDetails(loss) {
  const all = loss.nodes.flatMap((node) => node.pods).filter((pod) => !choice.workload || isChosen(pod));
  const byFate = groupBy(all, (pod) => fateOf(pod, pod.node));
  const section = (fate, title, draw) => list(`loss-${fate}`, `${title}: ${number(byFate.get(fate)?.length ?? 0)}`, highestFirst(byWorkload(byFate.get(fate) ?? []), ([workload]) => -workload.id), ([workload, own]) =>
    el(`div.${fate}`, {}, draw(workload, own)));
  const share = (workload, own) => line(link("workload", workload), shareOf(workload, own));
  const destinations = (workload, own) => {
    const to = [...groupBy(own, (pod) => aftermath.moves.get(pod))];
    const names = to.slice(0, 2).map(([node, there]) => node.name + (there.length > 1 ? ` ×${there.length}` : ""));
    return line(link("workload", workload), `→ ${names.join(", ")}${to.length > 2 ? ` and ${number(to.length - 2)} more` : ""}`);
  };
  return panel("loss", `Loss of ${loss.label}`, `Takes ${count(loss.nodes.filter(exists).length, "node")} and ${count(all.length, "pod")}${choice.workload ? ` of ${choice.workload.label}` : ""}.`,
    section("down", "Do not come back", (workload, own) => [share(workload, own), el("p.why", {}, loss.why?.[workload.id])]),
    section("undecided", "Undecided when the time ran out", share),
    section("leaves", "Come back", destinations),
    section("ends", "Go with their nodes", share));
}

function clusterDetails() {
  return panel(null, "The cluster", `${count(standing.length, "node")} · ${count(workloads.length, "workload")}`,
    meters(standing, true), el("p.remark", {}, "Requests against allocatable. Choose a workload, a node or a loss to see more."));
}

// keyCard explains the marks that the map has at present.
function keyCard() {
  const chip = (classes, text, sign) => el("div", {}, el(`span.pod.${classes}`, { "--hue": hues[0], "aria-hidden": true }, sign && el("b", {}, sign), "ab"), text);
  const square = (shade, text) => el("div", {}, el("svg.square", { viewBox: "0 0 10 10", "aria-hidden": true, ...hueOf(choice.workload ?? { id: 0 }) },
    el(`path.${shade}`, { d: shapeOf(0, 0, shade) })), text);
  const drawn = (selector) => byId("map").querySelector(selector);
  const shades = [["full-3", "over 90% full"], ["full-2", "over 75% full"], ["full-1", "over half full"], ["full-0", "up to half full"],
    ["occupied", "has pods, and no known size"], ["holds", "has the workload"], ["holds-lost", "is lost, with the workload"], ["receives", "takes in pods"], ["gone", "is lost"]];
  const chips = [["planned.stays", "placed by the plan"], ["stays:not(.planned)", "runs already"], ["arrives", "comes back here", "+"], ["leaves", "comes back elsewhere"],
    ["ends", "goes with its node"], ["down", "does not come back", "✕"], ["undecided", "undecided", "?"], ["homeless", "has no node", "✕"]];
  const entries = [
    ...shades.filter(([shade]) => drawn(`path.${shade}`)).map(([shade, text]) => square(shade, `a node that ${shade.startsWith("full") ? "is " : ""}${text}`)),
    ...chips.filter(([selector]) => drawn(`.pod.${selector}`)).map(([selector, text, sign]) => chip(selector.split(":")[0], text, sign)),
  ];
  return entries.length > 0 && el("section.card", { id: "key", "aria-label": "Key" }, entries);
}

function drawDetails() {
  const chosen = [choice.node && nodeDetails(choice.node), choice.loss && lossDetails(choice.loss), choice.workload && workloadDetails(choice.workload)].filter(Boolean);
  byId("details").classList.toggle("has-choice", chosen.length > 0);
  fill(byId("details"), chosen.length ? chosen : clusterDetails(), keyCard());
}
