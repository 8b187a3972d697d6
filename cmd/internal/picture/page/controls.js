// The search, and the lists of workloads and losses to choose from.

function workloadButton(workload) {
  return chooser("choice", "workload", workload, { title: workload.fullName },
    el(`span.pod.${workload.pods.some((pod) => pod.planned) ? "planned" : ""}`, { ...hueOf(workload), "aria-hidden": true }, initials(workload)),
    el("span.name", {}, workload.label), " ", el("span.remark", {}, number(workload.pods.length)));
}

function lossTag({ down, decided }) {
  if (!decided) return tag("warning", "undecided");
  return down ? tag("error", stayDown(down)) : tag("fine", "all come back");
}

const lossButton = (loss) => chooser("choice", "loss", loss, {}, el("span.name", {}, loss.label), " ", lossTag(loss));

// matching puts a whole name before the longer ones that contain it.
function matching(items, query, textOf) {
  return highestFirst(items.filter((item) => textOf(item).toLowerCase().includes(query)), (item) => item.name.toLowerCase() === query);
}

function drawControls() {
  const query = byId("find").value.trim().toLowerCase();
  const foundWorkloads = query ? matching(workloads, query, (workload) => workload.fullName) : workloads;
  const foundNodes = query ? matching(nodes.filter(exists), query, (node) => node.name) : [];
  fill(byId("matches"), query && `${count(foundWorkloads.length, "workload")} and ${count(foundNodes.length, "node")}`);
  fill(byId("found-nodes"), paged("found-nodes", foundNodes, 6, (node) => chooser("choice", "node", node, {}, el("span.name", {}, node.name))));
  fill(byId("workloads"), foundWorkloads.length ? paged("workloads", foundWorkloads, 12, workloadButton) : el("span.remark", {}, "none"));

  const ofZones = losses.filter((loss) => loss.noun === "zone");
  const ofNodes = highestFirst(losses.filter((loss) => loss.noun === "node"), (loss) => loss.down + !loss.decided);
  const harmful = ofNodes.filter((loss) => loss.down || !loss.decided).length;
  const moreNodes = (left) => {
    const unseen = harmful - (ofNodes.length - left);
    return `${count(left, left < ofNodes.length ? "more node" : "node")}: ${unseen > 0 ? `${number(unseen)} with pods at risk` : "all come back"}`;
  };
  fill(byId("losses"), paged("zone-losses", ofZones, 6, lossButton, (left) => count(left, "more zone")), paged("node-losses", ofNodes, Math.min(harmful, 2), lossButton, moreNodes));
}
