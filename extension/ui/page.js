// What the popup and the options page both need.

/**
 * @param {string} id
 * @returns {HTMLInputElement} Which has the properties of every control on these pages.
 */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

export function translatePage() {
  document.documentElement.lang = localized("language");
  for (const element of document.querySelectorAll("[data-text]")) {
    element.textContent = localized(element.getAttribute("data-text") ?? "");
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    const label = localized(element.getAttribute("data-label") ?? "");
    element.setAttribute("aria-label", label);
    element.setAttribute("title", label);
  }
}

/**
 * Shows the text, or hides the element if there is none.
 * @param {string} id
 * @param {string} text
 */
export function showText(id, text) {
  const element = byId(id);
  element.hidden = !text;
  // A screen reader announces every write to a live region.
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Replaces an element's children, keeping the keyboard on the control of the same name.
 * @param {string} id
 * @param {Node[]} children
 */
export function showChildren(id, children) {
  const parent = byId(id);
  const focused = parent.querySelector(":focus")?.getAttribute("name");
  parent.replaceChildren(...children);
  if (focused) /** @type {HTMLElement | null} */ (parent.querySelector(`[name="${CSS.escape(focused)}"]`))?.focus();
}

/** @param {(settings: Settings) => unknown} edit */
export function save(edit) {
  return editSettings(edit).then(
    () => showText("saveError", ""),
    (error) => showText("saveError", localized("saveFailed", error.message)),
  );
}

/**
 * Calls back with the settings, now and whenever they change.
 * @param {(settings: Settings) => void} render
 */
export function followSettings(render) {
  chrome.storage.local.onChanged.addListener((changes) => "settings" in changes && void loadSettings().then(render));
  void loadSettings().then(render);
}

/**
 * @param {string} name
 * @param {boolean} checked
 * @param {(settings: Settings, checked: boolean) => unknown} edit
 */
export function checkbox(name, checked, edit) {
  const input = build("input", { type: "checkbox", name, checked });
  input.onchange = () => {
    const { checked } = input;
    void save((settings) => edit(settings, checked));
  };
  return input;
}

/**
 * @param {Settings} settings
 * @param {string} address
 */
export function siteCheckbox(settings, address) {
  const { name } = switchOf(address);
  return checkbox(`on ${name}`, isSwitchedOn(settings, address), ({ switches }, on) => (switches[name] = on));
}

/**
 * @param {Settings} settings
 * @param {string} site
 */
export function wordsCheckbox(settings, site) {
  return checkbox(`words ${site}`, settings.wordSites.includes(site), (edited, on) => {
    edited.wordSites = withMembership(edited.wordSites, site, on);
  });
}

/**
 * Runs the task now, and again a moment after each run, while the page is in view.
 * @param {() => Promise<void>} task
 */
export async function keepFresh(task) {
  const INTERVAL_MS = 1000;
  try {
    await task();
  } finally {
    setTimeout(() => requestAnimationFrame(() => keepFresh(task)), INTERVAL_MS);
  }
}

/** Shows whether the server is connected, on the fallback or offline. */
export async function showServerStatus() {
  /** @type {ServerStatus} */
  const status = (await askBackground("status")) ?? { problem: "offline" };
  const state = status.problem ? "statusOffline" : status.fallback ? "statusFallback" : "statusConnected";
  byId("status").className = state;
  showText("status", localized(state));
  showText("statusNote", status.problem ? localized(status.problem) : status.fallback ? localized("fallbackNote") : "");
  byId("categories").disabled = status.categories?.length === 0;
  showText("categoriesNote", status.categories?.length === 0 ? localized("noCategories") : "");
  return status;
}
