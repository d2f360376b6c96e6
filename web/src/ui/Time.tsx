import { useEffect, useState } from "react";

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** The time, anew every `step` milliseconds. */
export function useNow(step: number) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), step);
    return () => clearInterval(timer);
  }, [step]);
  return now;
}

export function Time({ at, exact }: { at: string; exact?: boolean }) {
  const date = new Date(at);
  const ahead = date.getTime() - useNow(30_000);
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  const relative = unit ? RELATIVE.format(Math.round(ahead / unit[1]), unit[0]) : "just now";
  return (
    <time dateTime={at} title={exact ? at : EXACT.format(date)}>
      {exact ? EXACT.format(date) : relative}
    </time>
  );
}
