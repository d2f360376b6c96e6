import { Button, Center, Loader } from "@mantine/core";
import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import { api, body, isFinal } from "../api/client";
import { ErrorNotice } from "../ui/Notice";
import { Entrance } from "./Entrance";
import { MeContext } from "./me";
import { signOut, useSession } from "./session";
import { SignInPage } from "./SignInPage";

/** Shows its children to somebody who is signed in, and the ways to sign in to anybody else. */
export function Gate({ children }: { children: ReactNode }) {
  const { credentials, generation } = useSession();
  return <Cache key={generation}>{credentials ? <Identified>{children}</Identified> : <SignInPage />}</Cache>;
}

/** Each sign-in gets its own, so that nobody sees what the one before has read. */
function Cache({ children }: { children: ReactNode }) {
  const [client] = useState(
    () =>
      new QueryClient({
        defaultOptions: {
          queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !isFinal(error) },
          mutations: { networkMode: "always" },
        },
      }),
  );
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}

function Identified({ children }: { children: ReactNode }) {
  const me = useQuery({ queryKey: ["me"], queryFn: () => body(api.GET("/v1/me")), staleTime: 60_000 });
  if (me.data) return <MeContext value={me.data}>{children}</MeContext>;
  if (!me.error) {
    return (
      <Center h="100dvh">
        <Loader role="status" aria-label="Signing in" />
      </Center>
    );
  }
  return (
    <Entrance title="Claimdesk cannot let you in">
      <ErrorNotice error={me.error} />
      <Button onClick={() => void me.refetch()}>Try again</Button>
      <Button variant="default" onClick={signOut}>
        Sign out
      </Button>
    </Entrance>
  );
}
