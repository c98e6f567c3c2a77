/**
 * Why text could not be scored. Each is also the name of its explanation in `_locales`.
 * @typedef {"offline" | "impostor" | "incompatible" | "hostFailed" | "startFailed" | "busy"} Problem
 */

/**
 * The server's answer for one text.
 * @typedef {object} Scored
 * @property {number | null} [score] Null for a script that the model cannot read.
 * @property {Record<string, number>} [categories]
 * @property {[number, number][]} [spans] In code points.
 * @property {boolean} [fallback]
 * @property {{code: string}} [error]
 */

/** @typedef {{results: Scored[], threshold: number} | {problem: Problem}} ScoreReply */

/**
 * @typedef {object} ServerStatus
 * @property {Problem} [problem]
 * @property {string} [model]
 * @property {boolean} [fallback]
 * @property {boolean} [verified] The server proved that it knows the native host's secret.
 * @property {string[]} [categories]
 */

/**
 * @typedef {object} FrameSummary
 * @property {string} url
 * @property {string} site
 * @property {boolean} on
 * @property {Record<MarkState, number>} counts
 * @property {boolean} hasCursor Next and previous last stopped in this frame.
 */

/** @param {FrameSummary[]} frames */
function totalCounts(frames) {
  const total = (/** @type {MarkState} */ state) => frames.reduce((sum, frame) => sum + frame.counts[state], 0);
  return { toxic: total("toxic"), clean: total("clean"), pending: total("pending"), unscored: total("unscored") };
}

/**
 * Sends a message to the background script.
 * @param {string} type
 * @param {object} [details]
 * @returns {Promise<any>}
 */
function askBackground(type, details) {
  return chrome.runtime.sendMessage({ type, ...details });
}

/** @param {Record<string, (message: any, sender: chrome.runtime.MessageSender) => unknown>} handlers By message type. */
function answerMessages(handlers) {
  chrome.runtime.onMessage.addListener((message, sender, respond) => {
    if (!Object.hasOwn(handlers, message.type)) return false;
    // Older Chromium ignores a returned promise.
    (async () => handlers[message.type](message, sender))().then(respond, (error) => {
      console.error(error);
      respond(null);
    });
    return true;
  });
}

/**
 * The interface text of that name, in the browser's language.
 * @param {string} name
 * @param {...(string | number)} values
 */
function localized(name, ...values) {
  return chrome.i18n.getMessage(name, values.map(String));
}
