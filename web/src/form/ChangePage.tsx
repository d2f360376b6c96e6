import { FileX } from "lucide-react";

import { useResource } from "../api/queries";
import { resourceLink, useAddress } from "../links";
import { Empty } from "../ui/Empty";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { nameOf } from "../ui/words";
import { PatchForm } from "./PatchForm";

export default function ChangePage() {
  return (
    <Loaded query={useResource(useAddress())}>
      {(resource) => {
        const { controlPlane, product, namespace, name, manifest, etag } = resource;
        const body = { action: "update", controlPlane, product, namespace, name } as const;
        return (
          <>
            <Heading
              title={`Change ${nameOf(resource)}`}
              back={{ to: resourceLink(resource), label: "Resource" }}
            >
              Only what you change is edited in Git.
            </Heading>
            {manifest ? (
              <PatchForm
                key={resourceLink(resource)}
                resource={resource}
                manifest={manifest}
                unknown={resource.unknown}
                start={{ body, ifMatch: etag }}
                verb="Submit change"
              />
            ) : (
              <Empty icon={FileX} title="It has no manifest in Git">
                Claimdesk changes things only through Git.
              </Empty>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
