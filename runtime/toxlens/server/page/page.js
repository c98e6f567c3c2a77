/**
 * @typedef {object} PageResult
 * @property {number} score
 * @property {boolean} toxic
 * @property {boolean} supported
 * @property {Record<string, number>} categories
 * @property {[number, number][]} spans
 * @property {{message: string}} [error]
 */

const OFFLINE = "The server has stopped";
const TYPING_PAUSE_MS = 120;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const box = /** @type {HTMLTextAreaElement} */ (byId("try"));
const invitation = byId("verdict").textContent;

/** @param {string} id @param {string} text @param {"good" | "bad" | "warn"} [tone] */
function say(id, text, tone) {
  const element = byId(id);
  element.textContent = text;
  if (tone) element.dataset.tone = tone;
  else delete element.dataset.tone;
}

/** @param {string} tag @param {...(string | Node)} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function showStatus() {
  try {
    const health = await (await fetch("health")).json();
    if (health.fallback) say("status", `On the fallback model, ${health.model}: see the server's log`, "warn");
    else say("status", `Running ${health.model} ${health.model_version}`, "good");
  } catch {
    say("status", OFFLINE, "bad");
  }
}

/** @param {string} text @param {[number, number][]} spans in code points, which are not string indexes */
function markedText(text, spans) {
  const points = Array.from(text);
  const marked = new DocumentFragment();
  let done = 0;
  for (const [start, end] of spans) {
    marked.append(points.slice(done, start).join(""), element("mark", points.slice(start, end).join("")));
    done = end;
  }
  marked.append(points.slice(done).join(""));
  return marked;
}

/** @param {[string, number]} category */
function meterRow([name, value]) {
  const meter = Object.assign(element("meter"), { value, low: 0.5, high: 0.5, optimum: 0 });
  return element("label", name.replaceAll("_", " "), meter, value.toFixed(2));
}

/** @param {string} text @param {PageResult | null} result */
function showResult(text, result) {
  const spans = result?.spans ?? [];
  byId("marked").hidden = spans.length === 0;
  byId("marked").replaceChildren(markedText(text, spans));
  byId("meters").replaceChildren(...Object.entries(result?.categories ?? {}).map(meterRow));
  if (!result) say("verdict", invitation);
  else if (result.error) say("verdict", result.error.message, "bad");
  else if (!result.supported) say("verdict", "Not scored: the model cannot read this script.");
  else if (result.toxic) say("verdict", `Toxic: ${result.score.toFixed(2)}`, "bad");
  else say("verdict", `Clean: ${result.score.toFixed(2)}`, "good");
}

async function scoreBox() {
  const text = box.value;
  let result = null;
  try {
    if (text.trim()) {
      const reply = await (await fetch("score", { method: "POST", body: JSON.stringify({ texts: [text] }) })).json();
      result = reply.results?.[0] ?? reply;
    }
  } catch {
    result = { error: { message: OFFLINE } };
  }
  if (text === box.value) showResult(text, result);
  await showStatus();
}

function showExtensionState() {
  const count = (/** @type {string} */ state) => document.querySelectorAll(`[data-toxlens="${state}"]`).length;
  if (count("toxic") + count("clean")) {
    say("extension-state", `The extension is working: it marked ${count("toxic")} of these comments.`, "good");
  } else if (count("unscored")) {
    const advice = `Check that it is set to port ${location.port}.`;
    say("extension-state", `The extension is loaded but gets no scores. ${advice}`, "warn");
  }
}

let typingTimer = 0;
box.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(scoreBox, TYPING_PAUSE_MS);
});
byId("copy").addEventListener("click", async () => {
  await navigator.clipboard.writeText(byId("folder").textContent);
  say("copy", "Copied");
});
new MutationObserver(showExtensionState).observe(document.body, { subtree: true, attributeFilter: ["data-toxlens"] });
showExtensionState();
showStatus();

export {}; // Tells tsc that this is a module, apart from the extension's globals.
