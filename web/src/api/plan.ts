import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, body } from "./client";
import type { Submission } from "./submit";
import type { RequestBody } from "./types";

/**
 * What a submission would do, asked for whenever typing pauses. Its preview may wait for functions, so the
 * last plan stays meanwhile, and a call that a newer one overtakes is aborted.
 */
export function usePlan({ body: wanted, amends }: Submission) {
  const text = JSON.stringify(wanted);
  const [settled] = useDebouncedValue(text, 250);
  const query = useQuery({
    queryKey: ["plan", amends, settled],
    queryFn: ({ signal }) =>
      body(
        api.POST("/v1/plans", {
          params: { query: { amends, preview: true } },
          body: JSON.parse(settled) as RequestBody,
          signal,
        }),
      ),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { query, isCurrent: settled === text && !query.isPlaceholderData };
}
