import { Avatar, Button, Divider, NavLink, PasswordInput, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { useLocation } from "react-router";

import { useLogin } from "../api/queries";
import type { Issuer } from "../api/types";
import { Loaded } from "../ui/Loaded";
import { ErrorNotice, Notice } from "../ui/Notice";
import { sentence } from "../ui/words";
import { Entrance } from "./Entrance";
import { signIn, useSession } from "./session";

export function SignInPage() {
  const { ending } = useSession();
  const { pathname, search } = useLocation();
  const leave = useMutation({
    mutationFn: async (issuer: Issuer) => (await import("./oidc")).begin(issuer, pathname + search),
  });
  return (
    <Entrance title="Sign in to Claimdesk">
      {ending && (
        <Notice tone="bad" title="You are not signed in" role="alert">
          {sentence(ending)}
        </Notice>
      )}
      <Loaded query={useLogin()}>
        {({ simulated, oidc, identities }) => (
          <>
            {simulated && (
              <Notice tone="warn" title="The control plane is simulated">
                Nothing is created in any cloud.
              </Notice>
            )}
            {oidc.map((issuer) => (
              <Button key={issuer.issuer} loading={leave.isPending} onClick={() => leave.mutate(issuer)}>
                Continue with {issuer.name}
              </Button>
            ))}
            <ErrorNotice title="The issuer cannot be reached" error={leave.error} />
            {identities.length > 0 && (
              <Stack gap={2}>
                {identities.map(({ token, description }) => (
                  <NavLink
                    key={token}
                    component="button"
                    label={token}
                    description={description}
                    leftSection={<Avatar name={token} size="sm" aria-hidden />}
                    rightSection={<ChevronRight size={16} />}
                    bdrs="md"
                    onClick={() => signIn({ token })}
                  />
                ))}
              </Stack>
            )}
            {oidc.length + identities.length > 0 && <Divider label="or" />}
            <TokenForm />
          </>
        )}
      </Loaded>
    </Entrance>
  );
}

function TokenForm() {
  const [text, setText] = useState("");
  const token = text.trim().replace(/^Bearer\s+/i, "");
  // Nothing else can go into a header.
  const isUsable = /^[ -~]*$/.test(token);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (token && isUsable) signIn({ token });
  }
  return (
    <form onSubmit={submit}>
      <Stack gap="sm">
        <PasswordInput
          label="Token"
          required
          withAsterisk={false}
          autoComplete="off"
          value={text}
          error={!isUsable && "A token has only ASCII characters."}
          onChange={(event) => setText(event.currentTarget.value)}
        />
        <Button type="submit" variant="default">
          Sign in with the token
        </Button>
      </Stack>
    </form>
  );
}
