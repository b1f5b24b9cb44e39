/* global byId, drawPlot, element, KernelGrid, shown */

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");
const texts = report.texts;

/** @type {Kernel[]} */
const kernels = report.kernels.map(([name, symbol, target, file, profile]) => ({
  name: texts[name], symbol: texts[symbol], target: texts[target], file: texts[file], profile: report.profiles[profile],
}));

/** @type {Column[]} */
const columns = [
  { title: "Kernel", value: (k) => k.name, className: "code" },
  { title: "Target", value: (k) => k.target, className: "" },
  { title: "VGPRs", value: (k) => k.profile.regs, className: "number" },
  { title: "SGPRs", value: (k) => k.profile.sgprs, className: "number" },
  { title: "LDS", value: (k) => k.profile.shared, className: "number" },
  { title: "Scratch", value: (k) => k.profile.scratch, className: "number" },
  { title: "V spills", value: (k) => k.profile.vgprSpills, className: "number cost" },
  { title: "S spills", value: (k) => k.profile.sgprSpills, className: "number cost" },
  { title: "Block", value: (k) => k.profile.block, className: "number" },
  { title: "Waves/SIMD", value: (k) => k.profile.wavesPerSimd, className: "number" },
  { title: "Occupancy", value: (k) => k.profile.percent, className: "number bar" },
  { title: "Limited by", value: (k) => texts[k.profile.limiters], className: "" },
];

const search = /** @type {HTMLInputElement} */ (byId("search"));
const targetChoice = /** @type {HTMLSelectElement} */ (byId("target"));
const grid = new KernelGrid(columns, showDetail);
let ordered = kernels;

/** @param {Kernel | undefined} kernel */
function showDetail(kernel) {
  byId("detail").hidden = !kernel;
  byId("empty").hidden = Boolean(kernel);
  if (!kernel) return;
  byId("name").textContent = kernel.name;
  byId("origin").textContent = [kernel.target, kernel.file, ...(kernel.symbol === kernel.name ? [] : [kernel.symbol])].join(" · ");
  byId("notes").replaceChildren(...kernel.profile.notes.map((note) => element("li", {}, texts[note])));
  byId("charts").replaceChildren(...kernel.profile.plots.map((plot) => drawPlot(plot, report.curves[plot.curve], texts[plot.title])));
}

function applyFilters() {
  const words = search.value.split(/\s+/).filter(Boolean).map((word) => new RegExp(word.replace(/\W/g, "\\$&"), "i"));
  // A name recurs for every target, so each is searched once.
  /** @type {Map<string, boolean>} */
  const matches = new Map();
  const wantedTarget = targetChoice.value;
  const visible = ordered.filter(({ name, symbol, target }) => {
    if (wantedTarget && target !== wantedTarget) return false;
    if (!matches.has(symbol)) matches.set(symbol, words.every((word) => word.test(name) || word.test(symbol)));
    return matches.get(symbol);
  });
  byId("count").textContent = `${shown(visible.length)} of ${shown(kernels.length)}`;
  grid.show(visible);
}

/**
 * Unknown figures go last in either direction.
 * @param {Column} column
 * @param {number} direction
 */
function sortedBy(column, direction) {
  const known = [...new Set(kernels.map(column.value))].filter((value) => value !== null);
  known.sort((a, b) => (a < b ? -direction : direction));
  /** @type {Map<string | number | null, Kernel[]>} */
  const groups = new Map([...known, null].map((value) => [value, []]));
  for (const kernel of kernels) groups.get(column.value(kernel))?.push(kernel);
  return [...groups.values()].flat();
}

/**
 * Each press goes on to the other direction, and the third returns to the report's own order.
 * @param {Column} column
 * @param {HTMLElement} header
 */
function cycleSort(column, header) {
  const cycle = column.className.includes("number") ? ["descending", "ascending"] : ["ascending", "descending"];
  const order = cycle[cycle.indexOf(header.getAttribute("aria-sort") ?? "") + 1];
  for (const other of byId("head").children) other.removeAttribute("aria-sort");
  if (order) header.setAttribute("aria-sort", order);
  ordered = order ? sortedBy(column, order === "ascending" ? 1 : -1) : kernels;
  applyFilters();
}

for (const column of columns) {
  const header = element("div", { role: "columnheader", class: column.className.includes("number") ? "number" : "" });
  const button = element("button", { type: "button" }, column.title);
  button.addEventListener("click", () => cycleSort(column, header));
  header.append(button);
  byId("head").append(header);
}
for (const target of [...new Set(kernels.map((kernel) => kernel.target))].sort()) {
  targetChoice.append(element("option", { value: target }, target));
}
byId("summary").textContent = report.summary;
byId("problems").append(...report.problems.map((problem) => element("li", {}, problem)));
byId("problems").hidden = report.problems.length === 0;

search.addEventListener("input", applyFilters);
targetChoice.addEventListener("change", applyFilters);
search.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  byId("grid").focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
applyFilters();
