/* global NEVER_READ, lazyPattern */
/* exported readComment, BLOCK_TAGS, QUOTE_SELECTOR */

/**
 * @typedef {object} FoundComment
 * @property {HTMLElement} element
 * @property {string} text
 * @property {(start: number, end: number) => Range[]} rangesFor Offsets are UTF-16 units of `text`.
 */

/**
 * A stretch of a comment's text and its source: part of a text node, an emoji image, or nothing for a line break.
 * @typedef {{text: string, node: Text | Element | null, offset: number}} TextPiece
 */

const BLOCK_TAGS = new Set(
  (
    "address article aside blockquote br center dd details div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tbody td tfoot th thead tr ul"
  ).split(" "),
);

const QUOTE_SELECTOR =
  "blockquote:not(.postcontent, .messageText), .quote, .bbcode_quote, .bbCodeQuote, .bbCodeBlock--quote, .ipsQuote, .quoteheader, .quotetitle, " +
  '.quotecontent, .quote-box, .quotebox, .ubbcode-block, [class*="blockquote" i], [class*="quoted" i], ' +
  '[class*="-quote" i], [class*="_quote" i]';

const readComment = (() => {
  const NOT_THE_AUTHORS_WORDS =
    `${NEVER_READ}, ${QUOTE_SELECTOR}, kbd, samp, .codebox, .blockcode, .bbCodeBlock--code, button, svg, iframe, ` +
    "video, audio, object, form, [hidden], .sr-only, .visually-hidden, .screen-reader-text, .comment-reply-link, .signature";
  const CONTROL_LABEL = /^\s*\[?(reply|quote|report|permalink|回[复覆復]|引用|举报|舉報|檢舉)\]?\s*$/i;
  // An emoji, a [sticker] or a :shortcode:. Other images' alt is a file name or a description, not the author's words.
  const EMOJI_ALT = lazyPattern(String.raw`^(\p{RI}|\p{Extended_Pictographic}|[#*\d]\ufe0f?\u20e3|\[.{1,24}\]$|:\S{1,40}:$)`);
  const EMOJI_CLASS = /emoji|emot|smil|sticker/i;
  const QUOTED_LINE = lazyPattern(String.raw`^>[>\s]*[\p{L}\p{N}"“'‘*[(][^<]`);
  const LEADING_COLON = /^(:(?![-()/\\|3DOPop]|\w+:)|：)\s*/;

  /** @param {Element} image */
  function emojiText(image) {
    const alt = image.getAttribute("alt")?.trim() ?? "";
    return EMOJI_ALT().test(alt) || EMOJI_CLASS.test(image.className) ? alt : "";
  }

  /**
   * @param {Element} body
   * @param {(element: Element) => boolean} isOmitted
   * @returns {TextPiece[][]} Lines, with their white space as the page has it.
   */
  function collectLines(body, isOmitted) {
    /** @type {TextPiece[][]} */
    const lines = [[]];
    /** @param {TextPiece} piece */
    const add = (piece) => lines[lines.length - 1].push(piece);
    const breakLine = () => lines[lines.length - 1].length > 0 && lines.push([]);

    /** @param {Element} parent */
    function visitChildren(parent) {
      for (let node = parent.firstChild; node; node = node.nextSibling) {
        if (node.nodeType === Node.TEXT_NODE) {
          const textNode = /** @type {Text} */ (node);
          add({ text: textNode.data, node: textNode, offset: 0 });
        } else if (node.nodeType === Node.ELEMENT_NODE) {
          visit(/** @type {Element} */ (node));
        }
      }
    }

    /** @param {Element} element */
    function visit(element) {
      const tag = element.localName;
      const isBlock = BLOCK_TAGS.has(tag);
      if (isBlock) breakLine();
      if (tag === "br") return;
      const isControl = tag === "a" && CONTROL_LABEL.test(element.textContent ?? "");
      if (isControl || element.matches(NOT_THE_AUTHORS_WORDS) || isOmitted(element)) {
        add({ text: " ", node: null, offset: 0 });
      } else if (tag === "img") {
        const alt = emojiText(element);
        // An emote named by a bare word must not run into its neighbours.
        add({ text: /^\w/.test(alt) || !alt ? ` ${alt} ` : alt, node: alt ? element : null, offset: 0 });
      } else {
        visitChildren(element);
      }
      if (isBlock) breakLine();
    }

    visitChildren(body);
    return lines;
  }

  /**
   * Collapses white space as the browser draws it, and drops it at both ends.
   * @param {TextPiece[]} line
   */
  function tidyLine(line) {
    /** @type {TextPiece[]} */
    const pieces = [];
    let spaceDue = false;
    for (const { text, node } of line) {
      let position = 0;
      for (const words of text.matchAll(/\S+(?: \S+)*/g)) {
        if (pieces.length > 0 && (spaceDue || words.index > position))
          pieces.push({ text: " ", node: null, offset: 0 });
        pieces.push({ text: words[0], node, offset: words.index });
        position = words.index + words[0].length;
        spaceDue = false;
      }
      spaceDue ||= position < text.length;
    }
    return pieces;
  }

  /** @param {TextPiece[]} pieces */
  const joined = (pieces) => pieces.map((piece) => piece.text).join("");

  /**
   * Drops the colon that some sites put between the author's name and the comment.
   * @param {TextPiece[]} pieces
   */
  function dropLeadingColon(pieces) {
    let excess = LEADING_COLON.exec(joined(pieces.slice(0, 2)))?.[0].length ?? 0;
    while (excess > 0) {
      const [first] = pieces;
      const cut = Math.min(excess, first.text.length);
      first.text = first.text.slice(cut);
      first.offset += cut;
      excess -= cut;
      if (!first.text) pieces.shift();
    }
  }

  /**
   * @param {TextPiece[]} pieces
   * @param {number} start
   * @param {number} end
   */
  function rangesOver(pieces, start, end) {
    /** @type {Range[]} */
    const ranges = [];
    let position = 0;
    for (const { text, node, offset } of pieces) {
      const from = Math.max(start - position, 0);
      const to = Math.min(end - position, text.length);
      position += text.length;
      if (from >= to || !node?.isConnected) continue;
      const range = new Range();
      if (node instanceof Element) {
        range.selectNode(node);
      } else if (node.data.startsWith(text, offset)) {
        range.setStart(node, offset + from);
        range.setEnd(node, offset + to);
      } else {
        continue; // The page has rewritten this node, and the new text is about to be reported.
      }
      ranges.push(range);
    }
    return ranges;
  }

  /**
   * Reads what a comment's author wrote.
   * @param {HTMLElement} element
   * @param {(descendant: Element) => boolean} isOmitted
   * @returns {{comment: FoundComment, nodes: (Node | null)[]}} `nodes` are those that the ranges would point into.
   */
  return function readComment(element, isOmitted) {
    const lines = collectLines(element, isOmitted)
      .map(tidyLine)
      .filter((line) => line.length > 0);
    const ownLines = lines.filter((line) => !QUOTED_LINE().test(joined(line)));
    // With nothing else said, a leading ">" is a manner of speaking rather than a quotation.
    const pieces = (ownLines.length > 0 ? ownLines : lines).flatMap((line, index) =>
      index > 0 ? [{ text: "\n", node: null, offset: 0 }, ...line] : line,
    );
    dropLeadingColon(pieces);
    return {
      comment: { element, text: joined(pieces), rangesFor: (start, end) => rangesOver(pieces, start, end) },
      nodes: pieces.map((piece) => piece.node),
    };
  };
})();
