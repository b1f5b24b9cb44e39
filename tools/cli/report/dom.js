/* exported byId, element, shown, shownPercent, textWidth */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Text only ever enters the page through textContent, so a name cannot become markup.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 * @param {string} [namespace]
 */
function element(tag, attributes, text = "", namespace = "http://www.w3.org/1999/xhtml") {
  const node = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
}

const numberFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

/** @param {string | number | null} value */
function shown(value) {
  if (value === null) return "–";
  return typeof value === "number" ? numberFormat.format(value) : value;
}

/**
 * A small share is never rounded to 0.
 * @param {number} percent
 */
function shownPercent(percent) {
  if (percent === 0 || percent >= 1) return `${shown(percent)}%`;
  return percent < 0.01 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @param {string} text
 * @param {string} size With any weight, as in page.css.
 * @param {string} [family]
 */
function textWidth(text, size, family = "system-ui, sans-serif") {
  ruler.font = `${size} ${family}`;
  return ruler.measureText(text).width;
}
