import { Button, Group } from "@mantine/core";

import type { Intent, Product } from "../api/types";
import { Notice } from "../ui/Notice";
import { sentence, shown } from "../ui/words";
import { fieldsOf, withValue } from "./json";
import type { Draft } from "./inputs";
import { type Schema, valueOf } from "./schema";

/** The fields that a form has an input for. The answer to any other question is a new sentence. */
const ANSWERABLE = /^(name|namespace|ttl|composition\.name|spec(\.[\w-]+)+)$/;

/** What a plain-language request left open, and which of its words were not used. */
export function Reading({
  intent: { questions, ignored },
  product,
  draft,
  set,
}: Draft & { intent: Intent; product: Product }) {
  function choices(field: string, options: string[]) {
    const path = field.split(".");
    const body: Schema = { properties: { spec: product.schema } };
    const schema = path.reduce<Schema | undefined>((outer, key) => outer?.properties?.[key], body);
    const current = path.reduce<unknown>((outer, key) => fieldsOf(outer)[key], draft);
    return options.map((option) => (
      <Button
        key={option}
        size="compact-xs"
        variant={shown(current) === option ? "filled" : "default"}
        aria-pressed={shown(current) === option}
        onClick={() => set(withValue(draft, path, schema ? valueOf(option, schema) : option))}
      >
        {option}
      </Button>
    ));
  }
  return (
    <Notice
      tone={questions.length + ignored.length > 0 ? "warn" : "busy"}
      title="Filled in from your words. Check it before you submit."
    >
      {questions.map(({ field, message, options }, at) => (
        <Group key={at} gap={6}>
          {sentence(message)}
          {ANSWERABLE.test(field) && choices(field, options)}
        </Group>
      ))}
      {ignored.length > 0 && <div>Not used: {ignored.map((it) => `“${it}”`).join(", ")}.</div>}
    </Notice>
  );
}
