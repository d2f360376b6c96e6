import { useSetState } from "@mantine/hooks";
import { useState } from "react";

import { useProduct } from "../api/queries";
import type { Submission } from "../api/submit";
import type { Intent, Product, ResourceId } from "../api/types";
import { useIntent } from "../catalog/intent";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { contentOf, filledContent } from "./content";
import { Editor } from "./Editor";
import { fieldName } from "./faults";
import { type Fields, fieldsOf, mergePatch, patched } from "./json";
import { RequestPanel, SpecPanel } from "./panels";
import { Reading } from "./Reading";
import { keeping, LockedContext, lockedPaths, valueAt } from "./unknown";

interface Props {
  resource: ResourceId;
  manifest: unknown;
  /** The fields whose values the service cannot learn. */
  unknown: string[];
  reason?: string | null;
  /** Says what is changed, and from which version. The form adds how. */
  start: Submission;
  verb: string;
}

/** Edits a manifest that exists, and sends only the difference. */
export function PatchForm(props: Props) {
  const product = useProduct(props.resource.product, props.resource.controlPlane);
  return <Loaded query={product}>{(it) => <Fieldset product={it} {...props} />}</Loaded>;
}

/** This form has no inputs for a Composition, for regions or for unknown fields, and says so where the words chose some. */
function forChange({ request, questions, ignored }: Intent, locked: string[][]): Intent {
  const dropped = ["composition", "regions"].flatMap((it) =>
    request?.[it] ? `${it} ${JSON.stringify(request[it])}` : [],
  );
  const kept = locked.filter((path) => valueAt(fieldsOf(request), path) !== undefined).map(fieldName);
  const asked = questions.map((it) => (it.field.startsWith("composition") ? { ...it, options: [] } : it));
  return { request, questions: asked, ignored: [...ignored, ...dropped, ...kept] };
}

function Fieldset({ product, manifest, unknown, reason, start: latest, verb }: Props & { product: Product }) {
  // The page around it is live. The edit stays one of what was there when it began.
  const [{ old, start }] = useState(() => ({ old: contentOf(manifest), start: latest }));
  const intent = useIntent();
  const { spec, ttl } = intent?.request ?? {};
  const [edited, set] = useSetState<Fields>(
    patched({ ...old, reason: reason ?? undefined }, { ...(spec ? { spec } : {}), ttl }),
  );
  const locked = lockedPaths(old, unknown);
  const draft = keeping(edited, old, locked);
  const filled = keeping(filledContent(product, draft, old), old, locked);
  const patchOf = (part: string) => mergePatch(fieldsOf(old[part]), fieldsOf(filled[part]));
  const patches = { spec: patchOf("spec"), labels: patchOf("labels"), annotations: patchOf("annotations") };
  const body = { ...start.body, ...draft, ...patches };
  return (
    <Editor submission={{ ...start, body }} verb={verb}>
      {latest.ifMatch !== start.ifMatch && (
        <Notice tone="bad" role="alert" title="Somebody has changed this since you began">
          Reload the page to start from what is there now.
        </Notice>
      )}
      {intent && <Reading intent={forChange(intent, locked)} product={product} draft={draft} set={set} />}
      <LockedContext value={locked.map(fieldName)}>
        <SpecPanel product={product} draft={draft} set={set} />
        <RequestPanel
          lifetimeHint="From now. “never” removes it; left out, it stays as it is."
          draft={draft}
          set={set}
        />
      </LockedContext>
    </Editor>
  );
}
