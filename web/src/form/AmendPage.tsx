import { Button, Group, NativeSelect } from "@mantine/core";
import { Lock } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";

import { useRequest, useResource } from "../api/queries";
import type { Change, Request } from "../api/types";
import { addressOf, requestLink } from "../links";
import { Empty } from "../ui/Empty";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { nameOf } from "../ui/words";
import { PatchForm } from "./PatchForm";

export default function AmendPage() {
  const { id = "" } = useParams();
  return (
    <Loaded query={useRequest(id)}>
      {(request) =>
        request.children.length > 0 ? (
          <RegionChoice request={request} />
        ) : (
          <Amendment key={request.id} request={request} />
        )
      }
    </Loaded>
  );
}

/** Regions may differ, and a list edited for one would replace that of the others. */
function RegionChoice({ request }: { request: Request }) {
  return (
    <>
      <Heading title={`Amend: ${request.title}`} back={{ to: requestLink(request.id), label: "Request" }}>
        Each region is amended by itself.
      </Heading>
      <Group gap="xs">
        {request.children.map(({ id, region }) => (
          <Button key={id} component={Link} to={`${requestLink(id)}/amend`} variant="default">
            {region}
          </Button>
        ))}
      </Group>
    </>
  );
}

function Amendment({ request }: { request: Request }) {
  const [position, setPosition] = useState(0);
  const changes = request.changes.filter((it) => it.manifest);
  const change = changes[position];
  return (
    <>
      <Heading title={`Amend: ${request.title}`} back={{ to: requestLink(request.id), label: "Request" }}>
        The same request is updated, and an approval no longer counts.
      </Heading>
      {changes.length > 1 && (
        <NativeSelect
          label="Resource"
          maw="26rem"
          data={changes.map((it, at) => ({ value: String(at), label: `${nameOf(it)} (${it.product})` }))}
          value={position}
          onChange={(event) => setPosition(Number(event.currentTarget.value))}
        />
      )}
      {change && request.may.amend ? (
        <ChangeForm key={position} request={request} change={change} />
      ) : (
        <Empty icon={Lock} title="You cannot amend this request">
          A creation or a change can be amended by its requester or an admin, until it is merged.
        </Empty>
      )}
    </>
  );
}

function ChangeForm({ request, change }: { request: Request; change: Change }) {
  // A request does not say which fields are unknown. Its resource does.
  const resource = useResource(addressOf(change), change.action === "update");
  return (
    <PatchForm
      resource={change}
      manifest={change.manifest}
      unknown={resource.data?.unknown ?? []}
      reason={request.reason}
      start={{
        amends: request.id,
        ifMatch: `"${request.digest}"`,
        body: { product: change.product, namespace: change.namespace, name: change.name },
      }}
      verb="Amend request"
    />
  );
}
