import { Stack } from "@mantine/core";
import { FileCode } from "lucide-react";

import type { Submission } from "../api/submit";
import { ProposalPanel } from "../proposal/ProposalPanel";
import { useProposal } from "../proposal/useProposal";
import { ForRequesters } from "../session/ForRequesters";
import { Empty } from "../ui/Empty";
import { Heading } from "../ui/Heading";
import { Columns, Panel } from "../ui/Panel";
import { CodeInput, PlaneInput } from "./inputs";
import { RestoredNotice } from "./RestoredNotice";
import { useDraft } from "./useDraft";

export default function ApplyPage() {
  const {
    value: draft,
    update: set,
    keeping,
  } = useDraft<{ manifests?: string; controlPlane?: string }>("apply", {});
  const { manifests, controlPlane } = draft;
  const plan = manifests?.trim() ? (
    <Application body={{ action: "apply", controlPlane }} manifests={manifests} onSent={keeping.forget} />
  ) : (
    <Panel title="Plan" flush>
      <Empty icon={FileCode} title="Paste a manifest to see its plan" />
    </Panel>
  );
  return (
    <>
      <Heading title="Apply YAML" back={{ to: "/requests", label: "Requests" }}>
        Each manifest creates its resource, or replaces the spec that it has. All go into one pull request.
      </Heading>
      <ForRequesters>
        <Columns width="minmax(24rem, 50%)" side={plan}>
          <RestoredNotice {...keeping} />
          <Panel>
            <Stack gap="sm">
              <CodeInput
                field="manifests"
                label="Manifests"
                description="One, or several with --- between them."
                rows={20}
                {...{ draft, set }}
              />
              <PlaneInput field="controlPlane" blank="The default one" {...{ draft, set }} />
            </Stack>
          </Panel>
        </Columns>
      </ForRequesters>
    </>
  );
}

function Application({ onSent, ...submission }: Submission & { onSent: () => void }) {
  return <ProposalPanel proposal={useProposal(submission)} verb="Submit request" onSent={onSent} />;
}
