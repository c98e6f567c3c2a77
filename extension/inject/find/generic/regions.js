/* global VOCABULARY, namesOf, composedParent, shadowRootOf */
/* exported isAside, isInCommentSection, mayBeComments */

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
 * Whether an element lies in something that is named or headed as comments.
 * @param {Element} element
 */
function isInCommentSection(element) {
  const MOST_LEVELS = 16;
  const MOST_LEVELS_TO_HEADING = 6;
  const LONGEST_HEADING = 120;

  /** @param {Element | null} box */
  function isHeading(box) {
    const heading = box?.matches("h2, h3, h4")
      ? box
      : box?.querySelector(":scope > :is(h2, h3, h4), :scope > * > :is(h2, h3, h4)");
    if (!box || !heading || !VOCABULARY.text.commentHeading.test(heading.textContent.trim())) return false;
    return box.textContent.replace(/\s+/g, " ").length <= LONGEST_HEADING;
  }

  let inner = element;
  for (let level = 0; level < MOST_LEVELS; level++) {
    const outer = composedParent(inner);
    const before = inner.previousElementSibling;
    if (level < MOST_LEVELS_TO_HEADING && (isHeading(before) || isHeading(before?.previousElementSibling ?? null)))
      return true;
    if (!outer || outer === document.body) break;
    // A wrapper of the article itself may be called "has-comments" or the like.
    if (VOCABULARY.name.comment.test(namesOf(outer))) return !outer.querySelector("h1");
    inner = outer;
  }
  return false;
}

/**
 * A glance at a few items, which spares most lists on most pages the work of a full judgement.
 * @param {Element[]} items
 */
function mayBeComments(items) {
  /** Even the smallest of a page's sections is larger than this. */
  const MOST_ELEMENTS = 500;
  const PERSON =
    '[class*="author" i], [class*="user" i], [class*="avatar" i], [class*="name" i], [class*="nick" i], [class*="poster" i], ' +
    '[class*="member" i], [class*="comment" i], [class*="repl" i], [class*="post" i], [src*="avatar" i], [href*="user" i], [href*="/u/"]';
  const REPLY = '[class*="reply" i], [class*="quote" i]';
  const SHORTEST_HEADLINE = 16;
  const HEADLINE = ':is(h1, h2, h3, h4, h5) a[href]:not([href*="#"]), a[href] :is(h1, h2, h3, h4)';

  const some = [...new Set([0, items.length >> 1, items.length - 1])].map((index) => items[index]);
  if (some.every((item) => item.getElementsByTagName("*").length > MOST_ELEMENTS)) return false;
  // A glance cannot see into shadow roots.
  if (shadowRootOf(some[0])) return true;
  if (VOCABULARY.name.comment.test(namesOf(some[0])) || isInCommentSection(some[0])) return true;
  const headlines = some.map(
    (item) => (item.closest("a") ?? item.querySelector(HEADLINE))?.textContent.trim().replace(/^re: ?/i, "") ?? "",
  );
  if (
    new Set(headlines.filter((text) => text.length >= SHORTEST_HEADLINE && !VOCABULARY.text.time.test(text))).size >=
      2 &&
    !some[0].querySelector(REPLY)
  )
    return false;
  // A heading row has its text in the row after it.
  const textOf = (/** @type {Element} */ item) => item.textContent + (item.nextElementSibling?.textContent ?? "");
  return (
    some.some((item) => item.matches(PERSON) || item.querySelector(PERSON)) ||
    items.slice(0, 8).filter((item) => VOCABULARY.text.conversation.test(textOf(item))).length >= 2
  );
}
