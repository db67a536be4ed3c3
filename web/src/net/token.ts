/** Keeps the access token between visits, and encodes it for HTTP and the WebSocket. */

import { base64url } from "rfc4648";

// Servers behind one proxy share an origin, and so the browser's storage, but each has its own token.
function storageKey(): string {
  return `voxcast.token:${new URL(".", location.href).pathname}`;
}

/** Returns the tokens that were kept: this tab's own, and then the one that all tabs share. */
export function loadTokens(): string[] {
  try {
    return [sessionStorage, localStorage].flatMap((storage) => storage.getItem(storageKey()) ?? []);
  } catch {
    return [];
  }
}

/**
 * Only the owner's token replaces the one that other tabs use, so that trying a view-only link does not sign
 * the owner out.
 */
export function saveToken(token: string, isOwners: boolean): void {
  try {
    sessionStorage.setItem(storageKey(), token);
    if (isOwners || localStorage.getItem(storageKey()) === null) localStorage.setItem(storageKey(), token);
  } catch {
    // A browser may deny storage to an embedded page. The token then lasts until the page closes.
  }
}

const utf8 = (text: string) => new TextEncoder().encode(text);

/** A header's value is a string of bytes, so the token goes as one character for each byte of its UTF-8. */
export function authorizationHeaders(token: string | null): Record<string, string> {
  return token === null ? {} : { Authorization: `Bearer ${String.fromCharCode(...utf8(token))}` };
}

export function subprotocols(token: string | null): string[] {
  if (token === null) return ["voxcast"];
  return ["voxcast", `voxcast.token.${base64url.stringify(utf8(token), { pad: false })}`];
}
