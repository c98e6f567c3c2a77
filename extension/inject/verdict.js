/** @typedef {"pending" | "clean" | "toxic" | "unscored"} MarkState */

/**
 * What came of sending one text.
 * @typedef {{result: Scored, threshold: number} | {problem: Problem}} Outcome
 */

/**
 * @typedef {object} Verdict
 * @property {MarkState} state
 * @property {string} [reason] Names the explanation, where the score alone does not give the state.
 * @property {number} [score]
 * @property {Record<string, number>} [categories]
 * @property {[number, number][]} [words] The offending words, in UTF-16 units.
 * @property {boolean} [fallback]
 */

/**
 * Whether the keyboard stops at a comment. A corrected one keeps its stop, or the reader would lose their place.
 * @param {Verdict} verdict
 */
function isKeyboardStop({ state, reason }) {
  return state === "toxic" || reason === "corrected";
}

/** Turns the model's answer into a verdict, by the choices that the user has made for this site. */
class Judge {
  /** Each step of sensitivity moves the threshold by this much in log-odds: 0.5 becomes 0.29, then 0.14. */
  static #SENSITIVITY_STEP = 0.9;
  static #CATEGORY_THRESHOLD = 0.5;

  #settings;
  #corrections;
  #always;
  #never;

  /**
   * @param {Settings} settings
   * @param {string} site The frame's own site: a page sees its marks, so a frame inside a trusted page earns no trust.
   * @param {Map<string, boolean>} corrections
   */
  constructor(settings, site, corrections) {
    const usesWords = settings.wordSites.includes(site);
    this.#settings = settings;
    this.#corrections = corrections;
    this.#always = new WordList(usesWords ? settings.alwaysWords : []);
    this.#never = new WordList(usesWords ? settings.neverWords : []);
  }

  /**
   * "Never" words are hidden from the model, so that the rest of the comment is still judged.
   * @param {string} text
   */
  textToScore(text) {
    return this.#never.blankOut(text);
  }

  /**
   * @param {string} text
   * @param {Outcome} [outcome] For `textToScore(text)`.
   * @returns {Verdict}
   */
  verdict(text, outcome) {
    const verdict = this.#modelVerdict(text, outcome);
    const corrected = this.#corrections.get(text);
    if (corrected !== undefined) return { ...verdict, state: corrected ? "toxic" : "clean", reason: "corrected" };
    const ownWords = this.#always.find(text);
    if (ownWords.length === 0) return verdict;
    return { ...verdict, state: "toxic", reason: "hasYourWord", words: [...(verdict.words ?? []), ...ownWords] };
  }

  /**
   * @param {string} text
   * @param {Outcome} [outcome]
   * @returns {Verdict}
   */
  #modelVerdict(text, outcome) {
    if (!outcome) return { state: "pending" };
    if ("problem" in outcome) return { state: "unscored", reason: outcome.problem };
    const { score, categories = {}, spans = [], fallback, error } = outcome.result;
    if (error) return { state: "unscored", reason: error.code === "text_too_long" ? "tooLong" : "refused" };
    if (typeof score !== "number") return { state: "unscored", reason: "unsupported" };
    const details = { score, categories, fallback };
    if (score < this.#shifted(outcome.threshold)) return { state: "clean", ...details };
    if (this.#isIgnored(categories)) return { state: "clean", reason: "ignoredCategory", ...details };
    return { state: "toxic", words: Judge.#inUtf16(this.textToScore(text), spans), ...details };
  }

  /** @param {number} threshold */
  #shifted(threshold) {
    const factor = Math.exp(Judge.#SENSITIVITY_STEP * this.#settings.sensitivity);
    return factor === 1 ? threshold : threshold / (threshold + (1 - threshold) * factor);
  }

  /**
   * A comment belongs to each category that it reaches, or else to its strongest.
   * @param {Record<string, number>} categories
   */
  #isIgnored(categories) {
    const bar = Math.min(Judge.#CATEGORY_THRESHOLD, Math.max(...Object.values(categories)));
    const own = Object.keys(categories).filter((name) => categories[name] >= bar);
    return own.length > 0 && own.every((name) => this.#settings.ignoredCategories.includes(name));
  }

  /**
   * @param {string} text
   * @param {[number, number][]} spans In code points.
   * @returns {[number, number][]}
   */
  static #inUtf16(text, spans) {
    if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return spans;
    const offsets = [0];
    for (const character of text) offsets.push(offsets[offsets.length - 1] + character.length);
    return spans.map(([start, end]) => [offsets[start], offsets[end]]);
  }
}
