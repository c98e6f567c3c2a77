/* global SITE_RULES, BLOCK_TAGS */
/* exported selectorMatcher, isValidPath, rulesFor, matchersOf, SHADOW_STEP */

/**
 * One way of recognising comment bodies.
 * @typedef {object} Matcher
 * @property {(scope: Element | Document | ShadowRoot) => Element[]} find Bodies in or around `scope`, in its own tree.
 * @property {(element: Element) => boolean} holds Whether a body that it found is still one.
 * @property {(element: Element) => boolean} [is] Whether any element is a body, where that can be told from it alone.
 * @property {string} [omit] Selects the parts of a body that are not its author's words.
 */

const SHADOW_STEP = " >>> ";

/**
 * @param {string} path A selector, in which `host >>> selector` steps into a shadow root.
 * @param {string} [omit]
 * @returns {Matcher}
 */
function selectorMatcher(path, omit) {
  const [selector, ...hostSelectors] = path.split(SHADOW_STEP).reverse();

  /** @param {Element} element */
  function hostsMatch(element) {
    let inner = element;
    for (const hostSelector of hostSelectors) {
      const root = inner.getRootNode();
      if (!(root instanceof ShadowRoot) || !root.host.matches(hostSelector)) return false;
      inner = root.host;
    }
    return true;
  }

  /** @param {Element} element */
  const is = (element) => element.matches(selector) && hostsMatch(element);

  return {
    find(scope) {
      const around = scope instanceof Element ? scope.closest(selector) : null;
      return [...(around ? [around] : []), ...scope.querySelectorAll(selector)].filter(hostsMatch);
    },
    holds: is,
    is,
    omit,
  };
}

/**
 * Stored selectors may have been edited by hand, and one bad one must not stop the others.
 * @param {string} path
 */
function isValidPath(path) {
  try {
    for (const selector of path.split(SHADOW_STEP)) new DocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/**
 * The site's own rule, then those of every engine.
 * @param {string} hostname
 */
function rulesFor(hostname) {
  return SITE_RULES.filter(({ hosts }) => hosts?.some((host) => `.${hostname}`.endsWith(`.${host}`)) ?? true);
}

const matchersOf = (() => {
  /**
   * Comments that no element wraps: each block with text between the two markers counts as a body.
   * @param {[string, string]} markers
   * @param {string} [omit]
   * @returns {Matcher}
   */
  function markerMatcher([start, end], omit) {
    /** @param {Element} marker */
    function blocksAfter(marker) {
      /** @type {Set<Element>} */
      const blocks = new Set();
      const walker = document.createTreeWalker(marker.getRootNode(), NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
      walker.currentNode = marker;
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        if (node instanceof Element && node.matches(`${start}, ${end}`)) return [...blocks];
        if (!node.nodeValue?.trim()) continue;
        let block = node.parentElement;
        while (block && !BLOCK_TAGS.has(block.localName)) block = block.parentElement;
        if (block && !block.closest("blockquote")) blocks.add(block);
      }
      return [];
    }

    return {
      find: (scope) =>
        [...scope.querySelectorAll(start)]
          .filter((marker) => !marker.closest("h1, h2, h3, h4, h5, h6, .mw-heading"))
          .flatMap(blocksAfter),
      holds: () => true,
      omit,
    };
  }

  /**
   * @param {SiteRule} rule
   * @returns {Matcher[]}
   */
  return function matchersOf({ bodies = [], between, omit }) {
    return between ? [markerMatcher(between, omit)] : bodies.map((body) => selectorMatcher(body, omit));
  };
})();
