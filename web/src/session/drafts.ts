// Forms that are not yet submitted. Like the token, they are kept in sessionStorage and go with the tab.

import { parseExactly } from "../api/exact";

const PREFIX = "claimdesk.draft.";

export function readDraft(key: string) {
  const text = sessionStorage.getItem(PREFIX + key);
  return text ? parseExactly(text) : undefined;
}

export const dropDraft = (key: string) => sessionStorage.removeItem(PREFIX + key);

export function storeDraft(key: string, draft: unknown) {
  try {
    sessionStorage.setItem(PREFIX + key, JSON.stringify(draft));
  } catch {
    // The storage is full. An older draft must not come back in place of this one.
    dropDraft(key);
  }
}

export function dropDrafts() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}
