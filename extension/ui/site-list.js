import { byId, followSettings, save, showChildren, siteCheckbox, wordsCheckbox } from "./page.js";

/** @param {string} name A site, or a private corner of one. */
const addressOf = (name) => (name === "file" ? "file:///" : `https://${name}`);

/**
 * @param {Settings} settings
 * @param {string} name
 */
function siteRow(settings, name) {
  const on = siteCheckbox(settings, addressOf(name));
  on.ariaLabel = localized("onForSite", name);
  const words = wordsCheckbox(settings, name);
  words.ariaLabel = localized("wordsOnSite", name);
  // Words are by site, since all of a site's pages can read one another.
  words.hidden = name.includes("/");

  const lessons = Object.hasOwn(settings.taught, name) ? settings.taught[name] : [];
  const forget = build(
    "button",
    {
      hidden: lessons.length === 0,
      title: lessons.join("\n"),
      onclick: () => save(({ taught }) => delete taught[name]),
    },
    localized("forgetTaught", lessons.length),
  );
  const reset = build("button", {}, localized("reset"));
  reset.onclick = () =>
    save((edited) => {
      delete edited.switches[name];
      delete edited.taught[name];
      edited.wordSites = withMembership(edited.wordSites, name, false);
    });
  return build(
    "tr",
    {},
    build("th", { scope: "row" }, name),
    ...[on, words, forget, reset].map((control) => build("td", {}, control)),
  );
}

/** The sites for which the user has chosen anything. */
export function mountSites() {
  followSettings((settings) => {
    const names = [
      ...new Set([...Object.keys(settings.switches), ...settings.wordSites, ...Object.keys(settings.taught)]),
    ].sort();
    byId("sites").hidden = names.length === 0;
    showChildren(
      "siteRows",
      names.map((name) => siteRow(settings, name)),
    );
  });

  const input = byId("newSite");
  input.oninput = () => input.setCustomValidity("");
  byId("addSite").onsubmit = (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    const address = typed.includes("://") ? typed : addressOf(typed);
    const { name } = switchOf(address);
    if (!/^[\w.:/[\]-]+$/.test(name)) {
      input.setCustomValidity(localized("badSite"));
      input.reportValidity();
      return;
    }
    input.value = "";
    void save((settings) => (settings.switches[name] = isSwitchedOn(settings, address)));
  };
}
