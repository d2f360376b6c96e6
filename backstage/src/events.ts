import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { createParser } from 'eventsource-parser';

import type { News, ResourceId } from './api';
import type { Client } from './client';

/** Claimdesk sends a comment every 15 s, so a stream that is silent for this long is dead. */
const LONGEST_SILENCE_MS = 45_000;

export interface Listener {
  /** From now on no event is missed. */
  opened(): void;
  /** Something has happened to the resource with this key. */
  touched(key: string): void;
}

/** Follows Claimdesk's events until the stream ends, as it does when its token expires. */
export async function listen(
  client: Client,
  credentials: BackstageCredentials,
  stop: AbortSignal,
  listener: Listener,
): Promise<void> {
  const ended = new AbortController();
  const watchdog = setTimeout(() => {
    ended.abort(new Error('the stream of events has fallen silent'));
  }, LONGEST_SILENCE_MS);
  const parser = createParser({
    onEvent({ data }) {
      for (const id of resourcesOf(JSON.parse(data) as News)) {
        listener.touched(keyOf(id));
      }
    },
  });
  try {
    const signal = AbortSignal.any([stop, ended.signal]);
    const headers = { accept: 'text/event-stream' };
    const reply = await client.open('/v1/events', { credentials, headers, signal });
    listener.opened();
    for await (const text of reply.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      watchdog.refresh();
      parser.feed(text);
    }
  } finally {
    clearTimeout(watchdog);
    ended.abort();
  }
}

/** By field and not by type, since `reset` and the events of a newer Claimdesk may name none. */
function resourcesOf(news: News): ResourceId[] {
  const named: { resource?: ResourceId; resources?: ResourceId[] } = news;
  return [named.resource ?? [], named.resources ?? []].flat();
}

function keyOf({ controlPlane, product, namespace, name }: ResourceId): string {
  return [controlPlane, product, namespace ?? '-', name].join('/');
}
