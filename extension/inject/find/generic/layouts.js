/* global VOCABULARY, slotsIn, lineageOf, elementsOf, kinSelector, signedAncestor, selectorFor, selectorMatcher */
/* global SHADOW_STEP, composedParent, treesIn */
/* exported KnownLayouts */

/** The comment layouts learned on a page, and the elements that they account for. */
class KnownLayouts {
  static #SHORTEST_SENTENCE = 30;

  /** @type {WeakSet<Element>} */
  #bodies = new WeakSet();
  /** Each body's ancestors within its own comment, with that body. @type {WeakMap<Element, Element>} */
  #spines = new WeakMap();
  /** What nearly every comment of a layout has, and so is no reply to it. @type {WeakSet<Element>} */
  #fixtures = new WeakSet();

  /** Whether an element is a known body or leads to one, so that no other comment can be it. @param {Element} element */
  isCeiling(element) {
    return this.#spines.has(element);
  }

  /** Whether a cue belongs to a known comment's own heading, controls or text. @param {Element} cue */
  explains(cue) {
    return this.#spines.has(cue) || this.#fixtures.has(cue) || this.isInBody(cue);
  }

  /** @param {Node} node */
  isInBody(node) {
    for (let at = composedParent(node); at; at = composedParent(at)) if (this.#bodies.has(at)) return true;
    return false;
  }

  /** The body of the known comment that an element lies in. @param {Element} element */
  bodyAbove(element) {
    let host = composedParent(element);
    while (host && !this.#spines.has(host)) host = composedParent(host);
    return host ? this.#spines.get(host) : undefined;
  }

  /**
   * Inside a known comment, an author and a time are more often its own heading or user card than a reply.
   * @param {Slot} body
   */
  leavesRoomFor(body) {
    const { element } = body.parts[0];
    const hostBody = this.bodyAbove(element);
    if (!hostBody) return true;
    const { furniture, author } = VOCABULARY.name;
    const comesFirst =
      !VOCABULARY.name.body.test(body.names) &&
      element.compareDocumentPosition(hostBody) === Node.DOCUMENT_POSITION_FOLLOWING;
    const isCard = lineageOf(body).some(({ names }) => furniture.test(names) || author.test(names));
    return !comesFirst && !isCard && !body.parts.every((part) => this.#fixtures.has(part.element));
  }

  /**
   * Turns a sample of comments into a matcher for all of their kind.
   * @param {Candidate} candidate
   * @returns {{matcher: Matcher, trees: Scope[]} | null} Null if the layout is known already.
   */
  adopt({ root, body, itemCount }) {
    const itemLevel = lineageOf(body).length - 1;
    const samples = KnownLayouts.#withOtherParagraphs(body).flatMap(elementsOf);
    if (samples.every((sample) => this.#bodies.has(sample))) return null;
    const selector = selectorFor(samples, itemLevel);
    // A selector without names fits any table or list, so it holds only where its samples stand.
    const isNameless = !/[.#]|\[(?!class\])/.test(selector);

    const inBody = new Set(slotsIn(body));
    const otherSlots = slotsIn(root).filter((slot) => !inBody.has(slot));
    /** @param {number} share */
    const commonParts = (share) =>
      otherSlots.filter((slot) => slot.parts.length > itemCount * share).flatMap(elementsOf);
    if (itemCount >= 3) for (const element of commonParts(0.85)) this.#fixtures.add(element);
    const headings = new WeakSet(commonParts(0.5));
    for (const sample of samples) {
      headings.delete(sample);
      this.#know(sample, KnownLayouts.#above(sample, itemLevel));
    }

    const matcher = this.#matcherFor({
      selector,
      kin: kinSelector(body, otherSlots),
      omit: body.isPlain ? "" : KnownLayouts.#omitSelector(body, itemLevel),
      itemLevel,
      headings,
      lists: isNameless ? new WeakSet(samples.map((sample) => KnownLayouts.#above(sample, itemLevel + 1))) : null,
    });
    const trees = selector.includes(SHADOW_STEP)
      ? treesIn(document)
      : [/** @type {Scope} */ (samples[0].getRootNode())];
    return { matcher, trees };
  }

  /**
   * Apart from `adopt`, so that the matcher keeps none of the sample's elements alive.
   * @param {object} layout
   * @param {string} layout.selector
   * @param {string} layout.kin
   * @param {string} layout.omit
   * @param {number} layout.itemLevel How many steps above a body its whole comment is.
   * @param {WeakSet<Element>} layout.headings Elements that the selector may fit, and that are known not to be bodies.
   * @param {WeakSet<Element> | null} layout.lists The only parents that comments may have, if limited.
   * @returns {Matcher}
   */
  #matcherFor({ selector, kin, omit, itemLevel, headings, lists }) {
    const exact = selectorMatcher(selector);
    const inOwnTree = selector.split(SHADOW_STEP).pop() ?? selector;
    const wide = kin ? selectorMatcher(`${inOwnTree}, ${kin}`) : exact;

    /** @param {Element} element */
    const itemOf = (element) => {
      if (exact.holds(element)) {
        const isPlaced = lists?.has(KnownLayouts.#above(element, itemLevel + 1)) ?? true;
        return isPlaced && !headings.has(element) ? KnownLayouts.#above(element, itemLevel) : null;
      }
      if (element.matches(inOwnTree) || element.querySelector(inOwnTree) || this.isInBody(element)) return null;
      return signedAncestor(element, itemLevel + 2, (sibling) => this.#spines.has(sibling));
    };
    /** @param {Element} element */
    const accept = (element) => this.#know(element, itemOf(element));

    return {
      find: (scope) => wide.find(scope).filter(accept),
      holds: wide.holds,
      is: (element) => wide.holds(element) && accept(element),
      omit,
    };
  }

  /**
   * @param {Element} element
   * @param {number} levels
   * @returns {Element}
   */
  static #above(element, levels) {
    return levels === 0 ? element : KnownLayouts.#above(composedParent(element) ?? element, levels - 1);
  }

  /** Where bare paragraphs stand beside the author's name, each is a body. @param {Slot} body */
  static #withOtherParagraphs(body) {
    /** @param {Slot} slot */
    const isParagraph = (slot) => slot.isPlain && slot.parts[0].element.matches("p:not([class])");
    return isParagraph(body) ? [...(body.parent?.children.values() ?? [])].filter(isParagraph) : [body];
  }

  /**
   * Selects the name, time and controls that share a body's element.
   * @param {Slot} body
   * @param {number} itemLevel
   */
  static #omitSelector(body, itemLevel) {
    return [...body.children.values()]
      .filter((slot) => !slot.isPlain && slot.parts.length > body.parts.length / 2)
      .filter((slot) => slot.parts.some((part) => part.prose < KnownLayouts.#SHORTEST_SENTENCE))
      .map((slot) =>
        selectorFor(elementsOf(slot), itemLevel + 1)
          .split(SHADOW_STEP)
          .pop(),
      )
      .join(", ");
  }

  /**
   * @param {Element} body
   * @param {Element | null} item
   */
  #know(body, item) {
    if (!item) return false;
    this.#bodies.add(body);
    for (let at = /** @type {Element | null} */ (body); at && !this.#spines.has(at); at = composedParent(at)) {
      this.#spines.set(at, body);
      if (at === item) break;
    }
    return true;
  }
}
