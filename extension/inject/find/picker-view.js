/* exported PickerView */

/** What the picker draws over the page: its hint, and frames around what would match. */
class PickerView {
  static #MOST_FRAMES = 200;

  // Styles are set through the CSSOM, which a page's content security policy does not block.
  #host = PickerView.#box(
    "all: initial; position: fixed; inset: 0; z-index: 2147483647; pointer-events: none; overflow: hidden",
  );
  #frames = PickerView.#box("");
  #bar = PickerView.#box(
    "position: absolute; top: 12px; left: 50%; translate: -50%; width: max-content; max-width: calc(100% - 56px); " +
      "display: flex; gap: 12px; align-items: center; padding: 10px 16px; border: 1px solid #fff; border-radius: 10px; " +
      "background: #1b2333; color: #fff; font: 14px/1.4 system-ui, sans-serif; box-shadow: 0 4px 16px #0006; outline: none",
  );
  #count = PickerView.#box(
    "padding: 1px 10px; border-radius: 10px; background: #2459d6; font-weight: 600; white-space: nowrap",
  );
  #spoken = PickerView.#box("position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)");
  #focusedBefore = document.activeElement;

  /** @param {string} css */
  static #box(css) {
    const box = document.createElement("div");
    box.style.cssText = css;
    return box;
  }

  /** @param {string} hint */
  constructor(hint) {
    const status = PickerView.#box("");
    status.role = "status";
    status.append(this.#count, this.#spoken);
    // As an application, so that screen readers pass the arrow keys on.
    Object.assign(this.#bar, { role: "application", ariaLabel: hint, tabIndex: -1 });
    this.#bar.append(hint, status);
    this.#host.attachShadow({ mode: "closed" }).append(this.#frames, this.#bar);
    this.#host.dataset.toxlensPicker = "";
    // The top layer puts it above the modal dialogs that some sites show comments in.
    this.#host.popover = "manual";
    document.documentElement.append(this.#host);
    this.#host.showPopover();
    this.show(null, []);
    if (window === top) this.#bar.focus({ preventScroll: true });
  }

  /**
   * @param {Element | null} target
   * @param {Element[]} matches
   */
  show(target, matches) {
    this.#count.textContent = `× ${matches.length}`;
    this.#spoken.textContent = target?.textContent?.trim().slice(0, 120) ?? "";
    const frames = matches
      .map((match) => ({ isTarget: match === target, box: match.getBoundingClientRect() }))
      .filter(({ box }) => box.bottom > 0 && box.top < innerHeight && box.width > 0)
      .slice(0, PickerView.#MOST_FRAMES)
      .map(({ isTarget, box }) =>
        PickerView.#box(
          `position: absolute; left: ${box.left}px; top: ${box.top}px; width: ${box.width}px; height: ${box.height}px; ` +
            `border-radius: 3px; background: #3b78ff22; outline: ${isTarget ? "3px solid" : "2px dashed"} #3b78ff`,
        ),
      );
    this.#frames.replaceChildren(...frames);
  }

  remove() {
    this.#host.remove();
    if (this.#focusedBefore instanceof HTMLElement) this.#focusedBefore.focus({ preventScroll: true });
  }
}
