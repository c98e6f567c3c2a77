import { mountCorrections } from "./correction-list.js";
import { byId, followSettings, keepFresh, save, showServerStatus, showText, translatePage } from "./page.js";
import { mountReadingControls } from "./reading-controls.js";
import { mountSites } from "./site-list.js";

translatePage();
mountReadingControls();
mountSites();
mountCorrections();

const WORD_LISTS = /** @type {const} */ (["alwaysWords", "neverWords"]);
const wordsIn = (/** @type {string} */ id) =>
  byId(id)
    .value.split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
for (const list of WORD_LISTS) byId(list).oninput = () => save((settings) => (settings[list] = wordsIn(list)));

byId("badge").onchange = () => save((settings) => (settings.badge = byId("badge").checked));
const port = byId("port");
port.onchange = () => {
  const chosen = port.valueAsNumber;
  if (port.reportValidity()) void save((settings) => (settings.port = chosen));
};

followSettings((settings) => {
  byId("badge").checked = settings.badge;
  /** @type {[string, string][]} */
  const fields = [
    ["port", String(settings.port)],
    ["alwaysWords", settings.alwaysWords.join("\n")],
    ["neverWords", settings.neverWords.join("\n")],
  ];
  // The field that is being typed in is ahead of what is stored.
  for (const [id, value] of fields) if (!byId(id).matches(":focus") || !document.hasFocus()) byId(id).value = value;
});

void keepFresh(async () => {
  const { model, verified } = await showServerStatus();
  showText("pairing", model ? localized(verified ? "verified" : "unverified", model) : "");
});
