/**
 * The name under which a site's words, corrections and taught selectors are kept; empty for a sandboxed frame.
 * @param {string} address A URL or an origin.
 */
function siteOf(address) {
  if (address.startsWith("file:")) return "file";
  return URL.canParse(address) ? new URL(address).hostname.replace(/^www\.|\.$/g, "") : "";
}

/**
 * The on/off switch that governs an address.
 * @param {string} address
 * @returns {{name: string, isPrivate: boolean}}
 */
function switchOf(address) {
  const site = siteOf(address);
  if (!site) return { name: site, isPrivate: false };
  const isWithin = (/** @type {string} */ domain) => `.${site}`.endsWith(`.${domain}`);
  const pathname = `${new URL(address).pathname}/`;
  const corner = PRIVATE_SITES.paths.find((entry) => {
    const slash = entry.indexOf("/");
    return isWithin(entry.slice(0, slash)) && pathname.startsWith(`${entry.slice(slash)}/`);
  });
  if (corner) return { name: corner, isPrivate: true };
  const isWebmail = PRIVATE_SITES.subdomains.includes(site.split(".")[0].replace(/\d+$/, ""));
  return { name: site, isPrivate: isWebmail || PRIVATE_SITES.domains.some(isWithin) };
}

/**
 * @param {Settings} settings
 * @param {string} address
 */
function isSwitchedOn(settings, address) {
  const { name, isPrivate } = switchOf(address);
  return Object.hasOwn(settings.switches, name) ? settings.switches[name] : !isPrivate;
}
