import { Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQueryClient } from "@tanstack/react-query";

import { api, body } from "../api/client";
import type { Campaign, ResourceId } from "../api/types";
import { Confirmation } from "../ui/Confirmation";
import { counted, nameOf } from "../ui/words";

type Command = { verb: "pause" | "resume" | "cancel" } | { verb: "skip"; only?: ResourceId };

export function useSteering(id: string) {
  const client = useQueryClient();
  function send(command: Command) {
    const params = { path: { id } };
    if (command.verb !== "skip") return api.POST(`/v1/campaigns/{id}/${command.verb}`, { params });
    const { only } = command;
    const resources = only && [
      { controlPlane: only.controlPlane, namespace: only.namespace, name: only.name },
    ];
    return api.POST("/v1/campaigns/{id}/skip", { params, body: { resources } });
  }
  return useMutation({
    mutationFn: (command: Command) => body(send(command)),
    onSettled: () => client.invalidateQueries({ queryKey: ["campaign", id] }),
  });
}

/** `steering` is the page's, which shows its error. */
export function Steering({
  campaign,
  steering,
}: {
  campaign: Campaign;
  steering: ReturnType<typeof useSteering>;
}) {
  const { id, phase, states } = campaign;
  const isPaused = phase === "paused";
  return (
    <>
      <Final id={id} command={{ verb: "cancel" }} label="Cancel campaign" title="Cancel this campaign?">
        Its open requests are cancelled too. What is merged stays.
      </Final>
      {states.failed && (
        <Final
          id={id}
          command={{ verb: "skip" }}
          label="Skip failed"
          title={`Skip ${counted(states.failed, "failed resource")}?`}
        >
          They are left as they are. If their failures have paused the campaign, it goes on.
        </Final>
      )}
      <Button
        variant={isPaused ? "filled" : "default"}
        loading={steering.isPending}
        onClick={() => steering.mutate({ verb: isPaused ? "resume" : "pause" })}
      >
        {isPaused ? "Resume" : "Pause"}
      </Button>
    </>
  );
}

export function SkipButton({ id, resource }: { id: string; resource: ResourceId }) {
  return (
    <Final
      id={id}
      command={{ verb: "skip", only: resource }}
      label="Skip"
      title={`Skip ${nameOf(resource)}?`}
      size="compact-xs"
    >
      The campaign leaves it as it is, and cancels its request if that is open.
    </Final>
  );
}

interface Props {
  id: string;
  command: Command;
  label: string;
  title: string;
  size?: string;
  children: string;
}

/** A command that cannot be taken back. */
function Final({ id, command, label, title, size, children }: Props) {
  const [[isOpen, dialog], steering] = [useDisclosure(), useSteering(id)];
  return (
    <>
      <Button variant="default" size={size} onClick={dialog.open}>
        {label}
      </Button>
      <Confirmation
        {...{ title, isOpen }}
        verb={label}
        action={steering}
        onClose={dialog.close}
        onConfirm={() => steering.mutate(command, { onSuccess: dialog.close })}
      >
        <Text size="sm">{children}</Text>
      </Confirmation>
    </>
  );
}
