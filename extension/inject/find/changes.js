/* global shadowRootOf */
/* exported PageChanges */

/** @typedef {Element | Document | ShadowRoot} Scope */

/** Collects what has changed in the document and in every shadow root inside it. */
class PageChanges {
  static #OBSERVED = { subtree: true, childList: true, characterData: true, attributeFilter: ["alt", "class", "contenteditable"] };
  static #FIRST_POLL_MS = 100;
  static #SLOWEST_POLL_MS = 2000;

  /** Subtrees that are new. @type {Set<Scope>} */
  added = new Set([document]);
  /** Nodes whose own text or children have changed. @type {Set<Node>} */
  edited = new Set();
  /** Elements whose attributes have changed. @type {Set<Node>} */
  restyled = new Set();
  anyRemoved = false;

  /** @type {WeakMap<Element, ShadowRoot>} */
  #roots = new WeakMap();
  /** Attaching a shadow root is no mutation, so likely hosts are polled. @type {Set<Element>} */
  #awaitedHosts = new Set();
  #pollDelay = PageChanges.#FIRST_POLL_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pollTimer;
  #observer = new MutationObserver((records) => this.#record(records));
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#observer.observe(document, PageChanges.#OBSERVED);
  }

  stop() {
    this.#observer.disconnect();
    clearTimeout(this.#pollTimer);
  }

  /**
   * The shadow root that was found on an element, without asking the browser again.
   * @param {Element} host
   */
  rootOf(host) {
    return this.#roots.get(host);
  }

  /**
   * Observes the shadow roots in a new subtree, and queues each as added.
   * @param {Scope} scope
   * @returns {Job}
   */
  *enterShadowRoots(scope) {
    if (scope instanceof Element) this.#inspect(scope);
    const elements = scope.querySelectorAll(":not(a, li, td, tr, img, br, i, b, option, path, script, link, meta)");
    for (let index = 0; index < elements.length; index++) {
      this.#inspect(elements[index]);
      if (index % 500 === 499) yield;
    }
  }

  /** @param {Element} element */
  #inspect(element) {
    const tag = element.localName;
    const isCustom = tag.includes("-");
    // Asking for a closed root is slow, so only likely hosts are asked.
    const isLikelyHost = isCustom || ((tag === "div" || tag === "section") && !element.firstElementChild && !element.textContent?.trim());
    const root = isLikelyHost ? shadowRootOf(element) : element.shadowRoot;
    if (root) {
      this.#enter(root);
    } else if (isLikelyHost && (isCustom ? !element.matches(":defined") : element.id || /comment/i.test(element.className))) {
      this.#awaitedHosts.add(element);
      this.#pollTimer ??= setTimeout(() => this.#poll(), (this.#pollDelay = PageChanges.#FIRST_POLL_MS));
    }
  }

  /** @param {ShadowRoot} root */
  #enter(root) {
    this.#roots.set(root.host, root);
    this.#observer.observe(root, PageChanges.#OBSERVED);
    this.added.add(root);
  }

  #poll() {
    for (const host of this.#awaitedHosts) {
      const root = shadowRootOf(host);
      if (root) {
        this.#enter(root);
        this.#onChange();
      }
      const isSettled = host.localName.includes("-") ? host.matches(":defined") : host.firstElementChild;
      if (root || isSettled || !host.isConnected) this.#awaitedHosts.delete(host);
    }
    this.#pollDelay = Math.min(this.#pollDelay * 2, PageChanges.#SLOWEST_POLL_MS);
    this.#pollTimer = this.#awaitedHosts.size > 0 ? setTimeout(() => this.#poll(), this.#pollDelay) : undefined;
  }

  /** @param {MutationRecord[]} records */
  #record(records) {
    for (const record of records) {
      (record.type === "attributes" ? this.restyled : this.edited).add(record.target);
      if (record.type !== "childList") continue;
      this.anyRemoved ||= record.removedNodes.length > 0;
      for (const node of record.addedNodes) if (node instanceof Element) this.added.add(node);
    }
    this.#onChange();
  }
}
