// Not from the package's index, which also imports Ajv.
import Form from "@rjsf/core/lib/components/Form.js";
import {
  englishStringTranslator,
  type Experimental_DefaultFormStateBehavior,
  TranslatableString,
  type ValidatorType,
} from "@rjsf/utils";
import { useMemo, useRef } from "react";

import { type Fields, fieldsOf } from "./json";
import { LeafField } from "./LeafField";
import { formSchema, type Schema } from "./schema";
import {
  ArrayFieldItemTemplate,
  ArrayFieldTemplate,
  FieldTemplate,
  type FormContext,
  ObjectFieldTemplate,
} from "./templates";

/** `/v1/plans` validates, CEL rules included. A validator here would need `eval`, and could only disagree. */
const LEFT_TO_THE_SERVICE: ValidatorType<unknown> = {
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  isValid: () => true,
  rawValidation: () => ({}),
};
const NO_DEFAULTS: Experimental_DefaultFormStateBehavior = {
  emptyObjectFields: "skipDefaults",
  arrayMinItems: { populate: "never" },
};
const FIELDS = { StringField: LeafField };
const TEMPLATES = { FieldTemplate, ObjectFieldTemplate, ArrayFieldTemplate, ArrayFieldItemTemplate };

const translate = (text: TranslatableString, values?: string[]) =>
  text === TranslatableString.NewStringDefault ? "" : englishStringTranslator(text, values);

interface Props {
  /** Its properties are fields of a request's body, such as `spec`. */
  schema: Schema;
  value: Fields;
  onChange: (value: Fields) => void;
}

export function SchemaForm({ schema, value, onChange }: Props) {
  const form = useRef<Form<unknown>>(null);
  const converted = useMemo(() => formSchema(schema), [schema]);
  const context = useMemo<FormContext>(
    () => ({ setValue: (path, value) => form.current?.setFieldValue(path, value) }),
    [],
  );
  return (
    <Form<unknown>
      ref={form}
      tagName="div"
      schema={converted}
      formData={value}
      formContext={context}
      onChange={({ formData }) => onChange(fieldsOf(formData))}
      validator={LEFT_TO_THE_SERVICE}
      experimental_defaultFormStateBehavior={NO_DEFAULTS}
      fields={FIELDS}
      templates={TEMPLATES}
      translateString={translate}
    >
      {/* In place of the library's submit button. */}
      <></>
    </Form>
  );
}
