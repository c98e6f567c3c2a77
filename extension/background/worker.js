// Chromium's entry point. Firefox loads the same list from the manifest itself.
/** @type {{importScripts(...urls: string[]): void}} */ (/** @type {unknown} */ (self)).importScripts(
  "/common/settings.js",
  "/common/corrections.js",
  "/common/messages.js",
  "/common/sites.js",
  "/background/pairing.js",
  "/background/socket.js",
  "/background/connection.js",
  "/background/tabs.js",
  "/background/main.js",
);
