import { Button, Group, Modal, Stack } from "@mantine/core";
import type { ReactNode, SubmitEvent } from "react";

import { ErrorNotice } from "./Notice";

interface Props {
  title: string;
  /** What the button says that goes ahead. */
  verb: string;
  isOpen: boolean;
  isAllowed?: boolean;
  action: { isPending: boolean; error: Error | null };
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** Asks before something that cannot be taken back. */
export function Confirmation({
  title,
  verb,
  isOpen,
  isAllowed = true,
  action,
  onConfirm,
  onClose,
  children,
}: Props) {
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (isAllowed) onConfirm();
  }
  return (
    <Modal opened={isOpen} onClose={onClose} title={title} size="lg" styles={{ title: { fontWeight: 600 } }}>
      <form onSubmit={submit}>
        <Stack>
          {children}
          <ErrorNotice error={action.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Go back
            </Button>
            <Button type="submit" color="red.9" disabled={!isAllowed} loading={action.isPending}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
