import { setTimeout as sleep } from 'node:timers/promises';

import type { LoggerService } from '@backstage/backend-plugin-api';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import type { z as Zod } from 'zod/v3';

import { describe, type FormResult, type Plan, type RequestRecord } from './api';
import { type Call, ClaimdeskError, type Client } from './client';
import { previewLines } from './preview';

/** What stands for a request's id where none was made. */
const DRY_RUN = 'dry-run';
const DEFAULT_WAIT_SECONDS = 1800;
const LONGEST_CALL_SECONDS = 10;

/** Claimdesk turns a form's values into a request, so that the proxy path gets the same one. */
const form = (z: typeof Zod) =>
  z.object({
    product: z.string().describe("A product's id, kind, plural or alias"),
    action: z.enum(['create', 'update', 'delete']).optional().describe('By default, create'),
    controlPlane: z.string().optional().describe('By default, the default one'),
    values: z.record(z.any()).describe('name, namespace, spec and any other field of a request'),
  });

export function planAction(client: Client) {
  return createTemplateAction({
    id: 'claimdesk:plan',
    description: 'Shows what a request would do, and fails if it is invalid. Writes nothing.',
    supportsDryRun: true,
    schema: {
      input: form,
      output: {
        files: z => z.array(z.object({ path: z.string(), content: z.string(), diff: z.string() })),
        warnings: z => z.array(z.string()),
        previews: z =>
          z
            .array(z.record(z.any()).nullable())
            .describe("What each change does in the cloud, as the API's Preview"),
        needsApproval: z => z.boolean().describe('It would be held before its pull request'),
        monthlyCost: z => z.number().optional().describe('Left out if it is not known'),
      },
    },
    async handler(ctx) {
      const credentials = await ctx.getInitiatorCredentials();
      const call = { credentials, body: ctx.input, signal: ctx.signal };
      const { changes, files, warnings, approvals, cost } = await plan(client, call, ctx.logger);
      ctx.output('files', files);
      ctx.output('warnings', warnings.map(describe));
      ctx.output(
        'previews',
        changes.map(change => change.preview ?? null),
      );
      ctx.output('needsApproval', approvals.length > 0);
      ctx.output('monthlyCost', cost?.unpriced?.length ? undefined : (cost?.monthly ?? undefined));
    },
  });
}

export function submitAction(client: Client) {
  return createTemplateAction({
    id: 'claimdesk:submit',
    description: 'Submits a request as the signed-in user. A dry run only plans it.',
    supportsDryRun: true,
    schema: {
      input: z =>
        form(z).extend({
          key: z.string().optional().describe('Tells several submits of one task apart'),
        }),
      output: {
        id: z => z.string(),
        phase: z => z.string().optional(),
        url: z => z.string().optional().describe('The page on which it can be followed'),
        pullRequestUrl: z => z.string().optional().describe('Left out while there is none'),
        summary: z => z.string().describe('Where it stands, in Markdown'),
      },
    },
    async handler(ctx) {
      const { key, ...body } = ctx.input;
      const call = { credentials: await ctx.getInitiatorCredentials(), body, signal: ctx.signal };
      if (ctx.isDryRun) {
        await plan(client, call, ctx.logger);
        ctx.output('id', DRY_RUN);
        ctx.output('summary', 'The request is valid. This was a dry run, so it was not submitted.');
        return;
      }
      const suffix = key === undefined ? '' : `/${encodeURIComponent(key)}`;
      const headers = { 'idempotency-key': ctx.task.id + suffix };
      const result = await client.json<FormResult>('/v1/backstage/requests', { ...call, headers });
      const { request, url, pullRequestUrl, summary } = result;
      request.files.forEach(file => {
        ctx.logger.info(file.diff);
      });
      ctx.logger.info(`${state(request)}\n${url}`);
      failIfLost(request);
      ctx.output('id', request.id);
      ctx.output('phase', request.phase);
      ctx.output('url', url);
      ctx.output('pullRequestUrl', pullRequestUrl ?? undefined);
      ctx.output('summary', summary);
    },
  });
}

export function waitAction(client: Client) {
  return createTemplateAction({
    id: 'claimdesk:wait',
    description: 'Waits for a request, also through its review. Fails if it ends badly.',
    supportsDryRun: true,
    schema: {
      input: {
        id: z => z.string().describe('The id that claimdesk:submit gave'),
        until: z => z.enum(['pullRequest', 'ready']).optional().describe('By default, ready'),
        timeoutSeconds: z => z.number().min(1).optional().describe('By default, 1800'),
      },
      output: {
        phase: z => z.string().optional(),
        pullRequestUrl: z => z.string().optional(),
      },
    },
    async handler(ctx) {
      const { id, until = 'ready', timeoutSeconds = DEFAULT_WAIT_SECONDS } = ctx.input;
      if (ctx.isDryRun) {
        ctx.logger.info('This is a dry run, so there is nothing to wait for.');
        return;
      }
      const call = { credentials: await ctx.getInitiatorCredentials(), signal: ctx.signal };
      const deadline = Date.now() + timeoutSeconds * 1000;
      // The first call does not wait, so that the log says at once where the request stands.
      for (let told = '', seconds = 0; ; ) {
        const path = `/v1/requests/${encodeURIComponent(id)}?wait=${until}&timeout=${seconds}`;
        const request = await client.json<RequestRecord>(path, call);
        if (told !== state(request)) {
          told = state(request);
          ctx.logger.info(told);
        }
        failIfLost(request);
        if (request.done || (until === 'pullRequest' && request.pullRequest)) {
          ctx.output('phase', request.phase);
          ctx.output('pullRequestUrl', request.pullRequest?.url);
          return;
        }
        if (Date.now() >= deadline) {
          throw new ClaimdeskError(`Gave up after ${timeoutSeconds} s, but it goes on. ${told}`);
        }
        // Claimdesk answers at once while a request needs a person.
        await sleep(1000, undefined, { signal: ctx.signal });
        const left = Math.ceil((deadline - Date.now()) / 1000);
        seconds = Math.max(0, Math.min(left, LONGEST_CALL_SECONDS));
      }
    },
  });
}

async function plan(client: Client, call: Call, logger: LoggerService): Promise<Plan> {
  const plan = await client.json<Plan>('/v1/backstage/plans', call);
  if (!plan.valid) {
    throw new ClaimdeskError(plan.errors.map(describe).join('; '));
  }
  const { monthly, currency, example, unpriced } = plan.cost ?? {};
  const lines = [
    ...plan.files.map(file => file.diff),
    ...plan.changes.flatMap(previewLines),
    ...plan.warnings.map(warning => `Warning: ${describe(warning)}`),
    ...plan.approvals.map(approval => `Needs approval: ${approval.message}`),
  ];
  if (typeof monthly === 'number' && currency) {
    lines.push(`About ${monthly} ${currency} a month${example ? ', at example prices' : ''}`);
    if (unpriced?.length) {
      lines.push(`That does not count ${unpriced.join(', ')}`);
    }
  }
  logger.info(lines.join('\n'));
  return plan;
}

function state({ title, phase, diagnosis, waitingFor, timeline }: RequestRecord): string {
  const why = diagnosis?.summary ?? waitingFor?.message ?? timeline.at(-1)?.message;
  return `${title} is ${phase.replaceAll('_', ' ')}${why ? `: ${why}` : ''}`;
}

function failIfLost(request: RequestRecord): void {
  if (request.done && !request.succeeded) {
    throw new ClaimdeskError(state(request));
  }
}
