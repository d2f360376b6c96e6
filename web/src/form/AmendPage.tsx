import { NativeSelect } from "@mantine/core";
import { Lock } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";

import { useRequest } from "../api/queries";
import type { Request } from "../api/types";
import { requestLink } from "../links";
import { Empty } from "../ui/Empty";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { nameOf } from "../ui/words";
import { PatchForm } from "./PatchForm";

export default function AmendPage() {
  const { id = "" } = useParams();
  return (
    <Loaded query={useRequest(id)}>{(request) => <Amendment key={request.id} request={request} />}</Loaded>
  );
}

function Amendment({ request }: { request: Request }) {
  const [position, setPosition] = useState(0);
  const changes = request.changes.filter((it) => it.manifest);
  const change = changes[position];
  // An amendment that names no resource goes to every open region.
  const isForAll = request.children.length > 0;
  return (
    <>
      <Heading title={`Amend: ${request.title}`} back={{ to: requestLink(request.id), label: "Request" }}>
        {isForAll ? "What you change goes to every open region" : "The same request is updated"}, and an
        approval no longer counts.
      </Heading>
      {changes.length > 1 && !isForAll && (
        <NativeSelect
          label="Resource"
          maw="26rem"
          data={changes.map((it, at) => ({ value: String(at), label: `${nameOf(it)} (${it.product})` }))}
          value={position}
          onChange={(event) => setPosition(Number(event.currentTarget.value))}
        />
      )}
      {change && request.may.amend ? (
        <PatchForm
          key={position}
          resource={change}
          manifest={change.manifest}
          reason={request.reason}
          start={{
            amends: request.id,
            ifMatch: `"${request.digest}"`,
            body: isForAll ? {} : { product: change.product, namespace: change.namespace, name: change.name },
          }}
          verb="Amend request"
        />
      ) : (
        <Empty icon={Lock} title="You cannot amend this request">
          A creation or a change can be amended by its requester or an admin, until it is merged.
        </Empty>
      )}
    </>
  );
}
