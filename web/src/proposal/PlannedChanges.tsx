import { Box, Text } from "@mantine/core";

import type { Plan } from "../api/types";
import { hasPreview, Previews } from "../preview/Previews";
import { Difference } from "../request/Difference";
import { Subsection } from "../request/Subsection";

/** What a plan does in the cloud, to the objects and to the files. */
export function PlannedChanges({ plan }: { plan?: Plan }) {
  if (!plan?.files.length) {
    return (
      <Text size="sm" c="dimmed" p="md">
        {plan?.valid ? "Git says this already." : "The changes show here once they can be written."}
      </Text>
    );
  }
  const { changes, files } = plan;
  return (
    <>
      {changes.some(hasPreview) && (
        <Subsection title="In the cloud">
          <Box px="md" pt={8} pb="sm">
            <Previews changes={changes} />
          </Box>
        </Subsection>
      )}
      <Difference changes={changes} files={files} whole={changes.every((it) => it.action === "create")} />
    </>
  );
}
