import { Text } from "@mantine/core";

/** Text that would pass for a value of another type, or whose ends cannot be seen. */
const NEEDS_QUOTES = /^$|^\s|\s$|^["[{]|^(true|false|null|-?[\d.]+(e[-+]?\d+)?)$/;

/** One side of a field that changes. */
export function Value({ of: it, tone }: { of: unknown; tone: "bad" | "good" }) {
  if (it === null || it === undefined)
    return (
      <Text span inherit c="dimmed">
        not set
      </Text>
    );
  const isPlain = typeof it === "string" && (it.trim().includes("\n") || !NEEDS_QUOTES.test(it));
  return (
    <span className="mono prose toned" data-tone={tone}>
      {isPlain ? it : JSON.stringify(it)}
    </span>
  );
}
