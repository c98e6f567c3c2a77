/* global VOCABULARY, slotsIn, lineageOf, isAside, commonStep, signatureOf, selectorFor, selectorMatcher, SHADOW_STEP */
/* global composedParent, treesIn, cueInText */
/* exported KnownLayouts */

/** The comment layouts learned on a page, and the elements that they account for. */
class KnownLayouts {
  /** A class this long is the site's own, while `text` or `content` may be anything. */
  static #SHORTEST_TELLING_NAME = 8;

  /** @type {Set<string>} */
  #selectors = new Set();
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

  /** @param {Node} node */
  isInBody(node) {
    for (let at = composedParent(node); at; at = composedParent(at)) if (this.#bodies.has(at)) return true;
    return false;
  }

  /**
   * Inside a known comment, an author and a time are more often its own heading or user card than a reply.
   * @param {Slot} body
   */
  leavesRoomFor(body) {
    const { element } = body.parts[0];
    let host = composedParent(element);
    while (host && !this.#spines.has(host)) host = composedParent(host);
    const hostBody = host && this.#spines.get(host);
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
   * @returns {{matcher: Matcher, bodies: Element[]} | null} Null if the layout is known already.
   */
  adopt({ root, body, itemCount }) {
    const itemLevel = lineageOf(body).length - 1;
    const samples = KnownLayouts.#withOtherParagraphs(body).flatMap(KnownLayouts.#elementsOf);
    const selector = selectorFor(samples, itemLevel);
    // A selector without names fits any table or list, so it holds only where its samples stand.
    const isNameless = !/[.#]|\[(?!class\])/.test(selector);
    if (!isNameless && this.#selectors.has(selector)) return null;
    if (samples.every((sample) => this.#bodies.has(sample))) return null;
    this.#selectors.add(selector);

    const inBody = new Set(slotsIn(body));
    const otherSlots = slotsIn(root).filter((slot) => !inBody.has(slot));
    for (const slot of otherSlots) {
      if (itemCount >= 3 && slot.parts.length >= itemCount * 0.9)
        for (const { element } of slot.parts) this.#fixtures.add(element);
    }
    const lists = new WeakSet(samples.map((sample) => KnownLayouts.#above(sample, itemLevel + 1)));
    const headings = new WeakSet(
      otherSlots.filter((slot) => slot.parts.length > itemCount / 2).flatMap(KnownLayouts.#elementsOf),
    );
    const exact = selectorMatcher(selector);
    const kin = KnownLayouts.#kinSelector(body, otherSlots);
    const inOwnTree = selector.split(SHADOW_STEP).pop() ?? selector;
    const wide = kin ? selectorMatcher(`${inOwnTree}, ${kin}`) : exact;

    /** @param {Element} element */
    const itemOf = (element) => {
      if (!exact.holds(element))
        return element.matches(inOwnTree) || element.querySelector(inOwnTree)
          ? null
          : this.#signedAncestor(element, itemLevel + 2);
      const isPlaced = !isNameless || lists.has(KnownLayouts.#above(element, itemLevel + 1));
      return isPlaced && !headings.has(element) ? KnownLayouts.#above(element, itemLevel) : null;
    };
    for (const sample of samples) headings.delete(sample);

    /** @type {Matcher} */
    const matcher = {
      find: (scope) => wide.find(scope).filter((element) => this.#know(element, itemOf(element))),
      holds: wide.holds,
      omit: KnownLayouts.#omitSelector(body, itemLevel),
    };
    const trees = selector.includes(SHADOW_STEP)
      ? treesIn(document)
      : [/** @type {Scope} */ (samples[0].getRootNode())];
    return { matcher, bodies: trees.flatMap(matcher.find) };
  }

  /** @param {Slot} slot */
  static #elementsOf(slot) {
    return slot.parts.map((part) => part.element);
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
      .map((slot) =>
        selectorFor(KnownLayouts.#elementsOf(slot), itemLevel + 1)
          .split(SHADOW_STEP)
          .pop(),
      )
      .join(", ");
  }

  /**
   * A looser selector, for bodies of the same make in other wrappers: the opening post, a pinned or a nested one.
   * @param {Slot} body
   * @param {Slot[]} otherSlots
   */
  static #kinSelector(body, otherSlots) {
    const lineage = lineageOf(body);
    const marks = lineage.map((slot) => commonStep(KnownLayouts.#elementsOf(slot)).marks);
    // Wrappers that hold nothing but the body stand for it as well as it does.
    const wrappers = lineage.findIndex((slot) => !slot.parent?.isPlain || slot.parent.children.size > 1);
    /** @param {string[]} some */
    const telling = (some) =>
      some.slice(0, 2).filter((mark) => mark.replace(/^.*=|\W/g, "").length >= KnownLayouts.#SHORTEST_TELLING_NAME);
    const own = marks.slice(0, wrappers + 1).flatMap(telling);
    const [mark] = marks[0];
    const [outerMark] = marks
      .slice(1, 4)
      .flatMap((each) => telling(each).slice(0, 1))
      .slice(-1);
    const placed = mark
      ? [marks[1]?.[0] && `${marks[1][0]} > ${mark}`, outerMark && `${outerMark} ${mark}`].filter(Boolean)
      : [];
    // A class that says "comment" is the body's own, while one beside it may be shared with the article.
    const named = own.filter((each) => VOCABULARY.name.comment.test(each));
    /** @type {(a: Slot | null, b: Slot | null, levels?: number) => boolean} */
    const isSameMake = (a, b, levels = 3) =>
      levels === 0 ||
      (!!a?.parent &&
        !!b?.parent &&
        signatureOf(a.parts[0].element) === signatureOf(b.parts[0].element) &&
        isSameMake(a.parent, b.parent, levels - 1));
    const rivals = otherSlots.filter(
      (slot) => !lineage.includes(slot) && slot.parts.length >= body.parts.length / 2 && !isSameMake(slot, body),
    );
    return (named.length > 0 ? named : [...own, ...placed])
      .filter((kin) => !rivals.some(({ parts }) => parts[0].element.matches(kin)))
      .join(", ");
  }

  /**
   * The nearest ancestor that says who wrote an element or when.
   * @param {Element} element
   * @param {number} levels
   */
  #signedAncestor(element, levels) {
    if (this.isInBody(element) || element.querySelector("h1") || element.closest("a") || isAside(element, levels + 2))
      return null;
    for (
      let at = element;
      levels-- > 0 && at.parentElement && at.parentElement !== document.body;
      at = at.parentElement
    ) {
      const isSigned = [...at.parentElement.children].some(
        (sibling) => sibling !== at && !this.#spines.has(sibling) && KnownLayouts.#isSignature(sibling),
      );
      if (isSigned) return at.parentElement;
    }
    return null;
  }

  /** @param {Element} element */
  static #isSignature(element) {
    const signs = 'time, [class*="avatar" i], [class*="author" i], [class*="user" i]';
    if (element.matches(signs) || element.querySelector(signs)) return true;
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let left = 50; left > 0 && walker.nextNode(); left--) {
      if (cueInText(walker.currentNode.nodeValue?.trim() ?? "") === "time") return true;
    }
    return false;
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
