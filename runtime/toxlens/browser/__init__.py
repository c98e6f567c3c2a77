"""The browser extension's side of the runtime: where it is, its store packages, and starting the server for it."""
