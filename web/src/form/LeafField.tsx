import { Input, NativeSelect, Switch, Textarea, TextInput } from "@mantine/core";
import { ADDITIONAL_PROPERTY_FLAG, deepEquals, type FieldProps } from "@rjsf/utils";
import { type ReactNode, useState } from "react";

import { humanized, shown } from "../ui/words";
import { Description } from "./Description";
import { fieldName, inputId, useFaultText } from "./faults";
import { isJson, isNumeric, type Schema, sourceOf, valueOf } from "./schema";

interface Props {
  schema: Schema;
  value: unknown;
  onChange: (value: unknown) => void;
  frame: {
    id: string;
    label?: string;
    "aria-label"?: string;
    description?: ReactNode;
    error?: string;
    required?: boolean;
  };
}

/** One input. Left blank it is not in the manifest, and shows the default that then holds. */
export function LeafField({
  schema,
  fieldPathId: { path },
  formData,
  required,
  onChange,
}: FieldProps<unknown>) {
  const source = sourceOf(schema);
  const [field, key, outer] = [fieldName(path), path.at(-1), humanized(String(path.at(-2)))];
  const naming =
    typeof key === "number"
      ? { "aria-label": `${outer} ${key + 1}` }
      : ADDITIONAL_PROPERTY_FLAG in schema
        ? { "aria-label": `Value of ${key ?? ""}` }
        : {
            label: source.title ?? humanized(key ?? ""),
            description: source.description && <Description text={source.description} />,
            required,
          };
  const props = {
    schema: source,
    value: formData ?? undefined,
    onChange: (value: unknown) => onChange(value, path),
    frame: { id: inputId(field), error: useFaultText(field, true), ...naming },
  };
  if (source.type === "boolean" && source.default !== undefined) return <Toggle {...props} />;
  if (source.type === "boolean" || source.enum) return <Choice {...props} />;
  return <Typed {...props} />;
}

function Toggle({ schema, value, onChange, frame }: Props) {
  const isOn = (value ?? schema.default) === true;
  const told = [frame.error && `${frame.id}-error`, frame.description && `${frame.id}-description`];
  return (
    <Input.Wrapper {...frame}>
      <Switch
        id={frame.id}
        aria-label={frame.label ?? frame["aria-label"]}
        aria-describedby={told.filter(Boolean).join(" ") || undefined}
        py={8}
        checked={isOn}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </Input.Wrapper>
  );
}

function Choice({ schema, value, onChange, frame }: Props) {
  const listed: unknown[] = (schema.enum ?? [true, false]).filter((it) => it !== null);
  // A manifest may hold a value that is no longer on offer.
  const choices = [...listed, ...(value === undefined || listed.includes(value) ? [] : [value])];
  const blank =
    schema.default === undefined
      ? frame.required
        ? "Choose…"
        : "Not set"
      : `Default: ${shown(schema.default)}`;
  return (
    <NativeSelect
      {...frame}
      data={[
        { value: "", label: blank },
        ...choices.map((it) => ({ value: JSON.stringify(it), label: shown(it) || '""' })),
      ]}
      value={value === undefined ? "" : JSON.stringify(value)}
      onChange={({ currentTarget }) =>
        onChange(currentTarget.value ? JSON.parse(currentTarget.value) : undefined)
      }
    />
  );
}

function hint(schema: Schema) {
  if (schema.default !== undefined) return `Default: ${shown(schema.default)}`;
  if (schema.example !== undefined) return `Such as ${shown(schema.example)}`;
  if (schema.minimum !== undefined && schema.maximum !== undefined)
    return `${schema.minimum} to ${schema.maximum}`;
  return isJson(schema) ? "JSON" : undefined;
}

function Typed({ schema, value, onChange, frame }: Props) {
  const [typed, setTyped] = useState("");
  // What was typed stays, such as "1." on the way to "1.5", unless the value has changed from outside.
  const written =
    typeof value === "string" && !isJson(schema)
      ? value
      : value === undefined
        ? ""
        : JSON.stringify(value, null, 2);
  const text = deepEquals(valueOf(typed, schema) ?? undefined, value) ? typed : written;
  // An <input> would drop the line breaks of a certificate or a script.
  const [isLong, setLong] = useState(isJson(schema) || text.includes("\n"));
  function change(next: string) {
    setTyped(next);
    onChange(valueOf(next, schema));
  }
  // A field of any type would take broken JSON as a string, so the service cannot refuse it.
  const isBroken = !schema.type && isJson(schema) && value === text && /^\s*[{[]/.test(text);
  const props = {
    ...frame,
    ...(isBroken && { error: "This is not valid JSON.", "data-broken": true }),
    value: text,
    placeholder: hint(schema),
    autoComplete: "off",
    autoCapitalize: "off",
    spellCheck: false,
    onChange: (event: { currentTarget: { value: string } }) => change(event.currentTarget.value),
  };
  if (isLong)
    return (
      <Textarea
        {...props}
        classNames={{ input: "mono" }}
        rows={Math.min(12, text.split("\n").length + 1)}
        resize="vertical"
      />
    );
  return (
    <TextInput
      {...props}
      inputMode={isNumeric(schema) && (schema.minimum ?? -1) >= 0 ? "decimal" : undefined}
      onPaste={(event) => {
        const pasted = event.clipboardData.getData("text").replaceAll("\r\n", "\n");
        if (schema.type !== "string" || !pasted.trim().includes("\n")) return;
        event.preventDefault();
        const { selectionStart, selectionEnd } = event.currentTarget;
        setLong(true);
        change(text.slice(0, selectionStart ?? 0) + pasted + text.slice(selectionEnd ?? 0));
      }}
    />
  );
}
