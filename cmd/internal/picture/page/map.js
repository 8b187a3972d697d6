// The zones, with a card for each node or, in a large cluster, for each group of like nodes.

const standing = nodes.filter((node) => !node.spare);
const isGrouped = standing.length > 100;
const spellsNames = standing.length <= 24 && pods.length <= 250;

// The squares keep this order whatever is chosen.
for (const node of nodes) node.fullness = fullnessOf(node);

const fates = {
  stays: { text: (pod) => (pod.planned ? "placed by the plan" : "runs already") },
  homeless: { sign: "✕", text: () => "has no node" },
  arrives: { sign: "+", text: (pod) => `comes back here from ${pod.node.name}` },
  leaves: { text: (pod) => `comes back on ${aftermath.moves.get(pod).name}` },
  ends: { text: () => "goes with its node" },
  down: { sign: "✕", text: () => "does not come back" },
  undecided: { sign: "?", text: () => "may or may not come back" },
};

// A pod is no tab stop: the list of workloads and a node's details make the same choice by keyboard.
function podChip(pod, node) {
  const fate = fateOf(pod, node);
  const isDimmed = choice.workload ? !isChosen(pod) : choice.loss && fate === "stays";
  const title = `${pod.name || "A pod"} of ${pod.workload.fullName}: ${fates[fate].text(pod)}`;
  const classes = [fate, pod.planned && "planned", isChosen(pod) && "lit", isDimmed && "dimmed"].filter(Boolean).join(".");
  return el(`span.pod.${classes}`, { ...hueOf(pod.workload), role: "img", title, onclick: () => toggle("workload", pod.workload) },
    fates[fate].sign && el("b", {}, fates[fate].sign), spellsNames ? pod.workload.name : initials(pod.workload));
}

// podChips puts the pods that matter to the choice first, if they cannot all be shown.
function podChips(key, some, node) {
  const most = 48;
  const ordered = some.length > most ? highestFirst(some, (pod) => 2 * isChosen(pod) + (fateOf(pod, node) === "down")) : some;
  return el(`div.pods.${spellsNames ? "" : "short"}`, {}, paged(key, ordered, most, (pod) => podChip(pod, node)));
}

function nodeCard(node) {
  const here = podsAt(node);
  const classes = [isLost(node) && "lost", node.nodePool && "launched", node === choice.node && "chosen"].filter(Boolean).join(".");
  return el(`div.card.node.${classes}`, { role: "group", "aria-label": `Node ${node.name}` },
    heading(loseButton(node), link("node", node), isLost(node) && tag("error", "lost"), nodeTags(node, false)),
    !isLost(node) && meters([node]),
    here.length ? podChips(`pods-${node.id}`, here, node) : el("p.remark", {}, "no pods"));
}

// shadeOf is how a node's square is painted: by what the choice does there, or else by how full it is.
function shadeOf(node) {
  if (choice.workload && podsAt(node).some(isChosen)) return isLost(node) ? "holds-lost" : "holds";
  if (isLost(node)) return "gone";
  if (choice.workload || choice.loss) return !choice.workload && aftermath.arrivals.has(node) ? "receives" : "idle";
  if (node.fullness === null) return node.pods.length ? "occupied" : "idle";
  return `full-${[0.5, 0.75, 0.9].filter((step) => node.fullness > step).length}`;
}

// A lost node is a cross.
const shapeOf = (column, row, shade) => `M${column * 10 + 1} ${row * 10 + 1}` + (["gone", "holds-lost"].includes(shade) ? "m1 1l6 6m0-6l-6 6" : "h8v8h-8z");

// squares draws a square for each node, as one path for each shade, so that thousands of nodes are a few elements.
function squares(some) {
  const columns = Math.max(40, Math.ceil(Math.sqrt(1.6 * some.length)));
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const [column, row] = [event.clientX - box.left, event.clientY - box.top].map((offset) => Math.floor((offset * columns) / box.width));
    const node = some[row * columns + column];
    if (node) toggle("node", node);
  };
  return el("svg.squares", { viewBox: `0 0 ${columns * 10} ${Math.ceil(some.length / columns) * 10}`, "--columns": columns, "aria-hidden": true, onclick },
    [...groupBy(some.keys(), (i) => shadeOf(some[i]))].map(([shade, places]) => el(`path.${shade}`, { d: places.map((i) => shapeOf(i % columns, Math.floor(i / columns), shade)).join("") })));
}

