/* global byId, shown, shownPercent, textWidth */
/* exported columnsFor, sizeColumns */

/**
 * @param {string} title
 * @param {(kernel: Kernel) => number | null} value
 * @param {{className?: string, rough?: boolean, more?: (kernel: Kernel) => boolean | undefined}} [marks]
 * @returns {Column}
 */
function figureColumn(title, value, { className = "", rough = false, more = () => false } = {}) {
  const text = (/** @type {Kernel} */ kernel) => {
    const figure = value(kernel);
    if (figure === null) return shown(figure);
    return (rough && kernel.profile.inexact ? "~" : "") + (className === "bar" ? shownPercent(figure) : shown(figure)) + (more(kernel) ? "+" : "");
  };
  return { title, value, text, className: `number ${className}` };
}

/**
 * Each file without the folders that all of them are in.
 * @param {string[]} files
 */
function shortFiles(files) {
  const named = files.filter(Boolean);
  let folder = (named[0] ?? "").replace(/[^/]*$/, "");
  while (!named.every((file) => file.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return new Map(files.map((file) => [file, file.slice(folder.length)]));
}

/**
 * A long path keeps its start, where folders differ, and its end.
 * @param {string} path
 */
function shortPath(path) {
  return path.length > 34 ? `${path.slice(0, 10)}…${path.slice(-22)}` : path;
}

/**
 * The columns that these kernels have something to show in, after the name.
 * @param {Kernel[]} kernels
 * @param {string[]} texts
 * @returns {Column[]}
 */
function columnsFor(kernels, texts) {
  const traced = kernels.some((k) => k.launch);
  const nvidia = kernels.every((k) => k.target.startsWith("sm_"));
  const files = shortFiles([...new Set(kernels.map((k) => k.file))]);
  const ifKnown = (/** @type {Column} */ column) => kernels.some((k) => column.value(k) !== null) && column;
  const spills = { className: "cost", more: (/** @type {Kernel} */ k) => k.profile.moreSpills };
  /** @type {(Column | false)[]} */
  const columns = [
    (!traced || kernels.some((k) => k.target !== kernels[0].target)) && { title: "Target", value: (k) => k.target, className: "words" },
    files.size > 1 && { title: "File", value: (k) => files.get(k.file) || null, text: (k) => shortPath(files.get(k.file) || "–"), className: "words path" },
    traced && figureColumn("Time", (k) => k.launch?.time ?? null, { className: "bar" }),
    traced && figureColumn("Calls", (k) => k.launch?.calls ?? null),
    figureColumn(nvidia ? "Registers" : "VGPRs", (k) => k.profile.regs),
    !traced && ifKnown(figureColumn("SGPRs", (k) => k.profile.sgprs)),
    figureColumn(nvidia ? "Shared" : "LDS", (k) => k.profile.shared),
    figureColumn("Scratch", (k) => k.profile.scratch, { more: (k) => k.profile.moreScratch }),
    ifKnown(figureColumn(nvidia ? "Spills" : "V spills", (k) => k.profile.vgprSpills, spills)),
    ifKnown(figureColumn("S spills", (k) => k.profile.sgprSpills, spills)),
    traced && figureColumn("Grid", (k) => k.launch?.grid ?? null),
    figureColumn("Block", (k) => k.profile.block),
    !traced && figureColumn("Waves/SIMD", (k) => k.profile.wavesPerSimd, { rough: true }),
    figureColumn("Occupancy", (k) => k.profile.percent, { className: "bar", rough: true }),
    traced && figureColumn("Fill", (k) => k.launch?.fill ?? null, { className: "bar", rough: true }),
    { title: "Limited by", value: (k) => texts[k.profile.limiters], className: "words" },
  ];
  return columns.filter((column) => column !== false);
}

/**
 * The width of a column's widest cell. Words may take two lines.
 * @param {Column} column
 * @param {Kernel[]} kernels
 */
function cellWidth(column, kernels) {
  const values = [...new Set(kernels.map(column.value))];
  if (column.className.includes("bar")) return textWidth("~<0.01%", "13px");
  if (column.className.includes("number")) {
    const largest = values.reduce((most, value) => Math.max(Number(most), Number(value)), 0);
    return textWidth(`${shown(largest).replace(/\d/g, "0")}+`, "600 13px");
  }
  const isPath = column.className.includes("path");
  return values.map(shown).reduce((widest, text) => {
    const whole = textWidth(text, "12px");
    const word = isPath ? 24 : Math.max(...text.split(" ").map((part) => textWidth(part, "12px")));
    return Math.max(widest, Math.min(whole, (whole + word) / 2 + 4, isPath ? 150 : Infinity));
  }, 0);
}

/**
 * Makes each column as wide as its contents, and leaves the rest to the name.
 * @param {Column[]} columns
 * @param {Kernel[]} kernels
 */
function sizeColumns(columns, kernels) {
  const [padding, narrowestName] = [10, 260];
  const widths = columns.map((column) => Math.ceil(Math.max(cellWidth(column, kernels), textWidth(column.title, "600 11px") + 4)) + padding + 1);
  const style = byId("grid").style;
  style.setProperty("--columns", `minmax(${narrowestName}px, 1fr) ${widths.join("px ")}px`);
  style.setProperty("--narrowest", `${widths.reduce((sum, width) => sum + width, narrowestName)}px`);
}
