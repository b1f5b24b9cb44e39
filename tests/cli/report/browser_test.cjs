// Drives the report in headless Chromium, and leaves screenshots in $SCREENSHOTS.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { chromium } = require("playwright-core");

const { HIPGAUGE, CLANG, CHROMIUM, ROCSPARSE, SCREENSHOTS } = process.env;

/** Opens the report of `input`, and fails on any script error or request that the page makes. */
async function withReport(input, check) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hipgauge-report-"));
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  try {
    const file = path.join(folder, "report.html");
    execFileSync(HIPGAUGE, ["report", input(folder), "-o", file], { stdio: "pipe" });
    const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, offline: true });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(`file://${file}`);
    await check(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
    fs.rmSync(folder, { recursive: true });
  }
}

function smallBinary(folder) {
  const binary = path.join(folder, "kernels.hsaco");
  execFileSync(CLANG, ["-x", "hip", "--offload-arch=gfx942", "--cuda-device-only", "-O3", "-nogpulib", "-nogpuinc",
    path.join(__dirname, "kernels.hip"), "-o", binary]);
  return binary;
}

const column = (page, index) => page.locator(`#rows .row > :nth-child(${index})`).allTextContents();
const shoot = (page, name) => page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`) });

test("spills and low occupancy come first, and names stay text", () => withReport(smallBinary, async (page) => {
  assert.deepEqual(await column(page, 1), ["spilling", "tiled", "gemm", "lean",
    "</script><img src=x onerror=document.title='ran'><!--", "a'b&amp;c $& /*DATA*/ é"]);
  await page.locator("#row4").click();
  assert.match(await page.textContent("#name"), /^<\/script><img/);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "hipgauge report");
}));

test("the keyboard reaches the search, the rows and the sort", () => withReport(smallBinary, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("GEMM");
  assert.deepEqual(await column(page, 1), ["gemm"]);
  await page.fill("#search", "$& (");
  assert.ok(await page.isVisible("#empty"));
  await page.fill("#search", "");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.textContent("#name"), "tiled");
  for (let i = 0; i < 3; ++i) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal((await column(page, 3))[0], "136");
  assert.equal(await page.textContent("[aria-sort=descending]"), "VGPRs");
}));

// 136 registers give 3 of 8 waves and 128 give 4; 32,000 bytes give 2 blocks and 21,504 give 3.
test("the plots mark the current point, the limiter and the next step", () => withReport(smallBinary, async (page) => {
  const marks = async () => (await page.locator("figure.limiter figcaption, figure.limiter text.now, figure.limiter text.next").allTextContents());
  await page.locator("#row2").click();
  assert.equal(await page.locator("figure").count(), 3);
  assert.deepEqual(await marks(), ["VGPRs per threadlimiter", "136: 37.5%", "128: 50%"]);
  await shoot(page, "light");
  await page.locator("#row1").click();
  assert.deepEqual(await marks(), ["LDS bytes per blocklimiter", "32,000: 25%", "21,504: 37.5%"]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await shoot(page, "dark");
  await page.setViewportSize({ width: 420, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
  await shoot(page, "narrow");
}));

test("all of rocSPARSE is there, in a page of few elements", (t) => withReport(() => ROCSPARSE, async (page) => {
  const elapsed = (action) => page.evaluate(`(() => { const start = performance.now(); ${action}; document.body.offsetHeight; return Math.round(performance.now() - start); })()`);
  const loaded = await page.evaluate("Math.round(performance.getEntriesByType('navigation')[0].loadEventEnd)");
  assert.equal(await page.textContent("#count"), "88,137 of 88,137");
  await page.focus("#grid");
  await page.keyboard.press("End");
  assert.equal(await page.getAttribute("[aria-selected=true]", "aria-rowindex"), "88138");
  assert.ok(await page.evaluate(() => document.querySelectorAll("*").length < 2000));

  const sorted = await elapsed("for (let i = 0; i < 3; ++i) document.querySelector('#head button').click()");
  const searched = await elapsed("search.value = 'csrgemm fill'; search.dispatchEvent(new Event('input'))");
  t.diagnostic(`load ${loaded} ms, three sorts by name ${sorted} ms, search ${searched} ms`);
  await page.selectOption("#target", "gfx90a:xnack-");
  for (const name of await column(page, 1)) assert.match(name, /csrgemm.*fill/);
  assert.deepEqual(new Set(await column(page, 2)), new Set(["gfx90a:xnack-"]));
  const cutOff = (cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent);
  assert.deepEqual(await page.locator(".row .number").evaluateAll(cutOff), []);
  await shoot(page, "rocsparse");
}));
