// Keeps what is on the screen current: an event makes the reads that it concerns run again.

import { useDocumentVisibility } from "@mantine/hooks";
import { type QueryClient, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";

import { listen, type Listener, pause } from "./events";

export type Connection = "connecting" | "live" | "lost";

/** Refreshes the reads under one key: at once, and then at most every `rest` milliseconds. */
function refresher(client: QueryClient, word: string, rest: number) {
  const filter = { queryKey: [word] };
  let [isDue, isRunning] = [false, false];
  async function run() {
    isRunning = true;
    while (isDue) {
      // A read that is under way may have been answered before the event, so it is done once more.
      isDue = client.isFetching(filter) > 0;
      await client.invalidateQueries(filter, { cancelRefetch: false });
      await pause(rest);
    }
    isRunning = false;
  }
  return () => {
    isDue = true;
    if (!isRunning) void run();
  };
}

function listenerFor(client: QueryClient, report: (connection: Connection) => void): Listener {
  const request = refresher(client, "request", 200);
  const resource = refresher(client, "resource", 500);
  const fleet = refresher(client, "fleet", 2_000);
  const lists = ["requests", "undecided", "audit"].map((word) => refresher(client, word, 1_000));
  const isShown = (id?: string | null) => client.getQueryState(["request", id]) !== undefined;
  const refresh = (all: (() => void)[]) => all.forEach((it) => it());
  return {
    onConnection(isUp) {
      report(isUp ? "live" : "lost");
      if (isUp)
        void client.refetchQueries({ type: "active", predicate: (it) => it.state.status === "error" });
    },
    onNews(news) {
      if (news.type !== "request") refresh([resource, fleet]);
      else refresh(isShown(news.request) || isShown(news.parent) ? [request, ...lists] : lists);
    },
    onReset: () => refresh([request, resource, fleet, ...lists]),
  };
}

export function useLive(): Connection {
  const client = useQueryClient();
  const [connection, setConnection] = useState<Connection>("connecting");
  const [listener] = useState(() => listenerFor(client, setConnection));
  // A browser has six connections to a host. Tabs in the background must not hold them all.
  const isVisible = useDocumentVisibility() === "visible";
  useEffect(() => {
    if (!isVisible) return;
    const stop = new AbortController();
    void listen(listener, stop.signal);
    return () => stop.abort();
  }, [listener, isVisible]);
  return connection;
}
