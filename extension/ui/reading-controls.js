import { byId, checkbox, followSettings, save } from "./page.js";

/** @type {Mode[]} */
const MODES = ["highlight", "blur", "collapse"];
const LOWEST_SENSITIVITY = -2;

/** Fills `#reading` with the controls for mode, sensitivity and categories. */
export function mountReadingControls() {
  const modes = MODES.map((mode) =>
    build("input", {
      type: "radio",
      name: "mode",
      value: mode,
      className: "unseen",
      onchange: () => save((settings) => (settings.mode = mode)),
    }),
  );
  const level = build("span", { ariaHidden: "true" });
  const slider = build("input", { type: "range", id: "sensitivity", min: String(LOWEST_SENSITIVITY), max: "2" });
  slider.oninput = () => save((settings) => (settings.sensitivity = slider.valueAsNumber));
  const categories = CATEGORIES.map((name) =>
    checkbox(
      name,
      true,
      (settings, isMarked) =>
        (settings.ignoredCategories = withMembership(settings.ignoredCategories, name, !isMarked)),
    ),
  );

  byId("reading").append(
    build(
      "fieldset",
      {},
      build("legend", {}, localized("mode")),
      build(
        "div",
        { className: "segments" },
        ...modes.map((input) => build("label", {}, input, localized(`mode_${input.value}`))),
      ),
    ),
    build(
      "label",
      {},
      build("span", { className: "label" }, build("span", {}, localized("sensitivity")), level),
      slider,
    ),
    build(
      "div",
      {},
      build(
        "fieldset",
        { id: "categories" },
        build("legend", {}, localized("categories")),
        build(
          "div",
          { className: "choices" },
          ...categories.map((input) =>
            build("label", { className: "row" }, input, localized(`category_${input.name}`)),
          ),
        ),
      ),
      build("p", { id: "categoriesNote", className: "note", hidden: true }),
    ),
  );

  followSettings((settings) => {
    for (const input of modes) input.checked = input.value === settings.mode;
    for (const input of categories) input.checked = !settings.ignoredCategories.includes(input.name);
    slider.valueAsNumber = settings.sensitivity;
    slider.ariaValueText = level.textContent = localized(`sensitivity_${settings.sensitivity - LOWEST_SENSITIVITY}`);
  });
}
