/* global VOCABULARY, namesOf, cueInText, signatureOf, composedChildren, QUOTE_SELECTOR, lazyPattern */
/* exported templateOf */

/** @typedef {TextCue | "author" | "avatar" | "link" | "title" | "label" | "byline"} Role */

/**
 * One element of one item.
 * @typedef {object} Part
 * @property {Element} element
 * @property {number} item The index of the item that it is in.
 * @property {string} text Its own text, less times and control labels.
 * @property {string} label The control label that its own text reads as, where it has no other role.
 * @property {number} ownProse How much of its text is free writing.
 * @property {number} prose The same with its descendants.
 * @property {Set<Role>} roles
 * @property {boolean} hasTime It or a descendant is a time.
 * @property {boolean} hasPerson It or a descendant is an author, an avatar or a reply control.
 * @property {Part[]} children
 */

/**
 * One place in the template that the items were made from.
 * @typedef {object} Slot
 * @property {Slot | null} parent
 * @property {Map<string, Slot>} children
 * @property {string} names
 * @property {Part[]} parts What fills it, at most one for each item.
 * @property {Set<Role>} roles The roles that it has in most items.
 * @property {boolean} isPlain Nothing with a role lies in it.
 */

const templateOf = (() => {
  /** Anything larger is a section of the page, not one comment. */
  const MOST_PARTS_IN_ITEM = 1500;
  const UNREAD_TAGS = new Set(["script", "style", "noscript", "template", "svg", "select", "textarea", "input", "br"]);
  /** @type {Role[]} */
  const PERSON_ROLES = ["author", "avatar", "reply"];
  const WRITTEN_BLOCKS = `:is(p, ul, ol, h1, h2, h3, hr, table, img):not([class]), pre, ${QUOTE_SELECTOR}`;
  const SIGNATURE_RULE = /^\s*_{10,}\s*$/;
  const LONGEST_NAME = 40;
  const SHORTEST_TITLE = 16;
  const FLOOD_PROSE = 6;
  const NOT_LETTERS = lazyPattern(String.raw`[\s\d\p{P}]+`, "g");
  const HAN = lazyPattern(String.raw`\p{sc=Han}`, "g");

  /** Letters, with a Chinese character worth the two or three that English would need. @param {string} text */
  const weigh = (text) => text.replace(NOT_LETTERS(), "").replace(HAN(), "...").length;

  /**
   * @param {Slot | null} parent
   * @param {string} names
   * @returns {Slot}
   */
  const newSlot = (parent, names) => ({
    parent,
    names,
    children: new Map(),
    parts: [],
    roles: new Set(),
    isPlain: true,
  });

  /**
   * @param {Element} link
   * @param {string} text
   * @returns {Role | undefined} None where the link is only a way to make text clickable.
   */
  function roleOfLink(link, text) {
    const href = link.getAttribute("href") ?? "";
    if (text.startsWith("@")) return undefined;
    if (VOCABULARY.profileLink.test(href) && text.length <= LONGEST_NAME) return "author";
    const isLong = weigh(text) >= SHORTEST_TITLE;
    if (/^(#|javascript:|$)/.test(href)) return isLong ? undefined : "link";
    const isTitle =
      (isLong || (link.closest("h1, h2, h3") && text.includes(" "))) &&
      !/#.|^https?:\/\/\S+$/.test(href.includes("#") ? href : text);
    return isTitle && !cueInText(text) ? "title" : "link";
  }

  /**
   * @param {Element} element
   * @param {string} names
   * @returns {Role | undefined}
   */
  function roleOfElement(element, names) {
    const { avatar, author, time } = VOCABULARY.name;
    const tag = element.localName;
    if (tag === "img")
      return avatar.test(`${names} ${element.getAttribute("src")} ${element.getAttribute("alt")}`.toLowerCase())
        ? "avatar"
        : undefined;
    if (tag === "time" || element.hasAttribute("datetime")) return "time";
    if (tag === "div" && SIGNATURE_RULE.test(element.firstChild?.nodeValue ?? "")) return "label";
    const isControl = tag === "button" || element.role === "button";
    const isAuthor = tag === "cite" || author.test(names);
    const isAvatar = avatar.test(names);
    const isTime = time.test(names);
    if (!(isControl || isAuthor || isAvatar || isTime || tag === "a")) return undefined;
    const text = element.textContent.replace(/\s+/g, " ").trim();
    if (isControl || (tag === "a" && !text)) {
      const label = element.ariaLabel ?? element.getAttribute("title") ?? element.querySelector("img")?.alt;
      if (cueInText(label ?? "") === "reply") return "reply";
      if (isControl && text.length <= LONGEST_NAME) return "action";
    }
    if (isAvatar && text.length <= 2) return "avatar";
    if (isTime && text.length <= LONGEST_NAME && /\d/.test(text)) return "time";
    if (
      isAuthor &&
      text &&
      text.length <= LONGEST_NAME &&
      !text.startsWith("@") &&
      element.childElementCount <= 2 &&
      !VOCABULARY.name.body.test(names)
    )
      return "author";
    const isLinkedBody = VOCABULARY.name.comment.test(names) && VOCABULARY.name.body.test(names);
    return tag === "a" && !isLinkedBody ? roleOfLink(element, text) : undefined;
  }

  /**
   * Lays one item over the template.
   * @param {Slot} root
   * @param {Element[]} elements The item: one element, or a run of siblings.
   * @param {number} item
   * @param {(element: Element) => boolean} isForeign
   */
  function addItem(root, elements, item, isForeign) {
    let budget = MOST_PARTS_IN_ITEM;

    /**
     * @param {Element[]} siblings
     * @param {Slot} parentSlot
     * @param {boolean} inRole
     */
    function addParts(siblings, parentSlot, inRole) {
      /** @type {Map<string, number>} */
      const seen = new Map();
      return siblings.flatMap((element) => {
        if (UNREAD_TAGS.has(element.localName) || (parentSlot !== root && isForeign(element)) || budget-- <= 0)
          return [];
        // Items differ most in their outermost classes, and are already known to be alike.
        const signature = parentSlot === root ? element.localName : signatureOf(element);
        const index = seen.get(signature) ?? 0;
        seen.set(signature, index + 1);
        const key = `${signature} ${index}`;
        const slot = parentSlot.children.get(key) ?? newSlot(parentSlot, namesOf(element));
        parentSlot.children.set(key, slot);
        return addPart(element, slot, inRole);
      });
    }

    /**
     * @param {Element} element
     * @param {Slot} slot
     * @param {boolean} inRole
     * @returns {Part}
     */
    function addPart(element, slot, inRole) {
      /** @type {Part} */
      const part = {
        element,
        item,
        text: "",
        label: "",
        ownProse: 0,
        prose: 0,
        roles: new Set(),
        hasTime: false,
        hasPerson: false,
        children: [],
      };
      slot.parts.push(part);
      // A quotation has its own author and time, which say nothing of this comment's layout.
      if (
        element.matches(
          `pre, :is(${QUOTE_SELECTOR}):not(a, button, li, span, i, [class*="content"], [class*="comment"])`,
        )
      ) {
        part.text = element.textContent.slice(0, 40);
        part.ownProse = inRole ? 0 : weigh(part.text);
        return part;
      }
      const role = roleOfElement(element, slot.names);
      if (role) part.roles.add(role);
      for (let node = element.firstChild; node; node = node.nextSibling) {
        const text = node.nodeType === Node.TEXT_NODE && node.nodeValue?.replace(/\s+/g, " ").trim();
        if (!text) continue;
        const cue = cueInText(text);
        if (cue) part.roles.add(cue);
        else part.text += text.slice(0, 400);
        if (cue === "time" && VOCABULARY.text.signed.test(text.toLowerCase())) part.roles.add("byline");
        if (cue && cue !== "time" && !inRole && !role) part.label += text;
      }
      if (!inRole && !role) part.ownProse = weigh(part.text);
      part.children = addParts(composedChildren(element), slot, inRole || role !== undefined);
      part.hasTime = part.roles.has("time") || part.children.some((child) => child.hasTime);
      part.hasPerson =
        PERSON_ROLES.some((each) => part.roles.has(each)) || part.children.some((child) => child.hasPerson);
      return part;
    }

    addParts(elements, root, false);
    return budget > 0;
  }

  /**
   * Whether a slot is named as a body and holds paragraphs alone, so that any links or mentions in it are the author's.
   * @param {Slot} slot
   */
  function isWrittenText({ names, parts }) {
    const blocks = parts.flatMap((part) => part.children);
    const isSigned =
      blocks.filter((block) => block.hasTime || block.roles.has("reply")).length > Math.max(parts.length / 2, 1);
    return (
      VOCABULARY.name.body.test(names) &&
      !isSigned &&
      blocks.length > 0 &&
      blocks.every(({ element }) => element.matches(WRITTEN_BLOCKS))
    );
  }

  /** @param {string} text */
  const wordingOf = (text) => text.replace(/[\d\s,.]+/g, "");

  /**
   * "支持" or "Share" is a remark rather than a control where other items have free writing in the same place.
   * @param {Slot} slot
   */
  function restoreRemarks({ parts }) {
    const labelled = parts.filter((part) => part.label && !part.text && !part.roles.has("time"));
    const written = parts.filter((part) => part.ownProse > 0 && !part.label);
    if (labelled.length === 0 || written.length < parts.length / 4) return;
    for (const same of Map.groupBy(labelled, (part) => wordingOf(part.label)).values()) {
      if (same.length > parts.length / 2) continue;
      for (const part of same) Object.assign(part, { text: part.label, ownProse: weigh(part.label), roles: new Set() });
    }
  }

  /**
   * Settles what is true of a slot in most items, and discounts the text that the template itself supplies.
   * @param {Slot} slot
   * @param {number} itemCount
   */
  function settle(slot, itemCount) {
    for (const child of slot.children.values()) settle(child, itemCount);
    restoreRemarks(slot);
    const written = slot.parts.filter((part) => part.ownProse > 0);
    for (const same of Map.groupBy(written, (part) => wordingOf(part.text)).values()) {
      if (same.length < 2 || same.length <= written.length / 2) continue;
      // It may be a flood of one remark, unless the items have something else to say.
      const isFlood = VOCABULARY.text.conversation.test(same[0].text) && VOCABULARY.name.body.test(slot.names);
      for (const part of same) {
        part.ownProse = isFlood ? Math.min(part.ownProse, FLOOD_PROSE) : 0;
        if (!isFlood) part.roles.add("label");
      }
    }
    for (const part of slot.parts) part.prose = part.children.reduce((sum, child) => sum + child.prose, part.ownProse);
    const roles = slot.parts.flatMap((part) => [...part.roles]);
    // Among so few items, a link in running text would pass for part of the template.
    const isInText = itemCount < 3 && slot.parent?.parts.some((part) => part.ownProse > SHORTEST_TITLE);
    if (isInText && roles.every((role) => role === "link" || role === "title")) roles.length = 0;
    for (const [role, uses] of Map.groupBy(roles, (each) => each))
      if (uses.length > itemCount / 2) slot.roles.add(role);
    // A place that few items fill has no roles by the count above, yet it may be a list of replies.
    const isSigned = slot.parts.filter((part) => part.hasTime && part.hasPerson).length > slot.parts.length / 2;
    const children = [...slot.children.values()];
    slot.isPlain =
      slot.roles.size === 0 && !isSigned && (children.every((child) => child.isPlain) || isWrittenText(slot));
  }

  /**
   * Lays look-alike items over one another, to show which places hold what.
   * @param {Element[][]} items
   * @param {(element: Element) => boolean} isForeign Whether a descendant belongs to another comment.
   * @returns {Job<Slot | null>} Null if the items are too large to be comments.
   */
  return function* templateOf(items, isForeign) {
    const root = newSlot(null, "");
    let oversized = 0;
    for (const [index, elements] of items.entries()) {
      if (!addItem(root, elements, index, isForeign) && ++oversized >= items.length / 2) return null;
      yield;
    }
    settle(root, items.length);
    return root;
  };
})();
