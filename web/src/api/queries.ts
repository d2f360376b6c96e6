// Every read. The first word of a key is what `live.ts` refreshes it by.

import { keepPreviousData, useQuery } from "@tanstack/react-query";

import type { Address } from "../links";
import { api, body } from "./client";
import type { Phase, QueryOf } from "./types";

export const PAGE_SIZE = 50;
/** Drift and the parts of a tree change without an event. */
const POLL = 5_000;

export function useLogin() {
  return useQuery({ queryKey: ["login"], queryFn: () => body(api.GET("/v1/login")), staleTime: Infinity });
}

export function useCatalog() {
  const read = (cursor?: string) =>
    body(api.GET("/v1/catalog", { params: { query: { limit: 500, cursor } } }));
  return useQuery({
    queryKey: ["catalog"],
    staleTime: 60_000,
    async queryFn() {
      let page = await read();
      const products = [...page.items];
      while (page.nextCursor) {
        page = await read(page.nextCursor);
        products.push(...page.items);
      }
      return { products, broken: page.broken };
    },
  });
}

/** Gives a product's title, or its kind where the catalog does not list it. */
export function useProductTitle() {
  const products = useCatalog().data?.products;
  return (id: string) => products?.find((it) => it.id === id)?.title ?? id.replace(/\..*/, "");
}

export function useProduct(product: string, controlPlane?: string) {
  return useQuery({
    queryKey: ["product", product, controlPlane],
    staleTime: 60_000,
    queryFn: () =>
      body(api.GET("/v1/catalog/{product}", { params: { path: { product }, query: { controlPlane } } })),
  });
}

export function useRequest(id: string) {
  return useQuery({
    queryKey: ["request", id],
    queryFn: () => body(api.GET("/v1/requests/{id}", { params: { path: { id } } })),
  });
}

const listRequests = (query: QueryOf<"list_requests">) =>
  body(api.GET("/v1/requests", { params: { query } }));

export function useRequests(query: QueryOf<"list_requests">) {
  return useQuery({
    queryKey: ["requests", query],
    queryFn: () => listRequests({ limit: PAGE_SIZE, ...query }),
    placeholderData: keepPreviousData,
  });
}

export function useHistory(of: Address | undefined, cursor?: string) {
  const resource = of && `${of.product}/${of.namespace}/${of.name}`;
  const query = { controlPlane: of?.controlPlane, resource, limit: 10, cursor };
  return useQuery({
    queryKey: ["requests", query],
    queryFn: () => listRequests(query),
    enabled: Boolean(of),
  });
}

/** The requests that nobody has approved yet, oldest first. */
export function useUndecided(enabled = true) {
  async function allIn(phase: Phase) {
    let page = await listRequests({ phase, limit: 500 });
    const requests = [...page.items];
    while (page.nextCursor) {
      page = await listRequests({ phase, limit: 500, cursor: page.nextCursor });
      requests.push(...page.items);
    }
    return requests;
  }
  return useQuery({
    queryKey: ["undecided"],
    enabled,
    async queryFn() {
      const lists = await Promise.all((["awaiting_approval", "waiting", "in_review"] as const).map(allIn));
      const open = new Map(lists.flat().map((it) => [it.id, it]));
      return [...open.values()]
        .filter((it) => it.phase === "awaiting_approval" || !it.approval)
        .filter((it) => it.children.length === 0)
        .sort((a, b) => a.id.localeCompare(b.id));
    },
  });
}

export function useResource({ controlPlane, ...path }: Address, enabled = true) {
  return useQuery({
    queryKey: ["resource", path, controlPlane],
    enabled,
    refetchInterval: POLL,
    async queryFn() {
      const call = api.GET("/v1/resources/{product}/{namespace}/{name}", {
        params: { path, query: { controlPlane } },
      });
      return { ...(await body(call)), etag: (await call).response.headers.get("ETag") ?? undefined };
    },
  });
}

export function useTree({ controlPlane, ...path }: Address) {
  return useQuery({
    queryKey: ["resource", path, controlPlane, "tree"],
    refetchInterval: POLL,
    queryFn: () =>
      body(
        api.GET("/v1/resources/{product}/{namespace}/{name}/tree", {
          params: { path, query: { controlPlane } },
        }),
      ),
  });
}

export function useResources(query: QueryOf<"list_resources">) {
  return useQuery({
    queryKey: ["fleet", "list", query],
    queryFn: ({ signal }) =>
      body(
        api.GET("/v1/resources", {
          params: { query: { sort: "health", limit: PAGE_SIZE, ...query } },
          signal,
        }),
      ),
    placeholderData: keepPreviousData,
  });
}

export function useFleet(query: QueryOf<"get_fleet">) {
  return useQuery({
    queryKey: ["fleet", "totals", query],
    queryFn: ({ signal }) => body(api.GET("/v1/fleet", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });
}

export function useRepositories(cursor?: string) {
  return useQuery({
    queryKey: ["repositories", cursor],
    // No event tells of a file that is amiss, and the answer may be long.
    refetchInterval: 6 * POLL,
    queryFn: () => body(api.GET("/v1/repositories", { params: { query: { limit: PAGE_SIZE, cursor } } })),
  });
}

export function useAudit(query: QueryOf<"list_audit_entries">) {
  return useQuery({
    queryKey: ["audit", query],
    queryFn: () => body(api.GET("/v1/audit", { params: { query: { limit: PAGE_SIZE, ...query } } })),
    placeholderData: keepPreviousData,
  });
}
