/** @type {ServerConnection | undefined} */
let serverConnection;

/** The port is read for each request, so that no text can go to a port that the reader has left. */
async function currentConnection() {
  const { port } = await loadSettings();
  if (serverConnection?.port !== port) {
    void serverConnection?.close();
    serverConnection = new ServerConnection(port);
  }
  return /** @type {ServerConnection} */ (serverConnection);
}

answerMessages({
  score: async ({ texts }) => (await currentConnection()).score(texts),
  status: async () => (await currentConnection()).status(),
  tabUrl: (_, { tab }) => tab?.url,
  changed: (_, { tab, frameId }) => tab?.id !== undefined && updateBadge(tab.id, frameId),
  survey: ({ tabId }) => surveyTab(tabId),
  stepTab: ({ tabId, direction }) => stepThroughTab(tabId, direction),

  // The site comes from the browser rather than from the message, so a frame can write only under its own.
  async correct({ text, toxic }, { tab, origin = "" }) {
    const site = siteOf(origin);
    if (tab?.incognito || !site) return { kept: false };
    await saveCorrection(site, text, toxic);
    return { kept: true };
  },
  async taught({ selector }, { tab, origin = "" }) {
    const site = siteOf(origin);
    if (tab?.id !== undefined) void chrome.tabs.sendMessage(tab.id, { type: "stopPicking" });
    if (!site || !selector) return;
    await editSettings(({ taught }) => (taught[site] = withMembership(taught[site] ?? [], selector, true)));
  },
});

chrome.tabs.onRemoved.addListener((tabId) => void chrome.storage.session.remove(framesKey(tabId)));

chrome.commands.onCommand.addListener((command, tab) => {
  if (tab?.id !== undefined) void stepThroughTab(tab.id, command === "next" ? 1 : -1);
});

chrome.runtime.onInstalled.addListener(async () => {
  const documentUrlPatterns = ["http://*/*", "https://*/*", "file:///*"];
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "scoreSelection",
    title: localized("scoreSelection"),
    contexts: ["selection"],
    documentUrlPatterns,
  });
  chrome.contextMenus.create({
    id: "checkComment",
    title: localized("checkComment"),
    contexts: ["page"],
    documentUrlPatterns,
  });
});

/**
 * @param {Pick<chrome.contextMenus.OnClickData, "menuItemId" | "frameId" | "selectionText">} click
 * @param {chrome.tabs.Tab} [tab]
 */
async function answerMenu({ menuItemId, frameId = 0, selectionText }, tab) {
  if (tab?.id === undefined) return;
  if (await askFrame(tab.id, frameId, { type: menuItemId, text: selectionText })) return;
  // The page has no content script. The popup says why.
  await chrome.action.openPopup();
}

chrome.contextMenus.onClicked.addListener(answerMenu);
