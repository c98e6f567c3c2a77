/* global VOCABULARY, namesOf, slotsIn, lineageOf, composedParent */
/* exported isAside, isInCommentSection, weighEvidence */

/**
 * Whether an element lies in a region for excerpts and lists of other pages.
 * @param {Element} element
 * @param {number} levels How far up to look.
 */
function isAside(element, levels) {
  const { aside, mainColumn } = VOCABULARY.name;
  for (
    let at = /** @type {Element | null} */ (element);
    at && at !== document.body && levels-- >= 0;
    at = composedParent(at)
  ) {
    const names = `${at.localName} ${namesOf(at)}`;
    // Wrappers of the whole page are often named after the sidebar that they make room for.
    if (aside.test(names) && !mainColumn.test(names) && !at.querySelector("main, h1")) return true;
  }
  return false;
}

/**
 * Whether a list lies in something that is named or headed as comments.
 * @param {Element} item
 */
function isInCommentSection(item) {
  let levels = 16;
  for (let at = composedParent(item), inner = item; at && levels-- > 0; inner = at, at = composedParent(at)) {
    for (
      let before = inner.previousElementSibling, left = 3;
      before && left-- > 0;
      before = before.previousElementSibling
    ) {
      const heading =
        before.childElementCount < 6 && (before.matches("h2, h3, h4") ? before : before.querySelector("h2, h3, h4"));
      if (heading && VOCABULARY.text.commentHeading.test(heading.textContent.trim())) return true;
    }
    if (at === document.body) break;
    if (VOCABULARY.name.comment.test(namesOf(at))) return !at.querySelector("h1");
  }
  return false;
}

/**
 * How strongly a list's items look like comments rather than teasers, references or table rows.
 * @param {Slot} root
 * @param {{slot: Slot, fit: number}} body
 * @param {number} itemCount
 * @returns {{score: number, roles: Set<Role>}} A score of zero is just enough.
 */
function weighEvidence(root, { slot: body, fit }, itemCount) {
  const { comment, post } = VOCABULARY.name;
  const inBody = new Set(body.isPlain ? slotsIn(body) : []);
  const around = slotsIn(root).filter((slot) => !inBody.has(slot));
  const parts = around.flatMap((slot) => slot.parts);
  /** @param {Role} role */
  const partsAs = (role) => parts.filter((part) => part.roles.has(role));
  /** @param {Part[]} some */
  const isInMost = (some) => new Set(some.map((part) => part.item)).size > itemCount / 2;
  /** @param {Part[]} some */
  const varietyOf = (some) => new Set(some.map((part) => part.element.textContent.trim().replace(/^re: ?/i, ""))).size;

  const roles = new Set(
    /** @type {Role[]} */ (["time", "author", "avatar", "reply", "action", "floor", "readMore"]).filter((role) =>
      isInMost(partsAs(role)),
    ),
  );
  const lineage = lineageOf(body);
  const item = lineage[lineage.length - 1].parts[0].element;
  const ownNames = lineage.map((slot) => slot.names).join(" ");
  const isNamed = comment.test(ownNames);
  const written = body.parts.filter((part) => part.prose > 0);
  const titles = around.filter(
    (slot) =>
      slot.roles.has("title") &&
      !lineageOf(slot).some(
        (each) => (VOCABULARY.name.author.test(each.names) && each.parent !== root) || /sig/.test(each.names),
      ),
  );
  const hasNameLike = around.some(
    (slot) =>
      slot.roles.has("link") ||
      (slot.parts.length > itemCount / 2 &&
        !lineage.includes(slot) &&
        slot.parts.every((part) => part.ownProse > 0 && part.text.length < 30)),
  );

  /** @type {[boolean, number][]} */
  const signs = [
    [roles.has("time"), 1],
    [roles.has("author"), 1],
    [!roles.has("author") && hasNameLike, 0.4],
    [roles.has("avatar"), 0.6],
    [roles.has("reply"), 1.5],
    [roles.has("floor"), 0.5],
    [isNamed, 1.5],
    [!isNamed && isInCommentSection(item), 1.2],
    [!isNamed && post.test(ownNames), 0.3],
    [titles.some((slot) => varietyOf(slot.parts) > itemCount * 0.6), roles.has("reply") ? -1.5 : -3],
    [roles.has("readMore") && !isNamed, -1],
    [isAside(body.parts[0].element, lineage.length + 3), -1.5],
    [!roles.has("time") && !roles.has("reply"), -0.5],
    [fit < 0.7, -1.5],
    [written.length <= itemCount / 2, -1.5],
    [written.every((part) => part.prose < 12), -1],
    [parts.some((part) => part.element.localName === "h1"), -2],
    [itemCount === 2, -0.5],
    [itemCount === 1, roles.has("time") ? -1.4 : -3],
  ];
  return { score: signs.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), -2), roles };
}
