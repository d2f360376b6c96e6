import { Textarea, TextInput } from "@mantine/core";
import { Lock } from "lucide-react";

import { inputId, useFaultText } from "./faults";

interface Props {
  field: string;
  label: string;
  value: unknown;
}

/** Stands in for the inputs of a field that is unknown, or that is edited whole and has an unknown part. */
export function LockedField({ field, label, value }: Props) {
  const isText = typeof value !== "object";
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  const props = {
    id: inputId(field),
    label,
    description: `Claimdesk cannot learn ${isText ? "this value" : "a part of this"}, so it is left alone. Change it where it is set.`,
    error: useFaultText(field, true),
    value: text,
    readOnly: true,
    variant: "filled",
    classNames: { input: "mono" },
    rightSection: <Lock size={14} />,
  };
  const lines = text.split("\n").length;
  return lines > 1 ? <Textarea {...props} rows={Math.min(12, lines)} /> : <TextInput {...props} />;
}
