// Drives the report in headless Chromium, and leaves screenshots in $SCREENSHOTS.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { chromium } = require("playwright-core");

const { HIPGAUGE, CLANG, CHROMIUM, ROCRAND, ROCSPARSE, SCREENSHOTS } = process.env;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hipgauge-report-"));
const browser = chromium.launch({ executablePath: CHROMIUM });
after(async () => {
  await (await browser).close();
  fs.rmSync(folder, { recursive: true });
});

const reports = new Map();

/** Opens the report that these arguments give, and fails on any script error or request that the page makes. */
async function withReport(input, check) {
  const key = input.join("\n");
  if (!reports.has(key)) {
    reports.set(key, path.join(folder, `report${reports.size}.html`));
    execFileSync(HIPGAUGE, ["report", ...input, "-o", reports.get(key)], { stdio: "pipe" });
  }
  const page = await (await browser).newPage({ viewport: { width: 1280, height: 860 }, offline: true });
  try {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(`file://${reports.get(key)}`);
    await check(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

function written(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

function compiled(name, source, ...flags) {
  execFileSync(CLANG, ["-x", "hip", "--offload-arch=gfx942", "--cuda-device-only", "-O3", "-nogpulib", "-nogpuinc",
    ...flags, source, "-o", path.join(folder, name)]);
  return path.join(folder, name);
}

/** A usage file of kernels with a launch bound of 256, on gfx942 unless they say otherwise. */
function usage(name, kernels) {
  const usual = { target: "gfx942", numRegs: 8, localSizeBytes: 0, maxThreadsPerBlock: 256, sharedSizeBytes: 0, vgprSpills: 0 };
  return written(name, JSON.stringify({ schemaVersion: 1, kernels: kernels.map((kernel) => ({ ...usual, ...kernel })) }));
}

const smallBinary = [compiled("kernels.hsaco", path.join(__dirname, "kernels.hip"))];
const rocsparse = [ROCSPARSE, "--device", "mi250x"];

const marks = (page) => page.locator("figure.limiter figcaption, figure.limiter text.now, figure.limiter text.next").allTextContents();
const sortBy = (page, title) => page.locator("#head button", { hasText: title }).first().click();
const cutOff = (page) => page.locator("#rows span, #head button").evaluateAll((cells) =>
  cells.filter((cell) => cell.scrollWidth > cell.clientWidth || cell.scrollHeight > cell.clientHeight + 2).map((cell) => cell.textContent));

/** The chosen row, by heading. */
async function chosenRow(page) {
  const cells = await page.locator("[aria-selected=true] > div").allTextContents();
  return Object.fromEntries((await page.locator("#head button").allTextContents()).map((title, i) => [title, cells[i]]));
}

/** Scrolls through the table, and returns each row's whole name and what is visible of it. */
function allLabels(page) {
  return page.evaluate(() => {
    const table = document.getElementById("grid");
    const labels = new Map();
    for (let top = 0; top < table.scrollHeight; top += table.clientHeight) {
      table.scrollTop = top;
      table.dispatchEvent(new window.Event("scroll"));
      for (const span of document.querySelectorAll(".code span")) {
        labels.set(span.parentElement.title, span.scrollHeight > span.clientHeight + 2 ? "cut off" : span.textContent);
      }
    }
    return [...labels];
  });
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
  await page.locator("#row2").click();
  assert.equal(await page.locator("figure").count(), 3);
  assert.deepEqual(await marks(page), ["VGPRs per threadlimiter", "136: 37.5%", "128: 50%"]);
  await shoot(page, "light");
  await page.locator("#row1").click();
  assert.deepEqual(await marks(page), ["LDS bytes per blocklimiter", "32,000: 25%", "21,504: 37.5%"]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await shoot(page, "dark");
  await page.setViewportSize({ width: 420, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
  await shoot(page, "narrow");
}));

test("all of rocSPARSE is there, in a page of few elements", (t) => withReport([ROCSPARSE], async (page) => {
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
  for (const [name] of await allLabels(page)) assert.match(name, /csrgemm.*fill/);
  assert.deepEqual(new Set(await column(page, 2)), new Set(["gfx90a:xnack-"]));
  assert.deepEqual(await cutOff(page), []);

  // Another target keeps the kernel.
  await page.locator("#rows .row").last().click();
  const name = await page.textContent("#name");
  await page.selectOption("#target", "gfx1030");
  assert.equal(await page.textContent("#name"), name);
  assert.match(await page.textContent("#origin"), /^gfx1030/);
}));

test("a reload, Back and the address itself restore the kernel, search, target and sort", () => withReport([ROCRAND], async (page) => {
  const state = async () => [await page.textContent("#name"), await page.textContent("#origin"), await page.textContent("#count"),
    await page.inputValue("#search"), await page.inputValue("#target"), await page.textContent("[aria-sort=descending]")];
  await page.fill("#search", "generate");
  await page.selectOption("#target", "gfx1030");
  await sortBy(page, "VGPRs");
  await page.locator("#row4").click();
  const [before, address] = [await state(), page.url()];
  await page.reload();
  assert.deepEqual(await state(), before);
  await page.goto("about:blank");
  await page.goBack();
  assert.deepEqual(await state(), before);
  await page.goto("about:blank");
  await page.goto(address);
  assert.deepEqual(await state(), before);

  await page.goto(`${address.split("#")[0]}#target=gone&sort=gone&kernel=gone&nth=x`);
  await page.waitForFunction(() => document.getElementById("count").textContent === "560 of 560");
}));

test("sorting keeps a chosen kernel, and otherwise shows the top", () => withReport(smallBinary, async (page) => {
  await sortBy(page, "VGPRs");
  assert.equal(await page.textContent("#name"), "gemm");
  await page.locator("#rows .row", { hasText: "tiled" }).click();
  await sortBy(page, "Kernel");
  assert.equal((await chosenRow(page)).Kernel, "tiled");
}));

test("instances of a template can be told apart, and found by name", () => withReport(rocsparse, async (page) => {
  assert.deepEqual(await cutOff(page), []);
  await page.fill("#search", "csrgemm fill");
  const labels = await allLabels(page);
  assert.equal(labels.length, 388);
  assert.equal(new Set(labels.map(([, label]) => label).filter((label) => label !== "cut off")).size, 388);
  await shoot(page, "rocsparse");

  const wrong = await page.evaluate((names) => names.filter((name) => [name, `void ${name}(int*, float) [clone .kd]`].some((typed) => {
    document.getElementById("search").value = typed;
    document.getElementById("search").dispatchEvent(new window.Event("input"));
    return document.getElementById("name").textContent !== name;
  })), labels.filter((_, i) => i % 40 === 0).map(([name]) => name));
  assert.deepEqual(wrong, []);

  for (const glob of ["*csrgemm*fill*<256*", "csr?emm_fill_wf*", "*gemvi*float*>"]) {
    await page.fill("#search", glob);
    const listed = JSON.parse(execFileSync(HIPGAUGE, ["inspect", ROCSPARSE, "-t", "gfx90a", "-k", glob, "--json"], { maxBuffer: Infinity }));
    assert.equal((await page.textContent("#count")).split(" ")[0], listed.kernels.length.toLocaleString("en-US"), glob);
  }
}));

test("overloads show their parameters", () => withReport([ROCRAND, "--target", "gfx1030"], async (page) => {
  const labels = (await allLabels(page)).map(([, label]) => label).filter((label) => label !== "cut off");
  assert.equal(new Set(labels).size, 80);
}));

const figures = [usage("figures.json", [
  { name: "tied", numRegs: 136, sharedSizeBytes: 20480 },
  { name: "three", numRegs: 72, allocatedVgprs: 72, numSgprs: 96, allocatedSgprs: 96, sharedSizeBytes: 9216, localSizeBytes: 1234567 },
  { name: "scalar", allocatedVgprs: 8, numSgprs: 92, allocatedSgprs: 96 },
  { name: "full", numRegs: 64, allocatedVgprs: 64, numSgprs: 16, allocatedSgprs: 16 },
  { name: "caller", vgprSpills: 10734, spillsAreLowerBound: true, dynamicStack: true },
  { name: "triton", dynamicSharedBytes: 65536 },
])];

test("a step that needs two savings says so, and doubtful figures are marked", () => withReport(figures, async (page) => {
  await page.fill("#search", "tied");
  assert.deepEqual(await page.locator("figure p").allTextContents(),
    ["◆ Only together with 4,096 fewer bytes of LDS.", "◆ Only together with 8 fewer VGPRs."]);
  assert.equal((await chosenRow(page)).Occupancy, "~37.5%");
  await page.fill("#search", "caller");
  assert.equal((await chosenRow(page))["V spills"], "10,734+");
  assert.equal((await chosenRow(page)).Scratch, "0+");
  await page.fill("#search", "triton");
  assert.equal((await chosenRow(page)).LDS, "65,536");
  await page.fill("#search", "three");
  assert.equal((await chosenRow(page))["Limited by"], "VGPRs, SGPRs and LDS");
  await page.fill("#search", "");
  assert.deepEqual(await cutOff(page), []);
}));

// 92 SGPRs measure 7 waves on gfx942.
test("SGPRs that limit get a marked plot, and a full kernel none", () => withReport(figures, async (page) => {
  await page.fill("#search", "scalar");
  assert.deepEqual(await marks(page), ["SGPRs per wavelimiter", "92: 87.5%", "80: 100%"]);
  await page.fill("#search", "full");
  assert.deepEqual(await marks(page), []);
}));

test("files, unread code and the launch that was asked for are shown", () => {
  const source = written("other.hip", 'extern "C" __attribute__((global)) void gemm() {}');
  fs.mkdirSync(path.join(folder, "more"));
  compiled("more/other.hsaco", source);
  compiled("more/later.bc", source, "-c", "-emit-llvm");
  const inputs = [...smallBinary, path.join(folder, "more")];
  return withReport([...inputs, "--block", "32x32", "--dynamic-shared", "4096"], async (page) => {
    assert.match(await page.textContent("#problems"), /later\.bc/);
    assert.match(await page.textContent("#summary"), /block of 32x32 and 4,096 B of dynamic/);
    assert.ok(await page.locator("#grid").evaluate((table) => table.scrollWidth <= table.clientWidth));
    await page.fill("#search", "gemm other.hsaco");
    assert.deepEqual(await column(page, 3), ["more/other.hsaco"]);
    await page.fill("#search", "gemm kernels.hsaco");
    assert.equal((await chosenRow(page)).LDS, "4,096");
    // The launch bound is 256, so the point is at the end of an axis that goes on to 1,024.
    assert.deepEqual(await marks(page).then((found) => found.slice(0, 2)), ["Threads per blocklimiter", "1,024: 0%"]);
    assert.ok((await page.locator("figure.limiter text:not([class])").allTextContents()).includes("1,024"));
  });
});

test("NVIDIA kernels are shown in NVIDIA's terms", () => withReport([usage("cuda.json", [{ name: "k", target: "sm_90", numRegs: 128 }])], async (page) => {
  assert.deepEqual(await marks(page).then((found) => found.slice(0, 2)), ["Registers per threadlimiter", "128: 25%"]);
  assert.doesNotMatch(await page.innerText("main"), /GPR|LDS/);
}));

test("a trace puts the most time first", () => {
  const trace = written("kernel_trace.csv", [
    "Kernel_Name,Start_Timestamp,End_Timestamp,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,Workgroup_Size,Grid_Size",
    "gemm,1,2,0,0,136,0,256,1048576", "lean,10,106,0,0,4,4,256,512", "gemm,200,203,0,0,136,0,64,1048576"].join("\n"));
  return withReport([trace, "--binary", ...smallBinary, "--device", "mi300x"], async (page) => {
    assert.deepEqual(await column(page, 1), ["lean", "gemm", "gemm"]);
    const { Time, Grid, Occupancy, Fill } = await chosenRow(page);
    assert.deepEqual([Time, Grid, Occupancy, Fill], ["96%", "2", "100%", "0.08%"]);
    assert.match(await page.textContent("#notes"), /302 of 304 CUs idle/);
    assert.match(await page.textContent("#summary"), /ceilings, not measurements/);
    await page.locator("#row2").click();
    await page.reload();
    assert.equal((await chosenRow(page)).Time, "1%");
    await shoot(page, "trace");
  });
});
