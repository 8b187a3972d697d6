// The words and the elements that the map, the controls and the details share.

const byId = (id) => document.getElementById(id);

// el makes an element from "tag.class.class". A string among the children becomes text, never markup.
function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = ["svg", "path"].includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "onclick") element.addEventListener("click", value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const number = (n) => numbers.format(n);
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const shareOf = (workload, some) => `${number(some.length)} of ${count(workload.pods.length, "pod")}`;
const stayDown = (n) => `${number(n)} ${n === 1 ? "stays" : "stay"} down`;
const resourceNames = { cpu: "CPU", memory: "Memory", pods: "Pods" };

function amount(resource, value) {
  if (resource === "pods" || value === 0) return number(value);
  if (resource === "cpu") return value < 1000 ? `${value}m` : number(value / 1000);
  const power = Math.min(Math.floor(Math.log2(value) / 10), 5);
  return number(Number((value / 1024 ** power).toFixed(1))) + ["", "Ki", "Mi", "Gi", "Ti", "Pi"][power];
}

// A workload's colour and initials. Neighbours in the list get hues that lie far apart.
const hues = [255, 155, 305, 65, 205, 345, 115, 280, 180, 45];
const hueOf = (workload) => ({ "--hue": hues[workload.id % hues.length] });

function initials({ name }) {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const [first, second = ""] = words[0];
  return first + (name.match(/\d$/) ?? (words.length > 1 ? [...words.at(-1)][0] : second));
}

// chooser is a button that makes a choice, or takes it back. Its key finds it again once the page is redrawn.
function chooser(name, kind, item, attributes, ...children) {
  const state = { type: "button", "data-key": `${kind}-${item.id}`, "aria-pressed": choice[kind] === item, onclick: () => toggle(kind, item) };
  return el(`button.${name}`, { ...state, ...attributes }, children);
}

const link = (kind, item) => chooser("link", kind, item, {}, item.label ?? item.name);

const loseButton = ({ loss }) => loss && chooser("lose", "loss", loss, { "aria-label": `Lose ${loss.label}` }, "Lose");

// heading wraps its parts, and keeps a button in the corner.
const heading = (button, ...parts) => el("div.heading", {}, el("div", {}, parts), button);

const tag = (tone, text) => el(`span.tag.${tone}`, {}, text);

// nodeTags may cut each taint down to its name and its value, as in "unreachable" or "dedicated=db".
function nodeTags(node, inFull = true) {
  const taintTag = (taint) => el("span.tag", { title: taint }, `taint ${inFull ? taint : taint.replace(/^[^=/]*\/|:\w+$/g, "")}`);
  return [
    node.cordoned && tag("warning", "cordoned"),
    node.nodePool && tag("note", `new from NodePool ${node.nodePool}`),
    !Object.keys(node.allocatable).length && tag("", "size unknown"),
    ...node.taints.map(taintTag),
  ].filter(Boolean);
}

// How many items each long list shows, once the reader has asked for more.
const lengths = new Map();

// paged draws the first few items, and a button for more.
function paged(key, items, first, draw, more = (left) => `${number(left)} more`) {
  const length = lengths.get(key) ?? (items.length === first + 1 ? items.length : first); // a last item takes no more room than the button
  const onclick = () => {
    lengths.set(key, length + Math.max(length, 10));
    redraw();
  };
  return [items.slice(0, length).map(draw), items.length > length && el("button.more", { type: "button", "data-key": key, onclick }, more(items.length - length))];
}

// meters shows requests against allocatable. With no size there is no bar and no share.
function meters(some, inFull = false) {
  return el(`div.meters.${inFull ? "in-full" : ""}`, {}, resources.map((resource) => {
    const { requested, arriving, allocatable, isPartial } = usageOf(some, resource);
    const total = requested + arriving;
    const label = (text) => [el("span", {}, resourceNames[resource]), " ", el("b", {}, text)];
    if (allocatable === null) return el("div.meter.unsized", { title: "requested; no size is known" }, label(amount(resource, total) + (inFull ? ", size unknown" : "")));
    const amounts = `${amount(resource, total)} of ${amount(resource, allocatable)}${isPartial ? " on nodes with a size" : ""}`;
    const share = allocatable ? `${Math.round((100 * total) / allocatable)}%` : "none";
    const width = (part) => `${(100 * part) / Math.max(allocatable, total, 1)}%`;
    return el(`div.meter.${total > 0.9 * allocatable ? "tight" : ""}`, { title: amounts }, label(inFull ? `${amounts} · ${share}` : share),
      el("div.bar", { "aria-hidden": true }, el("i", { "--width": width(requested) }), arriving > 0 && el("i.arriving", { "--width": width(arriving) })));
  }));
}
