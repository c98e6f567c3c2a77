// Styles are constructed sheets: these reach shadow roots, add no node and are not subject to the page's CSP.

/**
 * @param {string} css
 * @returns {CSSStyleSheet}
 */
function styleSheetOf(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

/**
 * @param {Document | ShadowRoot} root
 * @param {CSSStyleSheet} sheet
 */
function adoptSheet(root, sheet) {
  // Firefox lets a content script reach this list only as the page sees it.
  const { wrappedJSObject } = /** @type {{wrappedJSObject?: Document}} */ (root);
  const sheets = (wrappedJSObject ?? root).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
}

/** Tints are translucent and labels bring their own background, so they read on light and dark pages alike. */
function markCss() {
  const label = (/** @type {string} */ name) => JSON.stringify(localized(name));
  return `
    [data-toxlens="toxic"] {
      background-color: rgb(229 72 60 / 0.13) !important;
      outline: 1.5px solid rgb(229 72 60 / 0.85) !important;
      box-shadow: 0 0 0 3px rgb(229 72 60 / 0.13) !important;
      outline-offset: 2px !important;
      border-radius: 3px !important;
    }
    [data-toxlens="toxic"]:focus { outline: 3px solid #3b82f6 !important; }
    [data-toxlens="unscored"] { outline: 1px dashed #8b93a1 !important; outline-offset: 1px !important; }
    [data-toxlens="pending"] { outline: 1px dotted #8b93a1 !important; outline-offset: 1px !important; }

    :is([data-toxlens="toxic"], [data-toxlens="unscored"])::before {
      all: initial !important;
      display: inline-block !important;
      margin-inline-end: 6px !important;
      padding: 0 6px !important;
      border: 1px solid transparent !important;
      border-radius: 9px !important;
      color: #fff !important;
      font: 600 11px/16px system-ui, sans-serif !important;
      vertical-align: 1px !important;
      cursor: inherit !important;
    }
    [data-toxlens="toxic"]::before { content: "! " ${label("toxic")} / ${label("toxic")} !important; background: #b42318 !important; }
    [data-toxlens="unscored"]::before { content: "?" / ${label("unscored")} !important; background: #5b6472 !important; }
    /* Keeps the label on the first line of a comment made of paragraphs. */
    [data-toxlens]:has(> p):not([data-toxlens-veil="collapse"])::before { float: inline-start !important; margin-top: 2px !important; }

    ::highlight(toxlens) { background-color: #ffd24d; color: #1f1300; text-decoration: underline 2px #b42318; }

    [data-toxlens-veil] { cursor: pointer !important; user-select: none !important; }
    [data-toxlens-veil] > * { pointer-events: none !important; }
    [data-toxlens][data-toxlens-veil]::before { content: "! " ${label("veiled")} !important; }
    /* A filter on the comment itself would blur its label too. In Firefox a currentColor shadow would be transparent. */
    [data-toxlens-veil="blur"] { -webkit-text-fill-color: transparent !important; text-shadow: 0 0 0.95em #777 !important; }
    [data-toxlens-veil="blur"] > * { filter: blur(0.35em) !important; }
    [data-toxlens-veil="collapse"] { font-size: 0 !important; line-height: 0 !important; letter-spacing: 0 !important; }
    [data-toxlens-veil="collapse"] > * { display: none !important; }
    [data-toxlens][data-toxlens-veil="collapse"]:not(:focus) { background: none !important; box-shadow: none !important; outline: none !important; }
    @media (forced-colors: active) {
      [data-toxlens-veil="blur"] { forced-color-adjust: none !important; }
    }`;
}

const CARD_CSS = `
  :host { all: initial !important; }
  * { box-sizing: border-box; }
  [popover] {
    color-scheme: light dark;
    inset: auto; margin: 0; padding: 12px 14px; width: min(288px, 100vw - 16px); max-height: 100vh;
    border: 1px solid light-dark(#d0d5dd, #475060); border-radius: 10px; box-shadow: 0 8px 28px rgb(0 0 0 / 0.25);
    background: light-dark(#fff, #1e232b); color: light-dark(#1a202b, #eceff4);
    font: 13px/1.45 system-ui, sans-serif;
    --accent: light-dark(#5b6472, #a9b2c1);
  }
  .toxic { --accent: light-dark(#b42318, #ff9084); }
  .clean { --accent: light-dark(#067647, #62d49b); }
  header { display: flex; justify-content: space-between; align-items: baseline; gap: 12px; }
  strong { color: var(--accent); font-size: 15px; }
  p { margin: 6px 0 0; color: light-dark(#525b69, #b4bcc9); overflow-wrap: anywhere; }
  dl { display: grid; grid-template-columns: auto 1fr auto; gap: 3px 10px; align-items: center; margin: 8px 0 0; }
  dd { display: contents; }
  .percent { text-align: end; font-variant-numeric: tabular-nums; }
  .bar { height: 6px; border-radius: 3px; background: linear-gradient(90deg, var(--accent) var(--share), light-dark(#e4e7ec, #3a424f) 0); }
  footer { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 12px; }
  footer:empty, dl:empty { display: none; }
  button {
    padding: 4px 10px; border: 1px solid light-dark(#b9c0cc, #5d6778); border-radius: 6px;
    background: none; color: inherit; font: inherit; cursor: pointer;
  }
  button:hover { background: light-dark(#f2f4f7, #2c333e); }
  :focus-visible { outline: 2px solid #3b82f6; outline-offset: 1px; }`;
