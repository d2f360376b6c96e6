import { Anchor, Button, Group, Text } from "@mantine/core";
import { Link } from "react-router";

import { useCommits } from "../api/queries";
import type { HistoryEntry, Resource } from "../api/types";
import { addressOf, requestLink } from "../links";
import { FieldChanges } from "../request/FieldChanges";
import { RevertButton } from "../request/RevertButton";
import { Subsection } from "../request/Subsection";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Time } from "../ui/Time";

/** The commits that have changed a resource, whoever made them. */
export function HistoryPanel({ resource }: { resource: Resource & { etag?: string } }) {
  const query = useCommits(addressOf(resource), [resource.etag, resource.git?.path]);
  return (
    <Panel title="History" flush>
      <Loaded query={query}>
        {({ pages }) => (
          <>
            {pages.flatMap((page) => page.items.map((it) => <Entry key={it.commit} entry={it} />))}
            {pages.at(-1)?.items.length === 0 && (
              <Text size="sm" c="dimmed" p="md" role="status">
                {query.hasNextPage
                  ? "The commits that were read last did not change it."
                  : "No older commit changed it."}
              </Text>
            )}
            {query.hasNextPage && (
              <Button
                variant="default"
                size="xs"
                m="md"
                loading={query.isFetchingNextPage}
                onClick={() => void query.fetchNextPage()}
              >
                Look further back
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Entry({ entry }: { entry: HistoryEntry }) {
  const { commit, at, author, request, action, path, movedFrom, fields } = entry;
  const deed = action === "create" ? "Created" : movedFrom && fields.length === 0 ? "Moved" : "Changed";
  const short = commit.slice(0, 10);
  return (
    <Subsection title={`${deed} by ${author}`}>
      <Group justify="space-between" gap="xs" px="md" pb={8}>
        <Text size="xs" c="dimmed">
          <Time at={at} exact /> · <span className="mono">{short}</span>
          {request && (
            <>
              {" · "}
              <Anchor inherit component={Link} to={requestLink(request)}>
                Request
              </Anchor>
            </>
          )}
        </Text>
        {request && <RevertButton id={request} size="xs" />}
      </Group>
      {movedFrom && (
        <Text size="sm" px="md" pb="sm">
          Moved from <span className="mono">{movedFrom}</span> to <span className="mono">{path}</span>
        </Text>
      )}
      {fields.length > 0 && (
        <FieldChanges label={`Fields of commit ${short}`} action={action} fields={fields} />
      )}
    </Subsection>
  );
}
