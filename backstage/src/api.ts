/** Claimdesk's replies. `npm run types` generates `schema.ts` from its OpenAPI document. */

import type { components } from './schema';

type Schemas = components['schemas'];

export type Fault = Schemas['Fault'];
export type FormResult = Schemas['FormResult'];
export type News = Schemas['Event'];
export type Plan = Schemas['Plan'];
export type Problem = Schemas['Problem'];
export type RequestRecord = Schemas['Request'];
export type ResourceId = Schemas['ResourceId'];

export function describe({ field, message, hint }: Fault): string {
  return `${field ? `${field}: ` : ''}${message}${hint ? ` (${hint})` : ''}`;
}
