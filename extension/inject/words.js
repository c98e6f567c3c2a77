/** The user's own words or phrases, found in any letter case. */
class WordList {
  // Chinese has no spaces, so only alphabets need a word's edge to meet a non-letter.
  static #WORD_CHARACTER = String.raw`[[\p{L}\p{N}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]]`;

  #pattern;

  /** @param {string[]} words */
  constructor(words) {
    const longestFirst = words.filter((word) => word.trim()).sort((a, b) => b.length - a.length);
    this.#pattern = longestFirst.length > 0 ? WordList.#compile(longestFirst) : null;
  }

  /** @param {string[]} words */
  static #compile(words) {
    const letter = WordList.#WORD_CHARACTER;
    const edge = `(?:(?<!${letter})|(?!${letter}))`;
    const literals = words.map((word) =>
      word
        .trim()
        .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
        .replace(/\s+/g, "\\s+"),
    );
    return new RegExp(`${edge}(?:${literals.join("|")})${edge}`, "giv");
  }

  /**
   * @param {string} text
   * @returns {[number, number][]} In UTF-16 units.
   */
  find(text) {
    if (!this.#pattern) return [];
    return Array.from(text.matchAll(this.#pattern), (match) => [match.index, match.index + match[0].length]);
  }

  /**
   * The text with spaces in place of these words, so that every offset still holds.
   * @param {string} text
   */
  blankOut(text) {
    return this.#pattern ? text.replace(this.#pattern, (word) => " ".repeat(word.length)) : text;
  }
}
