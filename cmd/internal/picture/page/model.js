// The cluster as objects that point to each other, and what the reader has chosen.

const data = JSON.parse(document.getElementById("cluster").textContent);
const resources = ["cpu", "memory", "pods"];

const nodes = data.nodes.map((node, id) => ({ labels: [], taints: [], ...node, id, pods: [] }));

const zones = data.zones.map(({ name, groups }, id) => {
  const zone = { id, name: name || "No zone" };
  zone.groups = groups.map((group, i) => ({ ...group, id: `${id}-${i}`, nodes: group.nodes.map((n) => nodes[n]) }));
  zone.nodes = zone.groups.flatMap((group) => group.nodes).sort((a, b) => a.id - b.id);
  for (const node of zone.nodes) node.zone = zone;
  return zone;
});

const pods = [];
const nameUses = new Map();
const workloads = data.workloads.map(({ batches, ...rest }, id) => {
  const workload = { ...rest, id, pods: [] };
  for (const { nodes: places, names, planned, cpu, memory } of batches) {
    places.forEach((place, i) => {
      const pod = { workload, node: nodes[place], name: names?.[i], planned, cpu, memory, pods: 1 };
      pods.push(pod);
      workload.pods.push(pod);
      pod.node?.pods.push(pod);
    });
  }
  nameUses.set(workload.name, (nameUses.get(workload.name) ?? 0) + 1);
  return workload;
});
for (const workload of workloads) {
  workload.fullName = `${workload.namespace}/${workload.kind}/${workload.name}`;
  workload.label = nameUses.get(workload.name) > 1 ? workload.fullName : workload.name;
}

const losses = data.losses.map((raw, id) => {
  const loss = { ...raw, id, nodes: raw.nodes.map((n) => nodes[n]), down: raw.to.filter((to) => to < 0).length };
  loss.label = loss.domain.includes(loss.noun) ? loss.domain : `${loss.noun} ${loss.domain}`;
  (loss.noun === "zone" ? loss.nodes[0].zone : loss.nodes[0]).loss = loss;
  return loss;
});

const choice = { workload: null, loss: null, node: null };

// What the chosen loss does: the nodes that go, each pod's new node or undefined, and the pods that come to each node.
let aftermath = aftermathOf(null);

function aftermathOf(loss) {
  const moves = new Map(loss?.pods.map((pod, i) => [pods[pod], nodes[loss.to[i]]]));
  return { lost: new Set(loss?.nodes), moves, arrivals: groupBy(moves.keys(), (pod) => moves.get(pod)) };
}

const isLost = (node) => aftermath.lost.has(node);
const arrivalsAt = (node) => aftermath.arrivals.get(node) ?? [];
const exists = (node) => !node.spare || aftermath.arrivals.has(node);
const podsAt = (node) => [...arrivalsAt(node), ...node.pods];
const isChosen = (pod) => pod.workload === choice.workload;

// fateOf says what becomes of a pod, as it is drawn on a node or on none.
function fateOf(pod, node) {
  if (!node) return "homeless";
  if (node !== pod.node) return "arrives";
  if (!isLost(node)) return "stays";
  if (!aftermath.moves.has(pod)) return "ends";
  if (aftermath.moves.get(pod)) return "leaves";
  return choice.loss.decided || choice.loss.why?.[pod.workload.id] ? "down" : "undecided";
}

// usageOf adds up one resource. If only some of the nodes have a size, it goes by those.
function usageOf(some, resource) {
  const sized = some.filter((node) => resource in node.allocatable);
  const usage = { requested: 0, arriving: 0, allocatable: sized.length ? 0 : null, isPartial: sized.length > 0 && sized.length < some.length };
  for (const node of sized.length ? sized : some) {
    for (const pod of node.pods) usage.requested += pod[resource];
    for (const pod of arrivalsAt(node)) usage.arriving += pod[resource];
    if (sized.length) usage.allocatable += node.allocatable[resource];
  }
  return usage;
}

// fullnessOf is the share of a node's scarcest resource that is requested, or null if it has no size.
function fullnessOf(node) {
  const known = resources.map((resource) => usageOf([node], resource)).filter((usage) => usage.allocatable);
  return known.length ? Math.max(...known.map((usage) => (usage.requested + usage.arriving) / usage.allocatable)) : null;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// highestFirst is a stable sort that scores each item once.
function highestFirst(items, scoreOf) {
  return items.map((item) => [scoreOf(item), item]).sort((a, b) => b[0] - a[0]).map(([, item]) => item);
}
