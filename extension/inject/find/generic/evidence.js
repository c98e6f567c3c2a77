/* global VOCABULARY, slotsIn, lineageOf, isAside, isInCommentSection, lazyPattern */
/* exported weighEvidence */

const weighEvidence = (() => {
  const { comment, post, author, signature, summary } = VOCABULARY.name;
  /** An author and a time alone also fit references and captions: it takes one more sign. */
  const ENOUGH = 2.25;
  const LETTER = lazyPattern(String.raw`\p{L}`);
  const LONGEST_NAME = 30;
  const SHORTEST_REMARK = 12;

  /** @param {Part} part */
  const textOf = (part) => part.element.textContent.trim().slice(0, 500);

  /**
   * A link to another page that differs from item to item, as in a list of articles or topics.
   * @param {Slot} slot
   * @param {number} itemCount
   */
  function isHeadline(slot, itemCount) {
    if (!slot.roles.has("title")) return false;
    const isAuthors = lineageOf(slot)
      .slice(0, -1)
      .some(({ names }) => author.test(names) || signature.test(names));
    return !isAuthors && new Set(slot.parts.map((part) => textOf(part).replace(/^re: ?/i, ""))).size > itemCount * 0.6;
  }

  /**
   * Links to the comments of a different page in each item, as in a digest of recent comments or a blog's front page.
   * @param {Slot} slot
   * @param {number} itemCount
   */
  function pointsElsewhere({ parts, roles }, itemCount) {
    const pages = parts.flatMap(({ element }) => {
      if (!(element instanceof HTMLAnchorElement) || !element.hash) return [];
      const serial = /\d+$/.exec(element.hash)?.[0];
      const isPermalink = serial !== undefined && element.pathname.includes(serial);
      const isWordy = !roles.has("time") && !roles.has("reply") && element.text.trim().length >= SHORTEST_REMARK;
      return /^#(respond|comments)$/.test(element.hash) || (isWordy && !isPermalink) ? element.pathname : [];
    });
    return new Set(pages).size > Math.max(itemCount * 0.6, 2);
  }

  /**
   * A short link or text that may be a name, on a page that does not say so.
   * @param {Slot} slot
   * @param {number} itemCount
   */
  function mayBeName(slot, itemCount) {
    const names = slot.parts.filter((part) => LETTER().test(part.text) && part.text.length < LONGEST_NAME);
    return names.length > itemCount * 0.7 && (slot.roles.has("link") || slot.roles.size === 0);
  }

  /**
   * How strongly a list's items look like comments rather than teasers, references or table rows.
   * @param {Slot} root
   * @param {{slot: Slot, fit: number}} body
   * @param {number} itemCount
   * @param {boolean} isUnderComment
   * @returns {number} Zero is just enough.
   */
  return function weighEvidence(root, { slot: body, fit }, itemCount, isUnderComment) {
    const inBody = new Set(body.isPlain ? slotsIn(body) : []);
    const around = slotsIn(root).filter((slot) => !inBody.has(slot));
    const parts = around.flatMap((slot) => slot.parts);
    /** @param {Role} role */
    const has = (role) =>
      new Set(parts.filter((part) => part.roles.has(role)).map((part) => part.item)).size > itemCount / 2;

    const lineage = lineageOf(body);
    const ownNames = lineage.map((slot) => slot.names).join(" ");
    const isNamed = comment.test(ownNames);
    const isNamedBody = comment.test(body.names) && VOCABULARY.name.body.test(body.names);
    const hasPerson = has("author") || has("avatar");
    const hasName =
      hasPerson || has("byline") || around.some((slot) => !lineage.includes(slot) && mayBeName(slot, itemCount));
    const written = body.parts.filter((part) => part.prose > 0);
    const spoken = written.filter((part) => VOCABULARY.text.conversation.test(textOf(part)));
    const lengths = written.map((part) => part.prose);
    // People write at any length, while summaries are cut to one.
    const isUneven = written.length >= 3 && Math.max(...lengths) >= 4 * Math.min(...lengths);
    const isConversation = written.length >= 3 && spoken.length >= written.length * 0.4;

    /** @type {[boolean, number][]} */
    const signs = [
      [has("time"), 1],
      [has("author"), 1],
      [hasName && !has("author"), 0.4],
      [has("avatar"), 0.6],
      [has("reply"), 1.5],
      [has("floor"), 0.5],
      [isNamed, 1.5],
      [!isNamed && isInCommentSection(lineage[lineage.length - 1].parts[0].element), 1.2],
      [!isNamed && post.test(ownNames), 0.3],
      [isConversation && hasName, 0.9],
      [isUneven && hasName, 0.3],
      [isUnderComment && has("time") && hasPerson, 1],
      [around.some((slot) => isHeadline(slot, itemCount)), has("reply") || isNamedBody ? -1.5 : -3],
      [slotsIn(root).some((slot) => pointsElsewhere(slot, itemCount)), -3],
      [(has("readMore") || summary.test(body.names)) && !isNamed, -1],
      [isAside(body.parts[0].element, lineage.length + 3), -1.5],
      [!has("time") && !has("reply"), -0.5],
      [!hasName && !(has("reply") && itemCount > 2), -1],
      [fit < 0.7, -1.5],
      [written.length <= itemCount / 2, -1.5],
      [lengths.every((length) => length < SHORTEST_REMARK) && fit <= 1, -1],
      [parts.some((part) => part.element.localName === "h1"), -2],
      [itemCount === 2, -0.25],
      [itemCount === 1, has("time") ? -1.05 : -2.5],
      [itemCount === 1 && fit <= 1 && spoken.length === 0, -1],
    ];
    return signs.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), -ENOUGH);
  };
})();
