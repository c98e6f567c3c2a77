/* global VOCABULARY, lineageOf, elementsOf, commonStep, signatureOf, isAside, cueInText */
/* exported kinSelector, signedAncestor */

const kinSelector = (() => {
  /** A name this long is the site's own, while `text` or `content` may be anything. */
  const SHORTEST_TELLING_NAME = 8;

  /** @param {string[]} marks */
  const telling = (marks) =>
    marks.slice(0, 2).filter((mark) => mark.replace(/^.*=|\W/g, "").length >= SHORTEST_TELLING_NAME);

  /** The same for a body and for the body of a reply that is nested beside it. @param {Slot} slot */
  const makeOf = (slot) =>
    lineageOf(slot)
      .slice(0, 3)
      .map(({ parts }) => signatureOf(parts[0].element))
      .join();

  /**
   * A looser selector, for bodies of the same make in other wrappers: the opening post, a pinned or a nested one.
   * @param {Slot} body
   * @param {Slot[]} otherSlots
   * @returns {string} Empty if the body has no name that sets it apart.
   */
  return function kinSelector(body, otherSlots) {
    const lineage = lineageOf(body);
    const marks = lineage.map((slot) => commonStep(elementsOf(slot)).marks);
    // Wrappers that hold nothing but the body stand for it as well as it does.
    const wrappers = lineage.findIndex(({ parent }) => !parent?.isPlain || parent.children.size > 1);
    const own = marks.slice(0, wrappers + 1).flatMap(telling);
    // A class that says "comment" is the body's own, while one beside it may be shared with the article.
    const named = own.filter((mark) => VOCABULARY.name.comment.test(mark.toLowerCase()));

    const [[mark], [parentMark] = []] = marks;
    const outerMark = marks
      .slice(1, 4)
      .flatMap((each) => telling(each).slice(0, 1))
      .pop();
    if (mark && parentMark) own.push(`${parentMark} > ${mark}`);
    if (mark && outerMark) own.push(`${outerMark} ${mark}`);

    const rivals = otherSlots.filter(
      (slot) => !lineage.includes(slot) && slot.parts.length >= body.parts.length / 2 && makeOf(slot) !== makeOf(body),
    );
    return (named.length > 0 ? named : own)
      .filter((kin) => !rivals.some(({ parts }) => parts[0].element.matches(kin)))
      .join(", ");
  };
})();

const signedAncestor = (() => {
  const SIGNS = 'time, [class*="avatar" i], [class*="author" i], [class*="user" i]';
  const MOST_TEXTS_IN_BYLINE = 50;

  /** @param {Element} element */
  function isByline(element) {
    if (element.matches(SIGNS) || element.querySelector(SIGNS)) return true;
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let left = MOST_TEXTS_IN_BYLINE; left > 0 && walker.nextNode(); left--) {
      if (cueInText(walker.currentNode.nodeValue?.trim() ?? "") === "time") return true;
    }
    return false;
  }

  /**
   * The nearest ancestor that says who wrote an element or when, unless the element is an article or an excerpt.
   * @param {Element} element
   * @param {number} levels
   * @param {(element: Element) => boolean} isOtherComment
   */
  return function signedAncestor(element, levels, isOtherComment) {
    if (element.querySelector("h1") || element.closest("a") || isAside(element, levels + 2)) return null;
    for (let at = element; levels > 0 && at.parentElement && at.parentElement !== document.body; levels--) {
      const siblings = [...at.parentElement.children].filter((sibling) => sibling !== at && !isOtherComment(sibling));
      at = at.parentElement;
      if (siblings.some(isByline)) return at;
    }
    return null;
  };
})();
