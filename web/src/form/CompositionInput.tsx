import { NativeSelect } from "@mantine/core";

import type { Product } from "../api/types";
import { shown } from "../ui/words";
import { inputId, useFaultText } from "./faults";
import { type Draft, textOf } from "./inputs";
import { type Fields, fieldsOf } from "./json";

interface Props extends Draft {
  product: Product;
  /** The choice that holds while the draft has none, if that is not the product's default. */
  standing?: Fields;
}

export function CompositionInput({ product: { compositions }, standing, draft, set }: Props) {
  const error = useFaultText("composition", true);
  if (compositions.length < 2 || compositions.some((it) => it.enforced)) return null;
  const labelled = (labels: unknown) =>
    Object.entries(fieldsOf(labels))
      .map(([key, value]) => `${key}: ${shown(value)}`)
      .join(", ");
  const usual = compositions.find((it) => (standing ? it.name === standing.name : it.default));
  const blank = standing
    ? `As requested: ${textOf(standing.name) || labelled(standing.labels)}`
    : usual
      ? `Default: ${usual.name}`
      : "Not set";
  const chosen = draft.composition ? JSON.stringify(draft.composition) : "";
  const choices = [
    { value: "", label: blank },
    ...compositions.map(({ name }) => ({ value: JSON.stringify({ name }), label: name })),
  ];
  const { name, labels } = fieldsOf(draft.composition);
  if (!choices.some((it) => it.value === chosen))
    choices.push({ value: chosen, label: textOf(name) || labelled(labels) });
  return (
    <NativeSelect
      id={inputId("composition")}
      label="Composition"
      description={
        labelled((chosen ? compositions.find((it) => it.name === name) : usual)?.labels) || "How it is built."
      }
      error={error}
      data={choices}
      value={chosen}
      onChange={({ currentTarget }) =>
        set({ composition: currentTarget.value ? JSON.parse(currentTarget.value) : undefined })
      }
    />
  );
}
