import { Button, Text, Textarea } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, Pencil } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api, body } from "../api/client";
import { insisting } from "../api/lost";
import type { Request } from "../api/types";
import { requestLink } from "../links";
import { isMerged } from "../resource/history";
import { Confirmation } from "../ui/Confirmation";
import { RevertButton } from "./RevertButton";

function useDecision<Input>(id: string, send: (input: Input) => Promise<{ data?: Request }>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => insisting(() => body(send(input))),
    // Read again, since the reply may be older than what an event has brought meanwhile.
    onSettled: () => client.invalidateQueries({ queryKey: ["request", id] }),
  });
}

export function useApproval(id: string) {
  return useDecision(id, (digest: string) =>
    api.POST("/v1/requests/{id}/approve", { params: { path: { id } }, body: { digest } }),
  );
}

/** The service refuses to undo an adoption, and the steps that hand a cloud resource over for good. */
const canBeReverted = (request: Request) =>
  [request, ...request.children].some(isMerged) &&
  !request.changes.some((it) => it.step && ["adopt", "retire", "manage"].includes(it.step));

interface Props {
  request: Request;
  isApproving: boolean;
  /** Left out while approving has to wait. */
  onApprove?: () => void;
}

/** What this user may do with a request. */
export function Decisions({ request, isApproving, onApprove }: Props) {
  const { id, may, changes } = request;
  return (
    <>
      {canBeReverted(request) && <RevertButton id={id} />}
      {may.cancel && <Closing id={id} verb="cancel" label="Cancel request" />}
      {may.amend && changes.some((it) => it.manifest) && (
        <Button
          component={Link}
          to={`${requestLink(id)}/amend`}
          variant="default"
          leftSection={<Pencil size={15} />}
        >
          Amend
        </Button>
      )}
      {may.reject && <Closing id={id} verb="reject" label="Reject" />}
      {may.approve && (
        <Button
          leftSection={<Check size={16} />}
          loading={isApproving}
          disabled={!onApprove}
          onClick={onApprove}
        >
          Approve
        </Button>
      )}
    </>
  );
}

function Closing({ id, verb, label }: { id: string; verb: "reject" | "cancel"; label: string }) {
  const [isOpen, setOpen] = useState(false);
  const [reason, setReason] = useState("");
  const closing = useDecision(id, (reason?: string) =>
    api.POST(`/v1/requests/{id}/${verb}`, { params: { path: { id } }, body: { reason } }),
  );
  return (
    <>
      <Button variant="default" onClick={() => setOpen(true)}>
        {label}
      </Button>
      <Confirmation
        title={verb === "reject" ? "Reject this request?" : "Cancel this request?"}
        verb={label}
        isOpen={isOpen}
        action={closing}
        onClose={() => setOpen(false)}
        onConfirm={() => closing.mutate(reason.trim() || undefined, { onSuccess: () => setOpen(false) })}
      >
        <Text size="sm">Nothing is merged, and its pull request is closed.</Text>
        <Textarea
          label="Reason"
          rows={3}
          data-autofocus
          value={reason}
          onChange={(event) => setReason(event.currentTarget.value)}
        />
      </Confirmation>
    </>
  );
}
