import { Button, Loader } from "@mantine/core";
import { useEffect, useState } from "react";
import { Link, useNavigate } from "react-router";

import { ErrorNotice } from "../ui/Notice";
import { Entrance } from "./Entrance";
import { signIn } from "./session";

/** A code is good for one exchange, however often the page is mounted. */
let exchange: Promise<string> | undefined;

async function finishSignIn() {
  const { credentials, page } = await (await import("./oidc")).finish();
  signIn(credentials);
  return page;
}

/** Where the issuer sends the browser back to. */
export function SignedInPage() {
  const navigate = useNavigate();
  const [error, setError] = useState<Error>();
  useEffect(() => {
    (exchange ??= finishSignIn()).then((page) => navigate(page, { replace: true }), setError);
  }, [navigate]);
  return error ? (
    <Entrance title="The sign-in failed">
      <ErrorNotice error={error} />
      <Button component={Link} to="/" replace>
        Start again
      </Button>
    </Entrance>
  ) : (
    <Entrance title="Signing in">
      <Loader mx="auto" role="status" aria-label="Signing in" />
    </Entrance>
  );
}
