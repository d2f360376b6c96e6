import { Button, Text, TextInput } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";

import { usePlan } from "../api/plan";
import { type Submission, useSubmit } from "../api/submit";
import type { ResourceId } from "../api/types";
import { useIntent } from "../catalog/intent";
import { hasPreview, Previews } from "../preview/Previews";
import { Verdict } from "../request/Verdict";
import { Confirmation } from "../ui/Confirmation";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { nameOf } from "../ui/words";

export function DeleteButton({ resource, etag }: { resource: ResourceId; etag?: string }) {
  const [isOpen, setOpen] = useState(useIntent()?.request?.action === "delete");
  const [confirm, setConfirm] = useState("");
  const [reason, setReason] = useState("");
  const submit = useSubmit();
  const { controlPlane, product, namespace, name } = resource;
  const body = {
    action: "delete",
    controlPlane,
    product,
    namespace,
    name,
    confirm: name,
    reason: reason || undefined,
  } as const;
  return (
    <>
      <Button variant="default" leftSection={<Trash2 size={15} />} onClick={() => setOpen(true)}>
        Delete
      </Button>
      <Confirmation
        title={`Delete ${nameOf(resource)}?`}
        verb="Request deletion"
        isOpen={isOpen}
        isAllowed={confirm === name}
        action={submit}
        onClose={() => setOpen(false)}
        onConfirm={() => submit.mutate({ body, ifMatch: etag })}
      >
        <Text size="sm">
          This asks for it to be removed in Git, from this environment only. Once that is merged, Crossplane
          deletes it.
        </Text>
        <Outlook body={body} />
        <TextInput
          label={`Type “${name}” to confirm`}
          data-autofocus
          autoComplete="off"
          autoCapitalize="off"
          value={confirm}
          onChange={(event) => setConfirm(event.currentTarget.value)}
        />
        <TextInput label="Reason" value={reason} onChange={(event) => setReason(event.currentTarget.value)} />
      </Confirmation>
    </>
  );
}

function Outlook(submission: Submission) {
  return (
    <Loaded query={usePlan(submission).query}>
      {(plan) => (
        <>
          <Verdict plan={plan} />
          {plan.changes.some(hasPreview) && (
            <Panel title="In the cloud">
              <Previews changes={plan.changes} />
            </Panel>
          )}
        </>
      )}
    </Loaded>
  );
}
