/* global composedParent, SHADOW_STEP */
/* exported signatureOf, commonStep, selectorFor */

const { signatureOf, commonStep, selectorFor } = (() => {
  const ROLE_ATTRIBUTES = new Set([
    "data-testid",
    "data-role",
    "data-hook",
    "data-a-target",
    "itemprop",
    "slot",
    "component",
  ]);
  /** Classes that tell one comment from the next, rather than one part of a comment from another. */
  const STATE_CLASS =
    /(^|[-_])(odd|even|alt|first|last|active|selected|hover|focus(ed)?|new|unread|read|open|expanded|collapsed|highlight(ed)?|hidden|online|offline)$|^(is|has|ng|depth|level|by|comment-author)-|^(by(user|postauthor)|clearfix|cf|cl|parent)$|\d{4}|[-_]\d+$|[^\w-]|^-?\d/;
  /** Classes for looks alone, which say less of what an element is than any other that it has. */
  const UTILITY_CLASS =
    /^([a-z]{1,2}\d*|flex|row|col|clear|relative|block|left|right|container|small|bold)$|^([mp][trblxy]?|[whdz]|bg|xs|sm|lg|max|min|inline|overflow|whitespace|break|leading|flex|col|pull|float|items|justify|font|border|rounded|gap|text)-(?!body|content)/;
  /** @type {WeakMap<Element, string>} */
  const signatures = new WeakMap();
  /** @type {Map<string, string[][]>} */
  const sortedClasses = new Map();
  const MOST_REMEMBERED_CLASSES = 1000;
  const MOST_MARKS = 2;
  const MOST_LEVELS_ABOVE_ITEM = 4;

  /**
   * @param {string} classAttribute
   * @returns {string[][]} Selectors for the telling classes, and for those that are looks alone.
   */
  function sortClasses(classAttribute) {
    let sorted = sortedClasses.get(classAttribute);
    if (sorted) return sorted;
    sorted = [[], []];
    for (const name of classAttribute.split(/\s+/)) {
      if (name && !STATE_CLASS.test(name.toLowerCase())) sorted[UTILITY_CLASS.test(name) ? 1 : 0].push(`.${name}`);
    }
    if (sortedClasses.size >= MOST_REMEMBERED_CLASSES) sortedClasses.clear();
    sortedClasses.set(classAttribute, sorted);
    return sorted;
  }

  /**
   * Simple selectors that an element would share with its counterparts in other comments.
   * @param {Element} element
   */
  function marksOf(element) {
    /** @type {string[]} */
    const roles = [];
    /** @type {string[][]} */
    let [classes, utilities, ids] = [[], [], []];
    for (const name of element.getAttributeNames()) {
      if (name !== "class" && name !== "id" && !ROLE_ATTRIBUTES.has(name)) continue;
      const value = element.getAttribute(name) ?? "";
      if (name === "class") {
        [classes, utilities] = sortClasses(value);
      } else if (name === "id") {
        const [, stem, serial] = /^([a-z][a-z_-]{2,})(\d.*)?$/i.exec(value) ?? [];
        if (stem) ids = [serial ? `[id^="${stem}"]` : `#${stem}`];
      } else if (/^[a-z][a-z/_ -]*$/i.test(value)) {
        roles.push(`[${name}="${value}"]`);
      }
    }
    return roles.concat(classes, ids, utilities);
  }

  /**
   * What an element has in common with its counterparts in other comments, as a key.
   * @param {Element} element
   */
  function signatureOf(element) {
    let signature = signatures.get(element);
    if (!signature)
      signatures.set(element, (signature = element.localName + (marksOf(element)[0]?.replace(/\d+/g, "") ?? "")));
    return signature;
  }

  /**
   * The selector that some elements share, and those of their common marks that are more than looks.
   * @param {Element[]} elements
   */
  function commonStep(elements) {
    const [first] = elements;
    const tag = elements.every((element) => element.localName === first.localName) ? CSS.escape(first.localName) : "*";
    const marks = marksOf(first).filter((mark) => elements.every((element) => element.matches(mark)));
    return {
      step: tag + marks.slice(0, MOST_MARKS).join(""),
      marks: marks.filter((mark) => !UTILITY_CLASS.test(mark.slice(1))),
    };
  }

  /**
   * Tells the elements from their look-alike siblings, where they all have the same place among them.
   * @param {Element[]} elements
   * @param {string} step
   */
  function commonPosition(elements, step) {
    const places = elements.map((element) => {
      const alike = [...(element.parentNode?.children ?? [])].filter((sibling) => sibling.matches(step));
      return {
        child: alike.indexOf(element) + 1,
        "last-child": alike.length - alike.indexOf(element),
        of: alike.length,
      };
    });
    if (places.every((place) => place.of === 1)) return "";
    for (const side of /** @type {const} */ (["child", "last-child"])) {
      const position = places[0][side];
      if (places.every((place) => place[side] === position)) return `:nth-${side}(${position} of ${step})`;
    }
    return "";
  }

  /**
   * A selector for the given parts of some comments, and for their counterparts in all others.
   * @param {Element[]} parts
   * @param {number} itemLevel How many steps above a part its whole comment is.
   */
  function selectorFor(parts, itemLevel) {
    let path = "";
    let markedSteps = 0;
    let elements = parts;
    for (let level = 0; ; level++) {
      const { step: common, marks } = commonStep(elements);
      const isBare = level === 0 && marks.length === 0 && elements.every((element) => !element.hasAttribute("class"));
      const step = isBare ? `${common}:not([class])` : common;
      path = step + (level < itemLevel ? commonPosition(elements, step) : "") + path;
      if (marks.length > 0 || elements[0].localName.includes("-")) markedSteps++;
      const isSpecific = markedSteps >= 2 || level >= itemLevel + MOST_LEVELS_ABOVE_ITEM;
      const parents = elements.flatMap((element) => composedParent(element) ?? []);
      if ((level >= itemLevel && isSpecific) || parents.length < elements.length) return path;
      path = (elements[0].parentElement ? " > " : SHADOW_STEP) + path;
      elements = parents;
    }
  }

  return { signatureOf, commonStep, selectorFor };
})();
