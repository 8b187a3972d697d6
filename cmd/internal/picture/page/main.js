// Choices, and the redrawing that follows each.

function toggle(kind, item) {
  choose({ [kind]: choice[kind] === item ? null : item });
}

function choose(change) {
  Object.assign(choice, change);
  if ("loss" in change) aftermath = aftermathOf(choice.loss);
  if (choice.node && !exists(choice.node)) choice.node = null;
  redraw();
  byId("details").scrollTop = 0;
  if (change.node) byId("map").querySelector(`[data-key="node-${change.node.id}"]`).focus(); // which brings its card into view
  const { workload, loss, node } = choice;
  const chosen = [node && `node ${node.name}`, loss && `the loss of ${loss.label}: ${lossTag(loss).textContent}`, workload && `${count(workload.pods.length, "pod")} of ${workload.label}`];
  byId("status").textContent = `Showing ${chosen.filter(Boolean).join("; ") || "the whole cluster"}.`;
}

// redraw keeps the focus on the same button, or if that has gone in the same part of the page.
function redraw() {
  const focused = document.activeElement;
  const part = focused.closest("#found-nodes, #workloads, #losses, #details, #map");
  const buttons = () => [...part.querySelectorAll("button")];
  const place = part && buttons().indexOf(focused);
  drawControls();
  drawMap();
  drawDetails();
  if (!part || focused.isConnected) return;
  const same = buttons().find((button) => button.dataset.key && button.dataset.key === focused.dataset.key);
  // What a "more" button has added starts where the button was.
  const next = focused.matches(".more") ? buttons()[place] : same;
  (next ?? same ?? byId("details")).focus({ preventScroll: true });
}

byId("find").addEventListener("input", drawControls);
byId("find").form.addEventListener("submit", (event) => {
  event.preventDefault();
  const first = document.querySelector("#found-nodes button, #workloads button");
  if (byId("find").value.trim() && first?.getAttribute("aria-pressed") === "false") first.click();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose({ workload: null, loss: null, node: null });
});
byId("picture").hidden = false;
document.querySelector("main").classList.add("drawn");
redraw();
