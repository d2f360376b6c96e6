// From the campaign form's texts to its body. Each text is kept under the name of its field.

import type { CampaignBody, Fault } from "../api/types";
import { readText } from "../form/typed";
import { readYaml } from "../form/yaml";

export type Texts = Partial<Record<string, string>>;

const wholeNumber = (text = "") => readText(text, { type: "integer" }).value;

export const changeField = (texts: Texts) => (texts.form === "patch" ? "patch" : "spec");

/** What is of the wrong type is sent as it is, for the service to refuse by name. */
export function briefOf(texts: Texts): { brief: CampaignBody; faults: Fault[] } {
  const field = changeField(texts);
  const { value, error } = readYaml(texts[field] ?? "");
  const selected = (name: string) => texts[`select.${name}`]?.trim() || undefined;
  const brief = {
    select: Object.fromEntries(
      ["product", "namespace", "owner", "controlPlane", "where"].map((it) => [it, selected(it)]),
    ),
    [field]: value,
    waves: texts.waves?.match(/[^\s,]+/g)?.map((it) => wholeNumber(it)),
    tolerate: wholeNumber(texts.tolerate),
    reason: texts.reason,
  };
  return { brief: brief as CampaignBody, faults: error ? [{ field, code: "invalid", message: error }] : [] };
}
