/** The parts of Claimdesk's replies that are read here. `/openapi.json` has the rest. */

export interface Fault {
  field: string;
  message: string;
  hint?: string | null;
}

export interface Problem {
  detail: string;
  errors: Fault[];
}

export interface FileChange {
  path: string;
  content: string;
  diff: string;
}

export interface Plan {
  valid: boolean;
  errors: Fault[];
  warnings: Fault[];
  files: FileChange[];
  approvals: { message: string }[];
  cost: Cost;
}

export interface Cost {
  currency: string;
  monthly: number | null;
  example: boolean;
}

export interface RequestRecord {
  id: string;
  title: string;
  phase: string;
  done: boolean;
  succeeded: boolean;
  waitingFor: { message: string } | null;
  pullRequest: { url: string } | null;
  diagnosis: { summary: string } | null;
  files: FileChange[];
  timeline: { message: string }[];
}

export interface FormResult {
  url: string;
  pullRequestUrl: string | null;
  summary: string;
  request: RequestRecord;
}

export interface ResourceId {
  controlPlane: string;
  product: string;
  namespace: string | null;
  name: string;
}

/** The data of an event, as far as it names resources. */
export interface News {
  resource?: ResourceId;
  resources?: ResourceId[];
}

export function describe({ field, message, hint }: Fault): string {
  return `${field ? `${field}: ` : ''}${message}${hint ? ` (${hint})` : ''}`;
}
