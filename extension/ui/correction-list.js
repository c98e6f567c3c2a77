import { byId, showChildren } from "./page.js";

/** @typedef {Correction & {site: string}} SiteCorrection */

async function correctedSites() {
  const keys = Object.keys(await chrome.storage.local.get(null));
  return keys.filter((key) => key.startsWith(CORRECTIONS_PREFIX)).map((key) => key.slice(CORRECTIONS_PREFIX.length));
}

/** @returns {Promise<SiteCorrection[]>} Newest first. */
async function allCorrections() {
  const bySite = (await correctedSites()).map(async (site) =>
    (await loadCorrections(site)).map((item) => ({ ...item, site })),
  );
  return (await Promise.all(bySite)).flat().sort((a, b) => b.time - a.time);
}

/** @param {Correction[]} corrections */
function toCsv(corrections) {
  const rows = corrections.map(({ text, toxic }) => {
    // Spreadsheets run a cell that starts like a formula, quoted or not.
    const inert = /^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
    return `"${inert.replaceAll('"', '""')}",${Number(toxic)}\r\n`;
  });
  // Without the byte order mark Excel garbles Chinese.
  return `\ufefftext,toxic\r\n${rows.join("")}`;
}

/** @param {SiteCorrection} correction */
function correctionRow({ text, toxic, site }) {
  return build(
    "tr",
    {},
    build("th", { scope: "row" }, build("div", { className: "text", dir: "auto" }, text)),
    build("td", { className: toxic ? "alert" : "" }, localized(toxic ? "toxic" : "clean")),
    build("td", { className: "note" }, site),
    build(
      "td",
      {},
      build("button", { name: "delete", onclick: () => saveCorrection(site, text, null) }, localized("delete")),
    ),
  );
}

async function showCorrections() {
  const corrections = await allCorrections();
  const isEmpty = corrections.length === 0;
  byId("corrections").hidden = byId("export").disabled = byId("deleteAll").disabled = isEmpty;
  byId("noCorrections").hidden = !isEmpty;
  showChildren("correctionRows", corrections.map(correctionRow));
}

export function mountCorrections() {
  chrome.storage.local.onChanged.addListener((changes) => {
    if (Object.keys(changes).some((key) => key.startsWith(CORRECTIONS_PREFIX))) void showCorrections();
  });
  void showCorrections();

  byId("export").onclick = async () => {
    const href = URL.createObjectURL(new Blob([toCsv(await allCorrections())], { type: "text/csv" }));
    build("a", { href, download: "toxlens-corrections.csv" }).click();
  };
  byId("deleteAll").onclick = async () => {
    if (!confirm(localized("confirmDeleteAll", (await allCorrections()).length))) return;
    await chrome.storage.local.remove((await correctedSites()).map((site) => CORRECTIONS_PREFIX + site));
  };
}
