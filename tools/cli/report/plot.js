/* global element, shown */
/* exported drawPlot */

// Draws what the C++ model computed. The only arithmetic here is scaling to the picture.
const frame = { width: 420, height: 200, left: 38, right: 408, top: 22, bottom: 176 };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function shape(tag, attributes, text) {
  return element(tag, attributes, text, "http://www.w3.org/2000/svg");
}

/**
 * @param {Plot} plot
 * @param {Point[]} possible
 * @param {string} title
 * @param {boolean} inexact
 */
function drawPlot(plot, possible, title, inexact) {
  // The kernel may be past the most that it can run with, where the occupancy is 0.
  /** @type {Point[]} */
  const curve = plot.now[0] > possible[possible.length - 1][0] ? [...possible, [plot.now[0], 0, 0]] : possible;
  const last = curve[curve.length - 1][0];
  const x = (/** @type {number} */ value) => frame.left + Math.min(value / last, 1) * (frame.right - frame.left);
  const y = (/** @type {number} */ percent) => frame.bottom - (percent / 100) * (frame.bottom - frame.top);
  const label = (/** @type {[number, number]} */ point) => `${shown(point[0])}: ${inexact ? "~" : ""}${shown(point[1])}%`;
  const svg = shape("svg", {
    viewBox: `0 0 ${frame.width} ${frame.height}`,
    role: "img",
    "aria-label": `Occupancy against ${title}. Now ${label(plot.now)}.` + (plot.next ? ` Next step ${label(plot.next)}.` : ""),
  });

  for (const part of [0, 0.25, 0.5, 0.75, 1]) {
    const level = y(part * 100);
    const tick = Math.round(part * last);
    svg.append(
      shape("line", { class: "gridline", x1: frame.left, x2: frame.right, y1: level, y2: level }),
      shape("text", { x: frame.left - 5, y: level + 4, "text-anchor": "end" }, `${part * 100}%`),
      shape("text", { x: x(tick), y: frame.bottom + 16, "text-anchor": part === 1 ? "end" : "middle" }, shown(tick)));
  }

  const steps = curve.map(([to, percent]) => `V${y(percent)}H${x(to)}`).join("");
  svg.append(
    shape("path", { class: "area", d: `M${x(0)} ${y(0)}${steps}V${y(0)}Z` }),
    shape("path", { class: "curve", d: `M${x(0)} ${y(curve[0][1])}${steps}` }));
  curve.forEach(([to, percent, blocks], i) => {
    const from = x(i === 0 ? 0 : curve[i - 1][0]);
    const band = shape("rect", { class: "hover", x: from, y: frame.top, width: x(to) - from, height: frame.bottom - frame.top });
    band.append(shape("title", {}, `Up to ${shown(to)}: ${shown(percent)}%, blocks: ${blocks}`));
    svg.append(band);
  });

  /** @type {(kind: string, point: [number, number], outline: string, above: boolean) => void} */
  const mark = (kind, point, outline, above) => {
    const [left, top] = [x(point[0]), y(point[1])];
    const nearEnd = left > frame.right - 90;
    svg.append(
      shape("path", { class: kind, d: `M${left} ${top}${outline}` }),
      shape("text", { class: kind, x: left + (nearEnd ? -8 : 8), y: top + (above ? -8 : 16), "text-anchor": nearEnd ? "end" : "start" }, label(point)));
  };
  mark("now", plot.now, "m-5 0a5 5 0 0 0 10 0a5 5 0 0 0-10 0", !plot.next || plot.next[1] - plot.now[1] > 9 || plot.now[1] < 12);
  if (plot.next) mark("next", plot.next, "m0-7l7 7-7 7-7-7z", true);

  const caption = element("figcaption", {}, title);
  if (plot.limiter) caption.append(element("span", { class: "bad" }, "limiter"));
  const figure = element("figure", { class: plot.limiter ? "limiter" : "" });
  figure.append(caption, svg);
  if (plot.alsoNeeds) figure.append(element("p", { class: "next" }, `◆ Only together with ${plot.alsoNeeds}.`));
  return figure;
}
