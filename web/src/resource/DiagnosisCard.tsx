import { Anchor, Button, Group, Stack, Text, Title } from "@mantine/core";
import { Wrench } from "lucide-react";
import { Link } from "react-router";

import { useHistory } from "../api/queries";
import { useSubmit } from "../api/submit";
import type { Diagnosis, ResourceId } from "../api/types";
import { addressOf, requestLink, resourceLink } from "../links";
import { useRight } from "../session/me";
import { ErrorNotice } from "../ui/Notice";
import { Facts } from "../ui/Panel";
import { Pill } from "../ui/Pill";
import { sentence } from "../ui/words";
import { isUnmerged } from "./history";
import classes from "./resource.module.css";

const WHO: Partial<Record<string, string>> = {
  requester: "The requester has to act",
  platform: "The platform team has to act",
  nobody: "Nobody has to act",
};

interface Props {
  diagnosis: Diagnosis;
  /** The resource that it is about, where that is known. */
  resource?: ResourceId;
  /** The version of the manifest that the fix was made for. */
  etag?: string;
  isLinked?: boolean;
}

export function DiagnosisCard({ diagnosis, resource, etag, isLinked }: Props) {
  const { summary, cause, whoActs, message, field, fix } = diagnosis;
  const tone = whoActs === "nobody" ? "busy" : "bad";
  const object = <span className="mono">{diagnosis.resource}</span>;
  return (
    <section className={classes.diagnosis} data-tone={tone} aria-label="Diagnosis">
      <Stack gap="sm" p="md">
        <Group justify="space-between" align="flex-start" gap="xs">
          <Title order={2} flex="1 1 20rem">
            {summary}
          </Title>
          <Pill tone={tone}>{WHO[whoActs] ?? whoActs}</Pill>
        </Group>
        <Facts
          of={[
            [
              "Reported by",
              isLinked && resource ? (
                <Anchor component={Link} to={resourceLink(resource)}>
                  {object}
                </Anchor>
              ) : (
                object
              ),
            ],
            ["Namespace", diagnosis.namespace],
            ["Cause", cause],
            ["Field", field && <span className="mono">{field}</span>],
            ["Message", message !== summary && <span className="mono prose">{message}</span>],
          ]}
        />
      </Stack>
      {fix && <FixOffer fix={fix} etag={etag} resource={resource} />}
    </section>
  );
}

type Fix = NonNullable<Diagnosis["fix"]>;

function FixOffer({ fix, resource, etag }: { fix: Fix } & Pick<Props, "resource" | "etag">) {
  const submit = useSubmit();
  const mayRequest = useRight("request");
  const pending = useHistory(resource && addressOf(resource)).data?.items.find(isUnmerged)?.id;
  const underWay = pending ?? (fix.automatic ? fix.attempts?.at(-1) : undefined);
  const { request } = fix;
  return (
    <Stack gap="xs" component="footer">
      <Group justify="space-between" gap="xs">
        <div>
          <Text size="sm" fw={600}>
            {fix.summary}
          </Text>
          <Text size="xs" c="dimmed">
            From the playbook {fix.playbook}.{" "}
            {fix.automatic
              ? "It is at work by itself."
              : fix.stopped
                ? sentence(fix.stopped)
                : "It goes through review like any request."}
          </Text>
        </div>
        {underWay ? (
          <Button component={Link} to={requestLink(underWay)} variant="default">
            See the open request
          </Button>
        ) : (
          request &&
          mayRequest && (
            <Button
              leftSection={<Wrench size={15} />}
              loading={submit.isPending}
              onClick={() =>
                submit.mutate({ body: request, ifMatch: request.action === "update" ? etag : undefined })
              }
            >
              Open the fix
            </Button>
          )
        )}
      </Group>
      <ErrorNotice title="The fix was not opened" error={submit.error} />
    </Stack>
  );
}
