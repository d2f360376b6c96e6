/** A change's preview, as lines of a task's log. */

import type { Change, PartChange, PartField, Preview } from './api';

export function previewLines({ namespace, name, preview }: Change): string[] {
  if (!preview) {
    return [];
  }
  const lines = [...remarks(preview), ...preview.parts.flatMap(partLines)];
  return [
    `In the cloud, for ${namespace ? `${namespace}/` : ''}${name}:`,
    // A function chooses these words, and must not forge a line or steer a terminal.
    ...lines.map(line => `  ${line.replace(/\p{Cc}/gu, ' ')}`),
  ];
}

function remarks({ source, complete, failed, why, parts }: Preview): string[] {
  const state = failed ? 'The preview failed' : source ? 'Incomplete' : 'No preview';
  return [
    ...(source === 'simulated' ? ['These parts are simulated'] : []),
    ...(why?.split('\n').map(reason => `${state}: ${reason}`) ?? []),
    ...(complete && parts.length === 0 ? ['No part changes'] : []),
  ];
}

function partLines(part: PartChange): string[] {
  const { action, kind, within, name, externalName, fields, withheld } = part;
  if (withheld) {
    return [`${action} a ${kind} in another namespace`];
  }
  return [
    `${action} ${kind} ${[...within, name].join('/')}${externalName ? ` (${externalName})` : ''}`,
    ...(action === 'update' ? fields.map(fieldLine) : []),
  ];
}

function fieldLine({ field, before, after, immutable }: PartField): string {
  const shown = (value: unknown) => (value === null ? '(not set)' : JSON.stringify(value));
  const remark = immutable ? ' (the provider will refuse this)' : '';
  return `    ${field}: ${shown(before)} → ${shown(after)}${remark}`;
}
