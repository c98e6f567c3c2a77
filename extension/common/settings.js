/** @typedef {"highlight" | "blur" | "collapse"} Mode */

/**
 * @typedef {object} Settings
 * @property {number} format The version of this layout.
 * @property {Mode} mode
 * @property {number} sensitivity From -2 to 2; 0 is the model's own threshold.
 * @property {string[]} ignoredCategories
 * @property {boolean} badge
 * @property {number} port
 * @property {string[]} alwaysWords
 * @property {string[]} neverWords
 * @property {string[]} wordSites The only sites on which the two word lists apply.
 * @property {Record<string, boolean>} switches Sites that the user has switched on or off.
 * @property {Record<string, string[]>} taught Each site's selectors from the picker.
 */

const CATEGORIES = ["insult", "obscene", "threat", "identity_hate", "severe_toxic"];

/** @type {Settings} */
const DEFAULT_SETTINGS = {
  format: 1,
  mode: "highlight",
  sensitivity: 0,
  ignoredCategories: [],
  badge: true,
  port: 18470,
  alwaysWords: [],
  neverWords: [],
  wordSites: [],
  switches: {},
  taught: {},
};

/** @returns {Promise<Settings>} */
async function loadSettings() {
  const { settings = {} } = await chrome.storage.local.get("settings");
  return Object.assign(structuredClone(DEFAULT_SETTINGS), settings);
}

/**
 * For the extension's own pages and background only: in a content script the lock would be the page's.
 * @param {(settings: Settings) => unknown} edit Changes the settings in place.
 */
function editSettings(edit) {
  return navigator.locks.request("settings", async () => {
    const settings = await loadSettings();
    edit(settings);
    await chrome.storage.local.set({ settings });
  });
}

/**
 * @param {string[]} list
 * @param {string} item
 * @param {boolean} isMember
 */
function withMembership(list, item, isMember) {
  return [...list.filter((other) => other !== item), ...(isMember ? [item] : [])];
}
