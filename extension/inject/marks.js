/** Shows verdicts through attributes and highlight ranges alone: the page's nodes stay as they are. */
class MarkPainter {
  /** The page's own values of the attributes that a mark has set. @type {WeakMap<Element, Map<string, string | null>>} */
  #originals = new WeakMap();
  /** @type {WeakMap<Element, StaticRange[]>} */
  #ranges = new WeakMap();
  /** @type {WeakSet<Node>} */
  #styledRoots = new WeakSet();
  #highlight = new Highlight();
  #sheet = styleSheetOf(markCss());
  #onNewRoot;

  /** @param {(root: Document | ShadowRoot) => void} onNewRoot */
  constructor(onNewRoot) {
    this.#onNewRoot = onNewRoot;
  }

  /**
   * @param {FoundComment} comment
   * @param {Verdict} verdict
   * @param {Mode} mode
   */
  paint({ element, rangesFor }, verdict, mode) {
    this.#style(element, verdict.state);
    const isToxic = verdict.state === "toxic";
    const isVeiled = isToxic && mode !== "highlight";
    this.#setAttributes(element, {
      "data-toxlens": verdict.state,
      ...(isKeyboardStop(verdict) && { tabindex: "0", "aria-description": MarkPainter.#spoken(verdict, isVeiled) }),
      // A screen reader reads a button's label in place of its content.
      ...(isVeiled && { "data-toxlens-veil": mode, role: "button", "aria-label": localized("veiled") }),
    });
    this.#setRanges(
      element,
      isToxic && !isVeiled ? (verdict.words ?? []).flatMap(([start, end]) => rangesFor(start, end)) : [],
    );
  }

  /** @param {Element} element */
  clear(element) {
    this.#setAttributes(element, {});
    this.#setRanges(element, []);
  }

  /**
   * @param {Verdict} verdict
   * @param {boolean} isVeiled
   */
  static #spoken({ score, categories = {} }, isVeiled) {
    const reached = Object.keys(categories).filter((name) => categories[name] >= 0.5);
    const scoreText = score === undefined ? "" : localized("score", percentOf(score));
    return [scoreText, ...reached.map(categoryName), isVeiled ? "" : localized("enterForActions")]
      .filter(Boolean)
      .join(", ");
  }

  /**
   * @param {Element} element
   * @param {MarkState} state
   */
  #style(element, state) {
    const root = element.getRootNode();
    if (!(root instanceof Document || root instanceof ShadowRoot)) return;
    // `document.open()` keeps the document, but takes its listeners along with its root element.
    const identity = root instanceof Document ? root.documentElement : root;
    const isNew = !this.#styledRoots.has(identity);
    // A page that assigns its own adopted sheets drops ours.
    if (isNew || state === "toxic") adoptSheet(root, this.#sheet);
    if (!isNew) return;
    this.#styledRoots.add(identity);
    this.#onNewRoot(root);
  }

  /**
   * A copy of a marked element arrives with our attributes, which must not pass for the page's own.
   * @param {Element} element
   * @returns {Map<string, string | null>}
   */
  static #inherited(element) {
    const names = ["data-toxlens"];
    if (element.getAttribute("data-toxlens") === "toxic") names.push("tabindex", "aria-description");
    if (element.hasAttribute("data-toxlens-veil")) names.push("data-toxlens-veil", "role", "aria-label");
    return new Map(names.map((name) => [name, null]));
  }

  /**
   * Sets these attributes, and gives the page back those that an earlier mark had set.
   * @param {Element} element
   * @param {Record<string, string>} attributes
   */
  #setAttributes(element, attributes) {
    const originals = this.#originals.get(element) ?? MarkPainter.#inherited(element);
    this.#originals.set(element, originals);
    for (const [name, original] of originals) {
      if (name in attributes) continue;
      if (original === null) element.removeAttribute(name);
      else element.setAttribute(name, original);
      originals.delete(name);
    }
    for (const [name, value] of Object.entries(attributes)) {
      const current = element.getAttribute(name);
      if (!originals.has(name)) originals.set(name, current);
      if (current !== value) element.setAttribute(name, value);
    }
  }

  /**
   * @param {Element} element
   * @param {Range[]} ranges
   */
  #setRanges(element, ranges) {
    for (const range of this.#ranges.get(element) ?? []) this.#highlight.delete(range);
    this.#ranges.delete(element);
    if (ranges.length === 0) return;
    // Live ranges would be updated at every change to the page.
    const fixed = ranges.map((range) => new StaticRange(range));
    this.#ranges.set(element, fixed);
    for (const range of fixed) this.#highlight.add(range);
    if (!CSS.highlights.has("toxlens")) CSS.highlights.set("toxlens", this.#highlight);
  }
}

/** @param {number} share */
function percentOf(share) {
  return `${Math.round(share * 100)}%`;
}

/** @param {string} name A category of the bundle, which may be one that the interface has no word for. */
function categoryName(name) {
  return CATEGORIES.includes(name) ? localized(`category_${name}`) : name;
}
