/**
 * What the user said a comment really is.
 * @typedef {{text: string, toxic: boolean, time: number}} Correction
 */

// One storage entry a site, so that a page's content script loads no other site's corrections.
const CORRECTIONS_PREFIX = "corrections:";

/**
 * @param {string} site
 * @returns {Promise<Correction[]>}
 */
async function loadCorrections(site) {
  const key = CORRECTIONS_PREFIX + site;
  const stored = /** @type {Record<string, {items: Correction[]} | undefined>} */ (await chrome.storage.local.get(key));
  return stored[key]?.items ?? [];
}

/**
 * @param {string} site
 * @param {string} text
 * @param {boolean | null} toxic Null deletes the correction.
 */
function saveCorrection(site, text, toxic) {
  return navigator.locks.request("corrections", async () => {
    const key = CORRECTIONS_PREFIX + site;
    const items = (await loadCorrections(site)).filter((correction) => correction.text !== text);
    if (toxic !== null) items.push({ text, toxic, time: Date.now() });
    if (items.length > 0) await chrome.storage.local.set({ [key]: { format: 1, items } });
    else await chrome.storage.local.remove(key);
  });
}
