import { setTimeout as sleep } from 'node:timers/promises';

import type { BackstageCredentials, LoggerService } from '@backstage/backend-plugin-api';
import type { EntityProvider, EntityProviderConnection } from '@backstage/plugin-catalog-node';

import type { Client } from './client';
import { listen } from './events';
import { Mirror } from './mirror';

/** Events that come within this time are fetched together. */
const ROUND_MS = 100;
/** No event tells of a new XRD. */
const TEMPLATES_EVERY_MS = 10_000;
/** Nor of a change by hand that leaves a resource's health as it was. */
const ALL_EVERY_MS = 300_000;
const LONGEST_PAUSE_MS = 30_000;
/** So many keys fit in a URL of 8 KiB, unless their names are unusually long. */
const KEYS_IN_A_CALL = 20;
/** Beyond this, the whole feed is less work. */
const MOST_KEYS = 500;

/** Keeps Claimdesk's templates, resources and API in the catalog. */
export class ClaimdeskEntityProvider implements EntityProvider {
  private readonly stopped = new AbortController();
  private running: Promise<unknown> = Promise.resolve();
  private readonly touched = new Set<string>();
  /** Fetched once more later on, since the replica that answered may have been behind. */
  private readonly recent = new Set<string>();
  private allDue = 0;
  private templatesDue = 0;

  constructor(
    private readonly client: Client,
    private readonly credentials: BackstageCredentials,
    private readonly logger: LoggerService,
  ) {}

  getProviderName(): string {
    return 'claimdesk';
  }

  /** Does not wait for Claimdesk: Backstage has to start without it. */
  connect(connection: EntityProviderConnection): Promise<void> {
    const { client, credentials, logger } = this;
    const { signal } = this.stopped;
    const mirror = new Mirror(client, { credentials, signal }, connection, logger);
    const listener = {
      opened: () => (this.allDue = 0),
      touched: (key: string) => this.touched.add(key),
    };
    this.running = Promise.all([
      this.repeat('follow the events', 1000, () => listen(client, credentials, signal, listener)),
      this.repeat('read the entities', ROUND_MS, () => this.round(mirror)),
    ]);
    return Promise.resolve();
  }

  async stop(): Promise<void> {
    this.stopped.abort();
    await this.running;
  }

  private async round(mirror: Mirror): Promise<void> {
    const now = Date.now();
    const keys = take(this.touched);
    try {
      if (now >= this.allDue || keys.length > MOST_KEYS) {
        this.allDue = now + ALL_EVERY_MS;
        this.templatesDue = now + TEMPLATES_EVERY_MS;
        await mirror.copyAll();
      } else {
        await copyResources(mirror, keys);
        if (now >= this.templatesDue) {
          this.templatesDue = now + TEMPLATES_EVERY_MS;
          await mirror.copyTemplates();
          const again = take(this.recent);
          await (again.length > MOST_KEYS ? mirror.copyAll() : copyResources(mirror, again));
        }
      }
      keys.forEach(key => this.recent.add(key));
    } catch (error) {
      // That covers whatever this round has dropped.
      this.allDue = 0;
      throw error;
    }
  }

  private async repeat(what: string, pauseMs: number, work: () => Promise<void>): Promise<void> {
    const { signal } = this.stopped;
    for (let failures = 0; !signal.aborted; ) {
      const began = Date.now();
      try {
        await work();
        failures = 0;
      } catch (error) {
        // A stream that has lasted was no failure to connect.
        failures = Date.now() - began > LONGEST_PAUSE_MS ? 1 : failures + 1;
        if (!this.stopped.signal.aborted) {
          this.logger.warn(`Claimdesk: could not ${what}, and will try again: ${String(error)}`);
        }
      }
      const pause = failures ? Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) : pauseMs;
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }
}

async function copyResources(mirror: Mirror, keys: string[]): Promise<void> {
  for (let start = 0; start < keys.length; start += KEYS_IN_A_CALL) {
    await mirror.copyResources(keys.slice(start, start + KEYS_IN_A_CALL));
  }
}

function take(set: Set<string>): string[] {
  const items = [...set];
  set.clear();
  return items;
}
