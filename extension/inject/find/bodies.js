/* global readComment, composedParent, isOffLimits, AFTER_LAYOUT */
/* exported TrackedBodies, Source */

/** Who found a body. Where two finds overlap, the higher source wins. */
const Source = Object.freeze({ generic: 0, rule: 1, taught: 2 });

/** The comment bodies known in a frame, and what was last reported of each. */
class TrackedBodies {
  /** Up to this many are reported at once, without asking which are on the screen. */
  static #FEW = 30;

  /** @type {Map<Element, {matcher: Matcher, source: number, text?: string, nodes?: (Node | null)[]}>} */
  #bodies = new Map();
  /** @type {Set<HTMLElement>} */
  #unread = new Set();
  #countBySource = [0, 0, 0];
  #listener;

  /** @param {Pick<WatchOptions, "onComment" | "onGone">} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Whether a source has found any words, and not just an empty template. @param {number} source */
  hasTextFrom(source) {
    if (this.#countBySource[source] === 0) return false;
    for (const body of this.#bodies.values()) if (body.source === source && body.text) return true;
    return false;
  }

  /**
   * @param {Element} element
   * @param {Matcher} matcher
   * @param {number} source
   */
  add(element, matcher, source) {
    if (!(element instanceof HTMLElement) || isOffLimits(element)) return;
    const known = this.#bodies.get(element);
    if (known) {
      // The better source takes over without a word to the listener, for whom nothing has changed.
      if (known.source < source) {
        this.#countBySource[known.source]--;
        this.#countBySource[source]++;
        Object.assign(known, { matcher, source });
      }
      return;
    }
    for (const outer of this.#around(element)) {
      const other = this.#bodies.get(outer);
      if (other?.matcher !== matcher && (other?.source ?? 0) > source) return;
      if (other?.source === Source.generic && source !== Source.generic) this.#drop(outer);
      else this.#unread.add(outer);
    }
    this.#bodies.set(element, { matcher, source });
    this.#countBySource[source]++;
    this.#unread.add(element);
  }

  /** Has the bodies that hold a node read again. @param {Node} node */
  touch(node) {
    if (this.#bodies.size > 0) for (const element of this.#around(node)) this.#unread.add(element);
  }

  /** Has the bodies inside an element read again. @param {Element} element */
  touchInside(element) {
    for (const body of this.#bodies.keys()) if (element.contains(body)) this.touch(body);
  }

  dropRemoved() {
    for (const element of this.#bodies.keys()) if (!element.isConnected) this.#drop(element);
  }

  /** @param {number} source */
  dropAllFrom(source) {
    if (this.#countBySource[source] > 0)
      for (const [element, body] of this.#bodies) if (body.source === source) this.#drop(element);
  }

  /**
   * Reads what is new or touched, nearest the screen first, and reports what has changed.
   * @returns {Job}
   */
  *report() {
    let queue = [...this.#unread];
    if (queue.length > TrackedBodies.#FEW) queue = yield* TrackedBodies.#visibleFirst(queue);
    for (const element of queue) {
      this.#unread.delete(element);
      this.#read(element);
      yield;
    }
  }

  /**
   * @param {HTMLElement[]} elements
   * @returns {Job<HTMLElement[]>}
   */
  static *#visibleFirst(elements) {
    yield AFTER_LAYOUT;
    const screenHeight = innerHeight;
    const placed = [];
    for (const element of elements) {
      const { top, bottom, width, height } = element.getBoundingClientRect();
      placed.push({
        element,
        distance: width + height === 0 ? Number.MAX_VALUE : Math.max(top - screenHeight, -bottom, 0),
      });
      if (placed.length % 100 === 0) yield;
    }
    return placed.sort((a, b) => a.distance - b.distance).map(({ element }) => element);
  }

  /**
   * The node itself if it is a body, and the bodies that it lies in.
   * @param {Node} node
   */
  #around(node) {
    /** @type {HTMLElement[]} */
    const around = [];
    for (let at = node instanceof Element ? node : composedParent(node); at; at = composedParent(at)) {
      if (this.#bodies.has(at)) around.push(/** @type {HTMLElement} */ (at));
    }
    return around;
  }

  /** @param {HTMLElement} element */
  #read(element) {
    const body = this.#bodies.get(element);
    if (!body) return;
    if (!element.isConnected || !body.matcher.holds(element) || isOffLimits(element)) return this.#drop(element);
    const { omit } = body.matcher;
    const replies = this.#repliesIn(element);
    const { comment, nodes } = readComment(element, (part) => replies.has(part) || (!!omit && part.matches(omit)));
    // The same words in new nodes are news too: ranges into the old ones are dead.
    if (comment.text === body.text && nodes.every((node, index) => node === body.nodes?.[index])) return;
    Object.assign(body, { text: comment.text, nodes });
    this.#listener.onComment(comment);
  }

  /**
   * The replies nested in a body, each with its author and controls: the largest subtrees that hold another body
   * and none of this one's opening words.
   * @param {HTMLElement} element
   */
  #repliesIn(element) {
    /** @type {Set<Element>} */
    const replies = new Set();
    const nested = element.firstElementChild
      ? [...element.querySelectorAll("*")].filter((part) => this.#bodies.has(part))
      : [];
    if (nested.length === 0) return replies;
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let opening = walker.nextNode();
    while (opening && !opening.nodeValue?.trim()) opening = walker.nextNode();
    for (let reply of nested) {
      while (reply.parentElement && reply.parentElement !== element && !reply.parentElement.contains(opening))
        reply = reply.parentElement;
      replies.add(reply);
    }
    return replies;
  }

  /** @param {Element} element */
  #drop(element) {
    const body = this.#bodies.get(element);
    if (!body) return;
    this.#bodies.delete(element);
    this.#countBySource[body.source]--;
    if (body.text !== undefined) this.#listener.onGone(/** @type {HTMLElement} */ (element));
  }
}
