import { parse } from "yaml";

import { exactInteger } from "../api/exact";

/** The value that a text holds, or why it holds none. Blank text has neither. */
export interface Read {
  value?: unknown;
  error?: string;
}

function unrounded(_: unknown, value: unknown) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`JSON has no number ${value}`);
  if (typeof value !== "bigint") return value;
  const exact = exactInteger(value);
  if (exact === undefined) throw new Error(`${value} would be rounded, so put it in quotes`);
  return exact;
}

function read(text: string): Read {
  try {
    return { value: parse(text, unrounded, { logLevel: "error", intAsBigInt: true }) as unknown };
  } catch (error) {
    // The lines after the first quote the text.
    return { error: (error as Error).message.replace(/:?\n[^]*/, "") };
  }
}

/** YAML or JSON. */
export function readYaml(text: string): Read {
  const { value, error } = read(text);
  return { value: value ?? undefined, error };
}

/** YAML, or strict JSON if it begins like JSON: as YAML, the slip `{a:1}` would be a key without a value. */
export function readFreeForm(text: string): Read {
  try {
    if (/^\s*[{[]/.test(text)) JSON.parse(text);
  } catch (error) {
    return { error: `this is not valid JSON: ${(error as Error).message}` };
  }
  return read(text);
}
