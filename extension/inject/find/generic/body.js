/* global VOCABULARY, BLOCK_TAGS */
/* exported bodySlotOf, slotsIn, lineageOf, elementsOf */

/** @param {Slot} slot */
function elementsOf(slot) {
  return slot.parts.map((part) => part.element);
}

/**
 * A slot and all below it, in document order.
 * @param {Slot} slot
 * @returns {Slot[]}
 */
function slotsIn(slot) {
  return [slot, ...[...slot.children.values()].flatMap(slotsIn)];
}

/**
 * A slot and those above it, up to the item's own.
 * @param {Slot} slot
 * @returns {Slot[]}
 */
function lineageOf(slot) {
  return slot.parent ? [slot, ...lineageOf(slot.parent)] : [];
}

const bodySlotOf = (() => {
  const { comment, body, author, furniture, signature } = VOCABULARY.name;
  /** Markup that an author's own formatting makes. */
  const FORMATTING =
    ":is(p, ul, ol, table, div, span):not([class], [id]), b, i, u, s, em, strong, font, a, img, pre, code, blockquote";

  /** @param {Slot} slot */
  const isFormatting = (slot) => slot.parts[0].element.matches(FORMATTING);

  /** @param {Slot} slot */
  const isFurniture = (slot) =>
    furniture.test(slot.names) || slot.parts[0].element.matches("footer, header, h1, h2, h3, h4, h5, h6, label");

  /**
   * How much free writing a slot holds. Many short texts count for more than one long one.
   * @param {Slot} slot
   */
  function writingIn(slot) {
    const inline = [...slot.children.values()].filter(
      (child) => child.isPlain && isFormatting(child) && !BLOCK_TAGS.has(child.parts[0].element.localName),
    );
    // Where a name or a time shares the element, only the text that flows beside them counts.
    const inlineParts = new Set(slot.isPlain ? [] : inline.flatMap((child) => child.parts));
    let writing = 0;
    for (const part of slot.parts) {
      const beside =
        part.ownProse &&
        part.children.reduce((sum, child) => sum + (inlineParts.has(child) ? child.prose : 0), part.ownProse);
      writing += Math.log2(1 + (slot.isPlain ? part.prose : beside) / 4);
    }
    return writing;
  }

  /**
   * How well the names of a slot and of those around it suit a comment's body.
   * @param {Slot} slot
   */
  function fitOf(slot) {
    const inner = lineageOf(slot).slice(0, -1);
    let fit = 1;
    if (inner.slice(0, 2).some((each) => body.test(each.names) && !isFurniture(each))) fit *= 1.5;
    if (body.test(slot.names) && comment.test(slot.names)) fit *= 1.2;
    if (slot.parts[0].element.matches(".quote")) fit *= 0.4;
    for (const [height, each] of inner.entries()) {
      if (signature.test(each.names)) fit *= 0.1;
      else if (isFurniture(each) || author.test(each.names)) fit *= height === 0 || !body.test(each.names) ? 0.4 : 0.8;
    }
    return fit;
  }

  /** Forums give the author a cell of their own, where mottos and titles may outweigh a short post. @param {Slot} slot */
  function isInUserCard(slot) {
    const cell = lineageOf(slot)
      .slice(0, -1)
      .find(({ parts }) => parts[0].element.matches("td, aside, dl"));
    return cell !== undefined && slotsIn(cell).some(({ roles }) => roles.has("avatar"));
  }

  /**
   * Steps down from a wrapper for as long as only template parts, such as a name or a signature, are left out.
   * @param {Slot} slot
   * @returns {Slot}
   */
  function tighten(slot) {
    const filled = slot.parts.filter((part) => part.prose > 0);
    const children = [...slot.children.values()].filter((child) => writingIn(child) > 0);
    if (!slot.isPlain || filled.some((part) => part.ownProse > 0) || children.length === 0) return slot;
    const best = children.reduce((a, b) => (writingIn(b) * fitOf(b) > writingIn(a) * fitOf(a) ? b : a));
    const others = children.filter((child) => child !== best);
    const itemsOfBest = new Set(best.parts.map((part) => part.item));
    const isInAll = filled.every((part) => itemsOfBest.has(part.item));
    /** @param {Slot} other */
    const isCaption = (other) =>
      other.parts.length >= Math.max(3, slot.parts.length) && other.parts.every((part) => part.prose < 30);
    if (isFormatting(best)) return isInAll && others.length > 0 && others.every(isCaption) ? tighten(best) : slot;
    /** @param {Slot} other */
    const isTemplate = (other) =>
      isCaption(other) ||
      isFurniture(other) ||
      (!isFormatting(other) && other.names !== best.names && body.test(best.names));
    return isInAll && others.every(isTemplate) ? tighten(best) : slot;
  }

  /**
   * The slot that holds what the authors wrote.
   * @param {Slot} root
   * @returns {{slot: Slot, fit: number} | null}
   */
  return function bodySlotOf(root) {
    let best = null;
    let bestScore = 0;
    for (const slot of slotsIn(root)) {
      const writing = writingIn(slot);
      if (writing === 0) continue;
      const tight = tighten(slot);
      const score = writingIn(tight) * fitOf(tight) * (isInUserCard(tight) ? 0.4 : 1);
      // A later slot has to be clearly better: replies and signatures come after the body.
      if (
        score > bestScore * 1.1 &&
        !(
          best?.isPlain &&
          lineageOf(tight).includes(best) &&
          (isFormatting(tight) || tight.parts.length < best.parts.length)
        )
      ) {
        best = tight;
        bestScore = score;
      }
    }
    return best && { slot: best, fit: fitOf(best) };
  };
})();
