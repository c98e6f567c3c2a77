/* global shadowRootOf */
/* exported PageChanges */

/** @typedef {Element | Document | ShadowRoot} Scope */

/** Collects what has changed in the document and in every shadow root inside it. */
class PageChanges {
  static #OBSERVED = {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["alt", "class", "hidden", "contenteditable"],
  };
  /** No selector names custom elements. This leaves out common tags that cannot be hosts, and running text. */
  static #MAY_BE_HOST =
    ":not(a, li, span:not(:empty), td, tr, img, :is(p, h2, h3, h4):not(:empty), ul, br, i, b, path, svg, sup, th, " +
    "option, script, link, meta, button, input, label, em, strong, cite, code, dd, dt, g, use, source, picture)";
  static #FIRST_POLL_MS = 100;
  static #SLOWEST_POLL_MS = 2000;

  #pending = PageChanges.#nothing();
  /** Attaching a shadow root is no mutation, so likely hosts are polled. @type {Set<Element>} */
  #awaitedHosts = new Set();
  #pollDelay = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #observer = new MutationObserver((records) => this.#record(records));
  #onChange;

  static #nothing() {
    return {
      /** @type {Set<Node>} */ added: new Set(),
      /** @type {Set<Node>} */ edited: new Set(),
      /** @type {Set<Element>} */ reclassed: new Set(),
      /** @type {Set<Element>} */ madeEditable: new Set(),
      anyRemoved: false,
    };
  }

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#enter(document);
  }

  stop() {
    this.#observer.disconnect();
    clearTimeout(this.#timer);
  }

  /** Hands over the changes since the last call. Of new subtrees that lie in one another, only the outermost. */
  take() {
    const { added, ...rest } = this.#pending;
    this.#pending = PageChanges.#nothing();
    const outermost = [...added].filter((node) => {
      for (let at = node.parentNode; at; at = at.parentNode) if (added.has(at)) return false;
      return node.isConnected;
    });
    return {
      ...rest,
      added: /** @type {Scope[]} */ (outermost.filter((node) => !(node instanceof CharacterData))),
      texts: outermost.filter((node) => node instanceof Text),
    };
  }

  /**
   * Observes the shadow roots in a new subtree.
   * @param {Scope} scope
   * @param {(root: ShadowRoot) => void} onRoot
   * @returns {Job}
   */
  *findShadowRoots(scope, onRoot) {
    const elements = scope.querySelectorAll(PageChanges.#MAY_BE_HOST);
    for (let index = scope instanceof Element ? -1 : 0; index < elements.length; index++) {
      const root = this.#rootOf(index < 0 ? /** @type {Element} */ (scope) : elements[index]);
      if (root) {
        this.#observer.observe(root, PageChanges.#OBSERVED);
        onRoot(root);
      }
      if (index % 500 === 499) yield;
    }
  }

  /** @param {Document | ShadowRoot} root */
  #enter(root) {
    this.#observer.observe(root, PageChanges.#OBSERVED);
    this.#pending.added.add(root);
    this.#onChange();
  }

  /** @param {Element} element */
  #rootOf(element) {
    const tag = element.localName;
    const isCustom = tag.includes("-");
    // Asking for a closed root is slow, so only likely hosts are asked.
    const isEmptyBox =
      (tag === "div" || tag === "section") && !element.firstElementChild && !element.textContent.trim();
    if (!isCustom && !isEmptyBox) return element.shadowRoot;
    const root = shadowRootOf(element);
    if (!root && (isCustom ? !element.matches(":defined") : element.id || /comment/i.test(element.className))) {
      this.#awaitedHosts.add(element);
      if (this.#timer === undefined) this.#pollAfter(PageChanges.#FIRST_POLL_MS);
    }
    return root;
  }

  /** @param {number} delay */
  #pollAfter(delay) {
    this.#pollDelay = Math.min(delay, PageChanges.#SLOWEST_POLL_MS);
    this.#timer = setTimeout(() => this.#poll(), this.#pollDelay);
  }

  #poll() {
    for (const host of this.#awaitedHosts) {
      const root = shadowRootOf(host);
      if (root) this.#enter(root);
      const isSettled = host.localName.includes("-")
        ? host.matches(":defined")
        : host.firstChild && host.textContent.trim();
      if (root || isSettled || !host.isConnected) this.#awaitedHosts.delete(host);
    }
    this.#timer = undefined;
    if (this.#awaitedHosts.size > 0) this.#pollAfter(this.#pollDelay * 2);
  }

  /** @param {MutationRecord[]} records */
  #record(records) {
    const pending = this.#pending;
    for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
      pending.edited.add(target);
      if (type === "childList") {
        pending.anyRemoved ||= removedNodes.length > 0;
        for (const node of addedNodes) pending.added.add(node);
      } else if (type === "characterData") {
        pending.added.add(target);
      } else if (attributeName === "class") {
        pending.reclassed.add(/** @type {Element} */ (target));
      } else if (attributeName === "contenteditable") {
        // Once editing ends, the bodies inside count as new.
        pending.madeEditable.add(/** @type {Element} */ (target));
        pending.added.add(target);
      }
    }
    this.#onChange();
  }
}
