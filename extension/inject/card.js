/**
 * @typedef {object} CardContent
 * @property {Verdict} [verdict]
 * @property {string} [note]
 * @property {{label: string, run: () => void}[]} [actions]
 */

/** The box with a verdict's details. It is in the page only while it shows, and its content is closed to the page. */
class DetailCard {
  static #GAP = 8;

  #host = document.createElement("toxlens-card");
  #root = this.#host.attachShadow({ mode: "closed" });
  #box = build("section", {
    popover: "manual",
    role: "dialog",
    ariaLabel: "toxlens",
    tabIndex: -1,
    lang: localized("language"),
  });
  /** @type {Element | Range | null} */
  anchor = null;

  constructor() {
    adoptSheet(this.#root, styleSheetOf(CARD_CSS));
    this.#root.append(this.#box);
    document.addEventListener("scroll", () => this.#place(), { capture: true, passive: true });
  }

  get hasFocus() {
    return this.#root.activeElement !== null;
  }

  /** @param {EventTarget | null} target As an event outside the card names it. */
  owns(target) {
    return target === this.#host;
  }

  /**
   * @param {Element | Range} anchor
   * @param {CardContent} content
   */
  show(anchor, { verdict, note, actions = [] }) {
    const hadFocus = this.hasFocus;
    this.anchor = anchor;
    this.#box.className = verdict?.state ?? "";
    this.#box.replaceChildren(
      ...(verdict ? DetailCard.#details(verdict) : []),
      ...(note ? [build("p", {}, note)] : []),
      build(
        "footer",
        {},
        ...actions.map(({ label, run }) => build("button", { onclick: (event) => event.isTrusted && run() }, label)),
      ),
    );
    this.#box.ariaDescription = Array.from(
      this.#box.querySelectorAll("header > *, p"),
      (part) => part.textContent,
    ).join(". ");
    // Everything outside a modal dialog is inert.
    const parent = document.querySelector("dialog:modal") ?? document.documentElement;
    if (this.#host.parentNode !== parent) parent.append(this.#host);
    this.#box.togglePopover(true);
    this.#place();
    if (hadFocus) this.focus();
  }

  focus() {
    (this.#box.querySelector("button") ?? this.#box).focus({ preventScroll: true });
  }

  hide() {
    this.anchor = null;
    this.#host.remove();
  }

  /** @param {Verdict} verdict */
  static #details({ state, score, categories = {}, reason, fallback }) {
    const rows = Object.entries(categories)
      .sort((a, b) => b[1] - a[1])
      .flatMap(([name, share]) => {
        const bar = build("span", { className: "bar" });
        bar.style.setProperty("--share", percentOf(share));
        return [
          build("dt", {}, categoryName(name)),
          build("dd", {}, bar, build("span", { className: "percent" }, percentOf(share))),
        ];
      });
    return [
      build(
        "header",
        {},
        build("strong", {}, localized(state)),
        build("span", {}, score === undefined ? "" : localized("score", percentOf(score))),
      ),
      build("dl", {}, ...rows),
      ...[reason, fallback && "scoredByFallback"].flatMap((name) => (name ? [build("p", {}, localized(name))] : [])),
    ];
  }

  /** Below the anchor, or above it where there is no room, and on screen for as long as the anchor is. */
  #place() {
    if (!this.anchor) return;
    const gap = DetailCard.#GAP;
    const { left, top, bottom } = this.anchor.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.#box;
    const goesAbove = bottom + gap + height > innerHeight && top - gap - height >= 0;
    const y = goesAbove ? top - gap - height : bottom + gap;
    this.#box.style.visibility = bottom < 0 || top > innerHeight ? "hidden" : "";
    this.#box.style.left = `${Math.max(gap, Math.min(left, innerWidth - width - 3 * gap))}px`;
    this.#box.style.top = `${Math.max(0, Math.min(y, innerHeight - height - gap))}px`;
  }
}
