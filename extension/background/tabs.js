// A tab's comments may be spread over frames. Frames keep the truth; only their ids are kept here, where they outlive a sleep.

/** @param {number} tabId */
const framesKey = (tabId) => `frames:${tabId}`;

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {object} message
 * @returns {Promise<any>} Undefined where the frame is gone or has no content script.
 */
function askFrame(tabId, frameId, message) {
  return chrome.tabs.sendMessage(tabId, message, { frameId }).catch(() => undefined);
}

/**
 * Asks the top frame, and each frame that has reported comments, how it stands.
 * @param {number} tabId
 * @param {number} [reporter] A frame to ask from now on.
 * @returns {Promise<(FrameSummary & {frameId: number})[]>} The top frame first.
 */
async function surveyTab(tabId, reporter = 0) {
  const key = framesKey(tabId);
  return navigator.locks.request(key, async () => {
    const { [key]: known = [] } = /** @type {Record<string, number[]>} */ (await chrome.storage.session.get(key));
    const frameIds = [...new Set([0, ...known, reporter])].sort((a, b) => a - b);
    const summaries = await Promise.all(frameIds.map((frameId) => askFrame(tabId, frameId, { type: "summary" })));
    const frames = summaries.flatMap((summary, index) => (summary ? [{ ...summary, frameId: frameIds[index] }] : []));
    const alive = frames.map((frame) => frame.frameId).filter((frameId) => frameId !== 0);
    if (String(alive) !== String(known)) await chrome.storage.session.set({ [key]: alive });
    return frames;
  });
}

/**
 * @param {number} tabId
 * @param {number} [reporter]
 */
async function updateBadge(tabId, reporter) {
  const [frames, { badge }] = await Promise.all([surveyTab(tabId, reporter), loadSettings()]);
  const { toxic, unscored } = totalCounts(frames);
  const count = toxic > 999 ? "999+" : String(toxic || "");
  // An empty badge would say "all clean".
  const text = count || (unscored > 0 ? "?" : "");
  await Promise.all([
    chrome.action.setBadgeText({ tabId, text: badge ? text : "" }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: toxic > 0 ? "#b42318" : "#5b6472" }),
    chrome.action.setBadgeTextColor({ tabId, color: "#ffffff" }),
  ]).catch(() => {}); // The tab has closed.
}

/**
 * Moves to the next or previous toxic comment, through every frame and round again.
 * @param {number} tabId
 * @param {1 | -1} direction
 */
async function stepThroughTab(tabId, direction) {
  const frames = (await surveyTab(tabId)).filter((frame) => frame.counts.toxic > 0);
  if (direction < 0) frames.reverse();
  const first = Math.max(
    frames.findIndex((frame) => frame.hasCursor),
    0,
  );
  for (const { frameId } of [...frames.slice(first), ...frames.slice(0, first + 1)]) {
    if (await askFrame(tabId, frameId, { type: "step", direction })) return;
  }
}
