import { parse } from "yaml";

/** The value that YAML or JSON holds, or why it holds none. Blank text has neither. */
export function readYaml(text: string): { value?: unknown; error?: string } {
  try {
    return { value: (parse(text, { logLevel: "error" }) as unknown) ?? undefined };
  } catch (error) {
    // The lines after the first quote the text.
    return { error: (error as Error).message.replace(/:?\n[^]*/, "") };
  }
}
