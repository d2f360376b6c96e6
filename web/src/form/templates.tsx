// How the form library's objects, maps and lists look.

import { ActionIcon, Button, Group, Text, TextInput } from "@mantine/core";
import {
  ADDITIONAL_PROPERTY_FLAG,
  type ArrayFieldItemTemplateProps,
  type ArrayFieldTemplateProps,
  type FieldTemplateProps,
  type ObjectFieldTemplateProps,
} from "@rjsf/utils";
import { Plus, X } from "lucide-react";
import { use } from "react";

import { humanized, shown } from "../ui/words";
import { fieldName, isWithin, useFaultText } from "./faults";
import classes from "./form.module.css";
import { fieldsOf } from "./json";
import { LockedField } from "./LockedField";
import { sourceOf } from "./schema";
import { Section } from "./Section";
import { LockedContext } from "./unknown";

function AddButton({ to, onClick }: { to: string; onClick: () => void }) {
  return (
    <Button
      variant="default"
      size="xs"
      leftSection={<Plus size={14} />}
      aria-label={`Add to ${to}`}
      onClick={() => onClick()}
    >
      Add
    </Button>
  );
}

function RemoveButton({ what, onClick }: { what: string; onClick: () => void }) {
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      size={36}
      aria-label={`Remove ${what}`}
      onClick={() => onClick()}
    >
      <X size={16} />
    </ActionIcon>
  );
}

/** A field draws its own label and faults. An entry of a map also needs its key, and an unknown field no inputs. */
export function FieldTemplate({
  schema,
  label,
  fieldPathId: { path },
  formData,
  children,
  onKeyRenameBlur,
  onRemoveProperty,
}: FieldTemplateProps<unknown>) {
  const [field, key, isEntry] = [fieldName(path), String(path.at(-1)), ADDITIONAL_PROPERTY_FLAG in schema];
  const locked = use(LockedContext).filter((it) => isWithin(it, field));
  // JSON has one input for all of its parts.
  if (locked.includes(field) || (locked.length > 0 && schema.type === "string")) {
    const title = isEntry ? key : (sourceOf(schema).title ?? humanized(key));
    return <LockedField field={field} label={title} value={formData} />;
  }
  if (!isEntry) return children;
  return (
    <div className={classes.row}>
      <TextInput
        key={label}
        aria-label="Key"
        defaultValue={label}
        readOnly={locked.length > 0}
        autoCapitalize="off"
        spellCheck={false}
        onBlur={onKeyRenameBlur}
        // A key counts once it is left, so Enter would submit the one before.
        onKeyDown={(event) => {
          if (event.key === "Enter") event.preventDefault();
        }}
        onFocus={(event) => event.currentTarget.select()}
      />
      {children}
      {locked.length === 0 && <RemoveButton what={label} onClick={onRemoveProperty} />}
    </div>
  );
}

export function ObjectFieldTemplate(props: ObjectFieldTemplateProps<unknown>) {
  const { schema, fieldPathId, properties, required, formData, onAddProperty } = props;
  const [field, key, source] = [fieldName(fieldPathId.path), fieldPathId.path.at(-1), sourceOf(schema)];
  const title = source.title ?? humanized(String(key));
  const fault = useFaultText(field, false);
  const contents = properties.map((it) => it.content);
  const fields = schema.additionalProperties ? (
    <>
      {contents}
      <Group>
        <AddButton to={title} onClick={onAddProperty} />
      </Group>
    </>
  ) : (
    <div className={classes.grid}>{contents}</div>
  );
  if (field === "" || field === "spec" || typeof key === "number") {
    return (
      <div className={classes.plain}>
        {fault && field && (
          <Text size="xs" c="var(--mantine-color-error)">
            {fault}
          </Text>
        )}
        {fields}
      </div>
    );
  }
  const isFilled = Object.values(fieldsOf(formData)).some((it) => it !== undefined);
  return (
    <Section
      field={field}
      title={title}
      description={source.description}
      isRequired={required}
      isFilled={isFilled}
    >
      {fields}
    </Section>
  );
}

export function ArrayFieldTemplate({
  schema,
  fieldPathId: { path },
  items,
  required,
  onAddClick,
  registry,
}: ArrayFieldTemplateProps<unknown>) {
  const source = sourceOf(schema);
  const title = source.title ?? humanized(String(path.at(-1)));
  const offersDefault = items.length === 0 && Array.isArray(source.default) && source.default.length > 0;
  const { setValue } = registry.formContext as FormContext;
  return (
    <Section
      field={fieldName(path)}
      title={title}
      description={source.description}
      isRequired={required}
      isFilled={items.length > 0}
    >
      {items}
      {offersDefault && (
        <Text size="xs" c="dimmed">
          Default: <span className="mono">{shown(source.default)}</span>
        </Text>
      )}
      <Group gap="xs">
        {items.length < (source.maxItems ?? Infinity) && <AddButton to={title} onClick={onAddClick} />}
        {offersDefault && (
          <Button variant="default" size="xs" onClick={() => setValue(path, structuredClone(source.default))}>
            Start from the default
          </Button>
        )}
      </Group>
    </Section>
  );
}

export interface FormContext {
  setValue: (path: (string | number)[], value: unknown) => void;
}

export function ArrayFieldItemTemplate({
  children,
  index,
  schema,
  buttonsProps,
}: ArrayFieldItemTemplateProps) {
  const list = humanized(String(buttonsProps.fieldPathId.path.at(-2)));
  return (
    <div className={classes.row} data-boxed={schema.type === "object" || undefined}>
      {children}
      <RemoveButton what={`${list} ${index + 1}`} onClick={buttonsProps.onRemoveItem} />
    </div>
  );
}
