/* exported lazyPattern */

/**
 * A Unicode pattern that is built at its first use. As a literal, its `\p{...}` tables would be loaded in every frame.
 * @param {string} source
 * @param {string} [flags]
 */
function lazyPattern(source, flags = "") {
  /** @type {RegExp | undefined} */
  let pattern;
  return () => (pattern ??= new RegExp(source, `u${flags}`));
}
