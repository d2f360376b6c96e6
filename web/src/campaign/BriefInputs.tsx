import { Stack } from "@mantine/core";

import { useCatalog } from "../api/queries";
import classes from "../form/form.module.css";
import { BodyInput, ChoiceInput, CodeInput, type Draft, PlaneInput, ReasonInput } from "../form/inputs";
import { Panel } from "../ui/Panel";

const FORMS = [
  { value: "", label: "Fields to merge into each spec" },
  { value: "patch", label: "A JSON Patch on each manifest" },
];
const CHANGES = {
  spec: { label: "Spec", description: "YAML or JSON. null removes a field.", placeholder: "size: medium" },
  patch: {
    label: "Patch",
    description: "YAML or JSON.",
    placeholder: "- {op: replace, path: /spec/size, value: medium}",
  },
};

export function BriefInputs({ change, ...form }: Draft & { change: keyof typeof CHANGES }) {
  const titles = new Map(useCatalog().data?.products.map((it) => [it.id, it.title]));
  const products = [
    { value: "", label: "Choose one" },
    ...[...titles].map(([value, label]) => ({ value, label })),
  ];
  return (
    <>
      <Panel title="Which resources">
        <Stack gap="sm">
          <div className={classes.grid}>
            <ChoiceInput field="select.product" label="Product" required data={products} {...form} />
            <BodyInput field="select.namespace" label="Namespace" placeholder="Any" {...form} />
            <BodyInput field="select.owner" label="Team" placeholder="Any" {...form} />
            <PlaneInput field="select.controlPlane" blank="Any" {...form} />
          </div>
          <CodeInput
            field="select.where"
            label="Where"
            description="CEL over the manifest, with its defaults."
            placeholder="object.spec.size == 'small'"
            rows={2}
            {...form}
          />
        </Stack>
      </Panel>
      <Panel title="What changes">
        <Stack gap="sm">
          <ChoiceInput field="form" label="Given as" data={FORMS} {...form} />
          <CodeInput field={change} rows={5} {...CHANGES[change]} {...form} />
        </Stack>
      </Panel>
      <Panel title="How it rolls out">
        <div className={classes.grid}>
          <BodyInput
            field="waves"
            label="Wave sizes"
            description="The last one repeats."
            placeholder="1, 5, 25"
            {...form}
          />
          <BodyInput
            field="tolerate"
            label="Failures to tolerate"
            description="One more pauses it."
            placeholder="0"
            inputMode="numeric"
            {...form}
          />
          <ReasonInput {...form} />
        </div>
      </Panel>
    </>
  );
}
