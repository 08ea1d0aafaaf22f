// The page's behaviour. Names and messages from files, models and the server are only ever set as text.
import { Problem, call, curl, endpoint, timings } from "./client.js";
import { readLabelled } from "./ply.js";
import { Viewer } from "./viewer.js";

const $ = (id) => document.getElementById(id);
const percent = (score) => `${(100 * score).toFixed(1)}%`;

function element(tag, children = [], properties = {}) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

let viewer;
let models = [];
let file;
let isSample = false;
let current = new AbortController();

/** Runs the work in place of any earlier work, and shows its failure. */
async function start(work) {
  current.abort();
  const { signal } = (current = new AbortController());
  $("error").textContent = "";
  try {
    await work({ key: $("key").value.trim(), signal });
  } catch (error) {
    if (signal.aborted) return;
    if (file) $("status").textContent = "No result.";
    $("error").textContent = error.message;
    if (error.code === "unauthorized") {
      $("error").textContent = $("key").value ? "The server refused this API key." : "This server needs an API key.";
      $("key-field").hidden = false;
      $("key").focus();
    }
  }
}

async function refresh(request) {
  if (file) {
    viewer?.clear();
    $("results").hidden = true;
    $("status").textContent = "Working…";
    $("input").textContent = file.name;
  }
  if (models.length === 0) {
    ({ models } = await (await call(endpoint("models"), request)).json());
    $("model").replaceChildren(new Option("default", ""), ...models.map(({ name }) => new Option(name)));
    $("model-field").hidden = models.length < 2;
    listCategories();
  }
  if (file) await analyse({ ...request, file });
}

function categories() {
  const model = models.find(({ name, categories }) => ($("model").value ? name === $("model").value : categories));
  return model?.categories?.map(({ name }) => name) ?? [];
}

function listCategories() {
  $("category").replaceChildren(new Option("predict", ""), ...categories().map((name) => new Option(name)));
}

/** Returns a task's answer, or the refusal of a model that cannot give one. A fault of the file is thrown. */
async function ask(url, request) {
  try {
    const response = await call(url, request);
    return { answer: await response.json(), stages: timings(response) };
  } catch (error) {
    if (error instanceof Problem && ["no_category", "not_an_object", "no_layout", "unknown_model", "bad_parameter"].includes(error.code)) return { refusal: error };
    throw error;
  }
}

async function analyse(request) {
  const shared = { model: $("model").value, up: $("up").value };
  const category = $("category").value;
  const segmentURL = (more) => endpoint("segment", { ...shared, category, ...more });
  const classify = await ask(endpoint("classify", shared), request);
  const segment = await ask(segmentURL(), request);

  // The labelled PLY is also how the page gets the geometry, so an object of no known category borrows one and is drawn grey.
  const borrowed = segment.refusal?.code === "no_category" && { category: categories()[0] };
  const ply = (segment.answer || borrowed) && (await (await call(segmentURL({ ...borrowed, output: "ply" }), request)).blob());
  const shape = ply && readLabelled(await ply.arrayBuffer());
  request.signal.throwIfAborted();

  showInput((classify.answer ?? segment.answer)?.input);
  showLabels(classify);
  showParts(segment, shape, ply);
  showTimings({ classify, segment });
  $("download").download = `${request.file.name}.labelled.ply`;
  $("curl").textContent = [curl(endpoint("classify", shared), request), curl(segmentURL({ output: "ply" }), request, "labelled.ply")].join("\n");
  $("results").hidden = false;
  $("status").textContent = shape ? "" : "The 3D view needs a model that segments.";
  if (shape) draw(shape, !borrowed, segment.answer?.up);
}

function draw(shape, coloured, found) {
  try {
    viewer ??= new Viewer($("view"));
  } catch {
    $("status").textContent = "The 3D view needs WebGL 2, which this browser does not offer.";
  }
  viewer?.show(shape, $("up").value || (/^-?[xyz]$/.test(found) ? found : "z"), coloured);
}

function showInput(input) {
  if (!input) return;
  const size = input.triangles ? `${input.triangles.toLocaleString("en")} triangles` : `${input.points.toLocaleString("en")} points`;
  $("input").textContent = `${file.name} · ${size}`;
}

function showLabels({ answer, refusal }) {
  const rows = (answer?.top ?? []).map(({ label, score }) =>
    element("li", [element("span", [label]), element("progress", [], { value: score }), element("span", [percent(score)])]),
  );
  $("labels").replaceChildren(...rows);
  $("labels-note").textContent = refusal?.message ?? "";
}

function showParts({ answer, refusal }, shape, ply) {
  const rows = (answer?.classes ?? []).flatMap((name, label) => {
    if (!shape.parts.has(label)) return [];
    const swatch = element("i");
    swatch.style.background = shape.parts.get(label);
    return [element("li", [swatch, name])];
  });
  $("legend").replaceChildren(...rows);
  $("parts-of").textContent = answer?.category ? `of the category ${answer.category} (${percent(answer.category_score)})` : "";
  $("parts-note").textContent = refusal?.message ?? "";
  URL.revokeObjectURL($("download").href);
  $("download").hidden = !answer;
  if (answer) $("download").href = URL.createObjectURL(ply);
}

function showTimings(tasks) {
  const columns = ["upload", "queue", "decode", "tokenize", "infer", "carry", "total"];
  const rows = Object.entries(tasks)
    .filter(([, { stages }]) => stages)
    .map(([task, { stages }]) => element("tr", [element("th", [task]), ...columns.map((stage) => element("td", [stages.get(stage)?.toFixed(1) ?? ""]))]));
  $("timings").replaceChildren(element("tr", ["", ...columns].map((stage) => element("th", [stage]))), ...rows);
}

/** Takes a new file. The samples' up axis is known, and is not carried over to the user's own files. */
function take(chosen, sample) {
  if (sample || isSample) $("up").value = sample ? "z" : "";
  $("category").value = "";
  [file, isSample] = [chosen, sample];
}

function open(files) {
  if (files.length === 0) return;
  take(files[0], false);
  start(refresh);
}

for (const button of document.querySelectorAll("[data-sample]")) {
  button.onclick = () =>
    start(async (request) => {
      const response = await call(button.dataset.sample, { signal: request.signal });
      take(new File([await response.blob()], button.dataset.sample.split("/").pop()), true);
      await refresh(request);
    });
}
$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  open($("file").files);
  $("file").value = ""; // so that the same file can be chosen again
};
$("model").onchange = listCategories;
$("settings").onchange = () => start(refresh);
$("settings").onsubmit = (event) => event.preventDefault();

document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  open(event.dataTransfer.files);
};

start(refresh);
