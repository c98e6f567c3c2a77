import {
  byId,
  followSettings,
  keepFresh,
  showChildren,
  showServerStatus,
  showText,
  siteCheckbox,
  translatePage,
  wordsCheckbox,
} from "./page.js";
import { mountReadingControls } from "./reading-controls.js";

/** @param {FrameSummary[]} frames */
function showCounts(frames) {
  const { toxic, clean, pending, unscored } = totalCounts(frames);
  const checked = toxic + clean;
  const unchecked = [unscored && localized("notCheckedCount", unscored), pending && localized("pendingCount", pending)];
  byId("counts").hidden = checked + pending + unscored === 0;
  // Where nothing was checked, "0 toxic" would be a claim.
  showText("count", checked > 0 ? String(toxic) : "?");
  showText("checked", checked > 0 ? localized("toxicOfChecked", checked) : "");
  showText("unchecked", unchecked.filter(Boolean).join(" · "));
  byId("count").classList.toggle("found", toxic > 0);
  byId("previous").disabled = byId("next").disabled = toxic === 0;

  const [topFrame] = frames;
  let note = byId("counts").hidden ? "noComments" : "";
  if (!topFrame) note = "cannotRunHere";
  else if (!topFrame.on) note = switchOf(topFrame.url).isPrivate ? "siteIsPrivate" : "siteIsOff";
  showText("pageNote", note && localized(note));
  byId("teach").disabled = !topFrame?.on;
}

let shownSwitches = "";

/**
 * @param {FrameSummary[]} frames
 * @param {Settings} settings
 */
function showSiteSwitches(frames, settings) {
  const [topFrame] = frames;
  if (!topFrame?.site) return;
  const hasWords = settings.alwaysWords.length + settings.neverWords.length > 0;
  // An embedded comment service is a site of its own.
  const wordSites = new Set(hasWords && topFrame.on ? frames.map((frame) => frame.site).filter(Boolean) : []);
  const switches = [
    { input: siteCheckbox(settings, topFrame.url), label: localized("onForSite", switchOf(topFrame.url).name) },
    ...[...wordSites].map((site) => ({ input: wordsCheckbox(settings, site), label: localized("wordsOnSite", site) })),
  ];
  // Rebuilding them under the pointer would lose a click.
  const shown = String(switches.map(({ input }) => [input.name, input.checked]));
  if (shown === shownSwitches) return;
  shownSwitches = shown;
  byId("siteSwitches").hidden = false;
  showChildren(
    "siteSwitches",
    switches.map(({ input, label }) => build("label", { className: "row" }, input, label)),
  );
}

translatePage();
mountReadingControls();
void keepFresh(async () => void (await showServerStatus()));

const [{ id: tabId = chrome.tabs.TAB_ID_NONE }] = await chrome.tabs.query({ active: true, currentWindow: true });

async function showTab() {
  const [frames, settings] = await Promise.all([askBackground("survey", { tabId }), loadSettings()]);
  showCounts(frames ?? []);
  showSiteSwitches(frames ?? [], settings);
}

void keepFresh(showTab);
followSettings(showTab);
chrome.runtime.onMessage.addListener(
  ({ type }, { tab }) => void (type === "changed" && tab?.id === tabId && showTab()),
);

byId("previous").onclick = () => askBackground("stepTab", { tabId, direction: -1 });
byId("next").onclick = () => askBackground("stepTab", { tabId, direction: 1 });
byId("settings").onclick = () => chrome.runtime.openOptionsPage().then(() => close());
byId("teach").onclick = () => chrome.tabs.sendMessage(tabId, { type: "pick" }).then(() => close());
