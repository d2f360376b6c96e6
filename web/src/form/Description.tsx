import { Anchor } from "@mantine/core";
import { useState } from "react";

/** In characters. A provider's CRD may describe one field over a whole page. */
const LONGEST = 220;

export function Description({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  if (text.length <= LONGEST + 40) return text;
  return (
    <>
      {isWhole ? text : `${text.slice(0, LONGEST).replace(/\s\S*$/, "")}…`}{" "}
      <Anchor component="button" type="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
        {isWhole ? "Less" : "More"}
      </Anchor>
    </>
  );
}
