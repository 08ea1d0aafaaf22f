// Uses the playground in Chromium, against a real server with an API key, and leaves screenshots.
// Usage, from the repository's root: node check.js SCREENSHOT_DIR POINTMSD [SERVE_FLAG]...
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

const [shots, program, ...flags] = process.argv.slice(2);
const samples = resolve("samples");
const key = "a-key-for-this-check";
const faults = [];
let server, browser, page, origin;

before(async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  origin = `http://${address}`;
  server = spawn(program, ["serve", "--addr", address, "--api-key", key, ...flags], { stdio: "ignore" });
  while (!(await fetch(`${origin}/readyz`).catch(() => null))?.ok) {
    assert.equal(server.exitCode, null, "the server exited");
    await setTimeout(50);
  }
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--enable-unsafe-swiftshader"], // WebGL without a GPU
  });
  page = await browser.newPage({ viewport: { width: 1100, height: 640 } });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && !message.text().includes("status of 4") && faults.push(message.text()));
  page.on("request", (request) => request.url().includes(origin) || faults.push(`a request to ${request.url()}`));
  await page.goto(origin);
});

after(async () => {
  await browser?.close();
  server?.kill();
});

const text = (id) => page.locator(`#${id}`).innerText();
const shoot = (name) => page.screenshot({ path: join(shots, `${name}.png`) });

/** Acts, and waits for the results of the named file. */
async function show(name, act) {
  await Promise.all([page.waitForResponse(/output=ply/), act()]);
  await page.locator("#results").waitFor();
  assert.ok((await text("input")).startsWith(`${name} · `));
}

const sample = (name) => show(name, () => page.click(`[data-sample="samples/${name}"]`));

async function drop(name, content) {
  const dataTransfer = await page.evaluateHandle(([name, content]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([content], name));
    return transfer;
  }, [name, content]);
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

/** Returns the shares of the view that are drawn at all, and drawn in a colour. */
async function coverage() {
  const png = await page.screenshot({ clip: { x: 0, y: 70, width: 690, height: 520 } });
  return page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const share = { drawn: 0, coloured: 0 };
    for (let i = 0; i < data.length; i += 4) {
      const rgb = data.subarray(i, i + 3);
      if (rgb.some((value, channel) => value !== data[channel])) share.drawn += 4 / data.length;
      if (Math.max(...rgb) - Math.min(...rgb) > 50) share.coloured += 4 / data.length;
    }
    return share;
  }, [...png]);
}

test("asks for the API key, and refuses a wrong one", async () => {
  await page.getByText("This server needs an API key.").waitFor();
  await shoot("start");
  await page.fill("#key", "wrong");
  await page.press("#key", "Enter");
  await page.getByText("The server refused this API key.").waitFor();
  await page.fill("#key", key);
  await page.press("#key", "Enter");
  await page.locator("#category option").nth(1).waitFor({ state: "attached" });
});

test("shows each sample in colour, with labels, a legend and timings", async () => {
  for (const name of ["table.stl", "airplane.stl", "lamp.stl", "chair.ply", "chair.stl"]) {
    await sample(name);
    await shoot(name);
    assert.equal(await page.locator("#labels li").count(), 5);
    assert.ok((await page.locator("#legend li").count()) > 0);
    assert.match(await text("timings"), /classify\s+[\d.]+[^]*segment\s+[\d.]+/);
    assert.ok((await coverage()).coloured > 0.02, `${name} is not drawn`);
  }
});

test("its curl commands give the labels shown and the file downloaded", async () => {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const commands = await text("curl");
  assert.ok(!commands.includes(key));
  const output = execFileSync("sh", ["-c", commands.replace("-o labelled.ply", "")], {
    cwd: samples, env: { ...process.env, POINTMSD_API_KEY: key }, stdio: "pipe",
  });
  const end = output.indexOf("\n") + 1;
  assert.equal(JSON.parse(output.subarray(0, end)).label, await page.locator("#labels span").first().innerText());
  assert.ok(output.subarray(end).equals(readFileSync(await download.path())));
});

test("turns the shape", async () => {
  const before = await page.locator("#view").screenshot();
  await page.mouse.move(300, 300);
  await page.mouse.down();
  await page.mouse.move(420, 320);
  await page.mouse.up();
  assert.ok(!before.equals(await page.locator("#view").screenshot()));
});

test("draws a dropped file with survey coordinates, and keeps its name as text", async () => {
  const rows = readFileSync(join(samples, "chair.pcd"), "utf8").split("DATA ascii\n")[1].trim().split("\n");
  const far = rows.map((row) => row.split(" ").map((value, axis) => Number(value) + [5e5, 5.4e6, 300][axis]).join(";"));
  const name = "<img src=x>it's.csv";
  await show(name, () => drop(name, `x;y;z\n${far.join("\n")}\nnan;nan;nan\n`));
  await shoot("survey");
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.inputValue("#up"), "");
  assert.ok((await text("curl")).includes(`'@<img src=x>it'\\''s.csv'`));
  assert.ok((await coverage()).drawn > 0.02);
});

test("draws an object of no known category in grey, until one is chosen", async () => {
  const refusal = { status: 422, json: { code: "no_category", detail: "no part category fits" } };
  await page.route(/segment\?up=z$/, (route) => route.fulfill(refusal), { times: 1 });
  await sample("lamp.stl");
  await shoot("no-category");
  const { drawn, coloured } = await coverage();
  assert.ok(drawn > 0.02 && coloured === 0 && (await page.isHidden("#download")));
  await show("lamp.stl", () => page.selectOption("#category", { index: 1 }));
  assert.ok((await coverage()).coloured > 0.02);
});

test("names the cause for a file that cannot be read", async () => {
  await page.setInputFiles("#file", { name: "part.step", mimeType: "text/plain", buffer: Buffer.from("ISO-10303-21;") });
  await page.getByText("this is a STEP").waitFor();
  await shoot("refused");
  assert.ok(await page.isHidden("#results"));
});

test("fits a phone, in the dark", async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await sample("chair.stl");
  await page.screenshot({ path: join(shots, "phone.png"), fullPage: true });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("raised no error, and called no other host", () => assert.deepEqual(faults, []));
