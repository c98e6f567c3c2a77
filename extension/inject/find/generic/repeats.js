/* global composedParent, signatureOf */
/* exported findRepeats */

const findRepeats = (() => {
  const MOST_LEVELS = 14;

  /**
   * Climbs from all cues in step. Each stops below the first ancestor that it would have to share, which leaves it
   * on the element that the page repeats. A reply arrives at its parent comment later than that comment's own cue.
   * @param {Element[]} cues
   * @param {(element: Element) => boolean} isCeiling
   * @returns {Element[][]} For each cue, itself and the ancestors that are its alone.
   */
  function climb(cues, isCeiling) {
    const chains = cues.map((cue) => [cue]);
    const taken = new Set(cues);
    let climbing = chains;
    for (let level = 0; level < MOST_LEVELS && climbing.length > 0; level++) {
      const arrivals = Map.groupBy(climbing, (chain) => composedParent(chain[level]));
      climbing = [];
      for (const [parent, arrived] of arrivals) {
        if (!parent || parent === document.body || taken.has(parent) || isCeiling(parent)) continue;
        taken.add(parent);
        if (arrived.length > 1) continue;
        arrived[0].push(parent);
        climbing.push(arrived[0]);
      }
    }
    return chains;
  }

  /**
   * @param {Element[]} chain
   * @param {Element[]} model
   */
  function startsLike(chain, model) {
    if (chain.length < model.length) return false;
    let differences = 0;
    for (const [level, element] of model.entries()) {
      if (chain[level].localName !== element.localName) return false;
      const isSameClass =
        chain[level] === element || (element.className && chain[level].className === element.className);
      if (!isSameClass && signatureOf(chain[level]) !== signatureOf(element)) differences++;
    }
    return differences <= Math.max(1, model.length / 4);
  }

  /**
   * Sorts look-alike cues into the lists that they belong to.
   * @param {Element[]} cues
   * @param {(element: Element) => boolean} isCeiling An element that no cue may climb to.
   * @returns {Element[][][]} Lists of chains, each from a cue up to the repeated element that holds it.
   */
  return function findRepeats(cues, isCeiling) {
    const lists = [];
    let left = climb(cues, isCeiling);
    while (left.length > 0) {
      const [[model]] = [...Map.groupBy(left, (chain) => chain.length).values()].sort(
        (a, b) => b.length - a.length || a[0].length - b[0].length,
      );
      const alike = new Set(left.filter((chain) => startsLike(chain, model)));
      lists.push([...alike].map((chain) => chain.slice(0, model.length)));
      // Chains that went higher are mostly only children in the same list, but several may be a list of their own.
      const higher = [...alike].filter((chain) => chain.length > model.length);
      left = [...left.filter((chain) => !alike.has(chain)), ...(higher.length > 1 ? higher : [])];
    }
    return lists;
  };
})();
