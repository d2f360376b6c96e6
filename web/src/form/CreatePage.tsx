import { Checkbox, NativeSelect, Stack, TagsInput } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { useParams, useSearchParams } from "react-router";

import { useProduct } from "../api/queries";
import type { Intent, Product, RequestBody } from "../api/types";
import { useIntent } from "../catalog/intent";
import { useMe } from "../session/me";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { shown } from "../ui/words";
import { filledContent, without } from "./content";
import { Editor } from "./Editor";
import { inputId, useFaultText } from "./faults";
import classes from "./form.module.css";
import { BodyInput, type Draft, textOf } from "./inputs";
import { type Fields, fieldsOf } from "./json";
import { RequestPanel, SpecPanel } from "./panels";
import { Reading } from "./Reading";

export default function CreatePage() {
  const { product = "" } = useParams();
  const query = useProduct(product, useSearchParams()[0].get("controlPlane") ?? undefined);
  const intent = useIntent();
  return (
    <Loaded query={query}>
      {(it) => <CreateForm key={`${it.controlPlane}/${it.id}`} product={it} intent={intent} />}
    </Loaded>
  );
}

function CreateForm({ product, intent }: { product: Product; intent?: Intent }) {
  const { namespace, owner, spec, composition } = product.example;
  // A sentence's gaps are asked about, and never filled in from the example.
  const start: Fields = without(
    { namespace, owner, ...(intent?.request ?? { spec, composition }) },
    product.takeoverFields,
  );
  const [draft, set] = useSetState(start);
  const body: RequestBody = {
    controlPlane: product.controlPlane,
    product: product.id,
    ...draft,
    ...filledContent(product, draft, start),
  };
  const deprecation = product.versions.find((it) => product.apiVersion.endsWith(`/${it.name}`))?.deprecation;
  const form = { draft, set };
  const takesOver = draft.action === "take_over";
  return (
    <>
      <Heading title={product.title} back={{ to: "/catalog", label: "Catalog" }}>
        {product.description}
      </Heading>
      {deprecation && <Notice tone="warn">{deprecation}</Notice>}
      <Editor submission={{ body }} verb="Submit request" waitsForPlan={takesOver}>
        {intent && <Reading intent={intent} product={product} {...form} />}
        <Panel title="Name and place">
          <div className={classes.grid}>
            <BodyInput
              field="name"
              label="Name"
              required
              description="Lower-case letters, digits and hyphens."
              {...form}
            />
            {product.namespaced && (
              <BodyInput
                field="namespace"
                label="Namespace"
                description="Its team owns the resource."
                {...form}
              />
            )}
            <CompositionInput product={product} {...form} />
          </div>
        </Panel>
        {product.canTakeOver && <TakeOverPanel isChosen={takesOver} {...form} />}
        <SpecPanel product={product} {...form} />
        <RequestPanel lifetimeHint="After this, its deletion is proposed. Left out, it stays." {...form}>
          <OwnerInput {...form} />
          {!takesOver && <RegionsInput {...form} />}
        </RequestPanel>
      </Editor>
    </>
  );
}

function TakeOverPanel({ isChosen, ...form }: Draft & { isChosen: boolean }) {
  const choose = (isOn: boolean) =>
    form.set({ action: isOn ? "take_over" : undefined, externalName: undefined, regions: undefined });
  return (
    <Panel title="Cloud resource">
      <Stack gap="sm">
        <Checkbox
          label="Take over one that exists"
          description="It is only observed at first. Nothing changes in the cloud until you choose to manage it."
          checked={isChosen}
          onChange={(event) => choose(event.currentTarget.checked)}
        />
        {isChosen && (
          <BodyInput
            field="externalName"
            label="External name"
            required
            description="What the cloud calls it."
            {...form}
          />
        )}
      </Stack>
    </Panel>
  );
}

function CompositionInput({ product: { compositions }, draft, set }: Draft & { product: Product }) {
  const error = useFaultText("composition", true);
  if (compositions.length < 2 || compositions.some((it) => it.enforced)) return null;
  const labelled = (labels: unknown) =>
    Object.entries(fieldsOf(labels))
      .map(([key, value]) => `${key}: ${shown(value)}`)
      .join(", ");
  const usual = compositions.find((it) => it.default);
  const chosen = draft.composition ? JSON.stringify(draft.composition) : "";
  const choices = [
    { value: "", label: usual ? `Default: ${usual.name}` : "Not set" },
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

function OwnerInput(form: Draft) {
  return (
    <>
      <BodyInput
        field="owner"
        label="Owner"
        list="own-groups"
        description="One of your groups, if not the namespace’s team."
        {...form}
      />
      <datalist id="own-groups">
        {useMe().groups.map((group) => (
          <option key={group} value={group} />
        ))}
      </datalist>
    </>
  );
}

function RegionsInput({ draft, set }: Draft) {
  // An item is a region's name, or an object that also says what is different there.
  const items: unknown[] = Array.isArray(draft.regions) ? draft.regions : [];
  const nameOf = (item: unknown) => textOf(item) || textOf(fieldsOf(item).region);
  return (
    <TagsInput
      id={inputId("regions")}
      label="Several regions"
      description="One resource and one pull request for each, in place of the region above."
      placeholder={items.length > 0 ? undefined : "Separated by commas"}
      splitChars={[",", " "]}
      error={useFaultText("regions", false)}
      value={items.map(nameOf)}
      onChange={(names) =>
        set({
          regions:
            names.length > 0
              ? names.map((name) => items.find((it) => nameOf(it) === name) ?? name)
              : undefined,
        })
      }
    />
  );
}
