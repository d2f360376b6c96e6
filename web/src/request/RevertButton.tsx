import type { ButtonProps } from "@mantine/core";
import { Undo2 } from "lucide-react";

import { ProposalButton } from "../proposal/ProposalButton";
import { useRight } from "../session/me";

export function RevertButton({ id, size }: { id: string } & Pick<ButtonProps, "size">) {
  return (
    useRight("request") && (
      <ProposalButton
        title="Revert this request?"
        about="A new request takes back all that it has changed. Later changes to other fields stay."
        verb="Request revert"
        body={{ revert: id }}
        size={size}
        leftSection={<Undo2 size={15} />}
      >
        Revert
      </ProposalButton>
    )
  );
}
