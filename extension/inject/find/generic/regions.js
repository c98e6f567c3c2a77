/* global VOCABULARY, namesOf, hasTime, composedParent, shadowRootOf */
/* exported isAside, isInCommentSection, mayBeComments */

/**
 * Whether an element lies in a region for excerpts and lists of other pages.
 * @param {Element} element
 * @param {number} levels How far up to look.
 */
function isAside(element, levels) {
  const { aside, mainColumn, comment, digest } = VOCABULARY.name;
  for (
    let at = /** @type {Element | null} */ (element);
    at && at !== document.body && levels-- >= 0;
    at = composedParent(at)
  ) {
    const names = `${at.localName} ${namesOf(at)}`;
    if (!aside.test(names)) continue;
    const isCommentPanel = /aside|sidebar/.test(names) && comment.test(names) && !digest.test(names);
    // Wrappers of the whole page are often named after the sidebar that they make room for.
    if (!isCommentPanel && !mainColumn.test(names) && !at.querySelector("main, h1")) return true;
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
    if (!box) return false;
    const { commentHeading, bareHeading } = VOCABULARY.text;
    const heading = box.matches("h2, h3, h4")
      ? box
      : box.querySelector(":scope > :is(h2, h3, h4), :scope > * > :is(h2, h3, h4)");
    if (!heading) return !box.querySelector("a, :scope > * > * > *") && bareHeading.test(box.textContent.trim().toLowerCase());
    if (!commentHeading.test(heading.textContent.trim().toLowerCase())) return false;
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

const mayBeComments = (() => {
  /** Even the smallest of a page's sections is larger than this. */
  const MOST_ELEMENTS = 500;
  const SHORTEST_HEADLINE = 12;
  const FEWEST_UNNAMED_ITEMS = 4;
  const MOST_TEXTS_READ = 8;
  /** @param {string} words */
  const anyClass = (words) => words.replace(/\w+/g, '[class*="$&" i]');
  const REPLY = anyClass("reply, quote");
  const PROFILE = ["user", "/u/", "/~", "/@", "profile", "member"].map((part) => `[href*="${part}"]`);
  const PERSON = `${anyClass("author, user, avatar, nick, poster, member")}, ${PROFILE}`;
  const WEAKER_SIGN = anyClass("name, comment, repl, post");
  const HEADLINE =
    ':is(h1, h2, h3, h4, h5) a[href]:not([href*="#"], [href*="user"], [href*="member"]), a[href] :is(h1, h2, h3, h4)';

  /** @param {Element} item */
  function headlineOf(item) {
    const text = (item.closest("a") ?? item.querySelector(HEADLINE))?.textContent.trim() ?? "";
    return text.length < SHORTEST_HEADLINE || hasTime(text.toLowerCase()) ? [] : text.replace(/^re: ?/i, "");
  }

  /** A heading row has its text in the row after it. @param {Element} item */
  const speaks = (item) =>
    VOCABULARY.text.conversation.test(item.textContent + (item.nextElementSibling?.textContent ?? ""));

  /**
   * A glance at a few items, which spares most lists on most pages the work of a full judgement.
   * @param {Element[]} items
   */
  return function mayBeComments(items) {
    const some = [...new Set([0, items.length >> 1, items.length - 1])].map((index) => items[index]);
    /** @param {string} selector */
    const anyHas = (selector) => some.some((item) => item.matches(selector) || item.querySelector(selector));
    if (some.every((item) => item.getElementsByTagName("*").length > MOST_ELEMENTS)) return false;
    // A glance cannot see into shadow roots.
    if (shadowRootOf(some[0])) return true;
    if (VOCABULARY.name.comment.test(namesOf(some[0])) || isInCommentSection(some[0])) return true;
    const headlines = some.flatMap(headlineOf);
    if (headlines.length > 0) {
      // Forum posts have titles too, but they share one, or come with a way to reply.
      return anyHas(REPLY) || (new Set(headlines).size === 1 && anyHas(PERSON));
    }
    if (anyHas(PERSON) || anyHas(items.length > 2 ? WEAKER_SIGN : REPLY)) return true;
    return items.length >= FEWEST_UNNAMED_ITEMS && items.slice(0, MOST_TEXTS_READ).filter(speaks).length >= 2;
  };
})();