function groupTitle({ mixed }, [node]) {
  if (mixed) return "of other kinds";
  const size = ["cpu", "memory"].filter((resource) => resource in node.allocatable).map((resource) => `${amount(resource, node.allocatable[resource])} ${resource === "cpu" ? "CPU" : resource}`);
  return [node.role, ...size].filter(Boolean).join(" · ");
}

// groupRemark says in words what the squares show.
function groupRemark(members) {
  const total = (podsOf) => members.reduce((sum, node) => sum + podsOf(node).length, 0);
  const holders = (podsOf) => count(members.filter((node) => podsOf(node).length).length, "node");
  if (choice.workload) {
    const own = (node) => podsAt(node).filter(isChosen);
    return `${count(total(own), "pod")} of ${choice.workload.label}, on ${holders(own)}`;
  }
  if (members.every(isLost)) {
    const down = total((node) => node.pods.filter((pod) => fateOf(pod, node) === "down"));
    return `loses ${count(total(podsAt), "pod")}${down ? `, and ${stayDown(down)}` : ""}`;
  }
  if (total(arrivalsAt)) return `takes in ${count(total(arrivalsAt), "pod")}, on ${holders(arrivalsAt)}`;
  const planned = total((node) => node.pods.filter((pod) => pod.planned));
  const tight = members.filter((node) => !isLost(node) && node.fullness > 0.9).length;
  return [count(total(podsAt), "pod"), planned && `${number(planned)} placed by the plan`, tight && `${count(tight, "node")} over 90% full`].filter(Boolean).join(" · ");
}

function groupCard(group) {
  const members = highestFirst(group.nodes.filter(exists), (node) => node.fullness ?? node.pods.length);
  if (!members.length) return null;
  const left = members.filter((node) => !isLost(node));
  const byChoice = highestFirst(members, (node) => (choice.workload ? podsAt(node).filter(isChosen) : arrivalsAt(node)).length);
  const listed = highestFirst(byChoice, isLost).filter((node) => node !== choice.node);
  const title = `${count(members.length, "node")} ${groupTitle(group, members)}`.trim();
  return el(`div.card.group.${left.length ? "" : "lost"}`, { role: "group", "aria-label": title, ...(choice.workload && hueOf(choice.workload)) },
    heading(null, el("b", {}, count(members.length, "node")), el("span", {}, groupTitle(group, members)), !left.length && tag("error", "lost"), !group.mixed && nodeTags(members[0])),
    left.length > 0 && meters(left),
    squares(members),
    el("p.remark", {}, groupRemark(members)),
    members.includes(choice.node) && nodeCard(choice.node),
    paged(`group-${group.id}`, listed, 0, nodeCard, (rest) => (rest < listed.length ? `${number(rest)} more` : "Show nodes")));
}

function zoneColumn(zone) {
  const members = zone.nodes.filter(exists);
  const running = members.reduce((sum, node) => sum + (isLost(node) ? 0 : podsAt(node).length), 0);
  return el("section.zone", {},
    heading(loseButton(zone), el("h2", {}, zone.name), el("span.remark", {}, `${count(members.length, "node")} · ${count(running, "pod")}`)),
    el(`div.cards.${isGrouped ? "groups" : ""}`, {}, isGrouped ? zone.groups.map(groupCard) : members.map(nodeCard)));
}

function homelessCard() {
  const homeless = pods.filter((pod) => !pod.node);
  const row = ([workload, own]) => el("div.row", {},
    el("span", {}, link("workload", workload), ` ${shareOf(workload, own)}`), podChips(`homeless-${workload.id}`, own));
  return homeless.length > 0 && el("section.card", { id: "homeless" },
    el("h2", {}, `${count(homeless.length, "pod")} ${data.fits ? "evicted, and left " : ""}with no node`),
    paged("homeless", [...groupBy(homeless, (pod) => pod.workload)], 5, row));
}

function drawMap() {
  const shown = zones.filter((zone) => zone.nodes.some(exists));
  // With more zones than are drawn at first, those of the choice come to the front.
  const most = 12;
  const interestOf = (zone) => 4 * (zone === choice.node?.zone) + 2 * zone.nodes.some(isLost) + zone.nodes.some((node) => node.pods.some(isChosen));
  const ordered = shown.length > most ? highestFirst(shown, interestOf) : shown;
  fill(byId("map"), homelessCard(), el("div.zones", {}, paged("zones", ordered, most, zoneColumn, (left) => count(left, "more zone"))));
}
