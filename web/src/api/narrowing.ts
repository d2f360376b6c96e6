// The service stops at a wrong owner, lifetime or list of regions. A form should show its other faults too.

import { ApiError } from "./client";
import type { Fault, Plan, RequestBody } from "./types";

type Planner = (body: RequestBody) => Promise<Plan>;

/** The plan of a body. If one of those fields is wrong, its faults and those of the body without it. */
export async function planFully(plan: Planner, body: RequestBody): Promise<Plan> {
  async function without(faults: Fault[], rest: RequestBody): Promise<Plan> {
    const second = await planFully(plan, rest);
    const errors = [...faults, ...second.errors];
    // What the rest would cost or change is not what was asked for.
    return { ...second, valid: false, errors, changes: [], files: [] };
  }

  let first: Plan;
  try {
    first = await plan(body);
  } catch (error) {
    if (!(body.owner && error instanceof ApiError && error.status === 403 && /\bowner\b/.test(error.message)))
      throw error;
    const fault = { field: "owner", code: "forbidden", message: error.message };
    return without([fault], { ...body, owner: undefined });
  }

  const ofTtl = first.errors.filter((it) => it.code === "invalid_ttl");
  const lasting = (it: RequestBody) => ({ ...it, ttl: undefined });
  if (ofTtl.length > 0 && [body, ...(body.changes ?? [])].some((it) => it.ttl))
    return without(ofTtl, { ...lasting(body), changes: body.changes?.map(lasting) });

  const regions = body.regions ?? [];
  const faultsOf = (at: number) => first.errors.filter((it) => it.field === `regions[${at}]`);
  const ofRegions = regions.flatMap((region, at) =>
    faultsOf(at).map((it) => ({
      ...it,
      field: "regions",
      message: `${JSON.stringify(region)} ${it.message}`,
    })),
  );
  if (ofRegions.length === 0) return first;
  const sound = regions.filter((_, at) => faultsOf(at).length === 0);
  if (sound.length > 0) return without(ofRegions, { ...body, regions: sound });
  // Each name ends in its region, and so shares that region's fault.
  const others = first.errors.filter((it) => it.code !== "invalid_name" && !/^regions\[\d+]$/.test(it.field));
  return { ...first, errors: [...ofRegions, ...others] };
}
