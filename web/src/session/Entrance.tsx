import { Center, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

import logo from "../shell/logo.svg";
import { Panel } from "../ui/Panel";

/** The frame of the pages that come before a session. */
export function Entrance({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100dvh" p="md">
      <title>{title}</title>
      <Stack w="100%" maw={420} gap="lg">
        <Stack align="center" gap="sm">
          <img src={logo} alt="" width={44} height={44} />
          <Title ta="center">{title}</Title>
        </Stack>
        <Panel>
          <Stack>{children}</Stack>
        </Panel>
      </Stack>
    </Center>
  );
}
