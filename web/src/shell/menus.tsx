import {
  ActionIcon,
  Avatar,
  Button,
  Menu,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { ChevronDown, LogOut, Moon, Sun } from "lucide-react";

import { useLogin } from "../api/queries";
import { useMe } from "../session/me";
import { signIn, signOut, useSession } from "../session/session";
import { askerOf } from "../ui/words";

export function ThemeButton() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon
      variant="default"
      size={34}
      aria-label={`Use the ${other} theme`}
      onClick={() => setColorScheme(other)}
    >
      {other === "dark" ? <Moon size={16} /> : <Sun size={16} />}
    </ActionIcon>
  );
}

export function AccountMenu() {
  const me = useMe();
  const name = me.actor ?? me.name ?? me.id;
  const own = useSession().credentials?.token;
  const others = useLogin().data?.identities.filter((it) => it.token !== own) ?? [];
  return (
    <Menu position="bottom-end" width={260} shadow="md">
      <Menu.Target>
        <Button
          variant="default"
          h={34}
          px={8}
          maw={220}
          fw={500}
          aria-label={`Account: ${name}`}
          leftSection={<Avatar name={name} size={22} aria-hidden />}
          rightSection={<ChevronDown size={14} />}
        >
          <span className="wide-only">{name}</span>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {askerOf({ requester: me.id, actor: me.actor })}
          <br />
          Groups: {me.groups.join(", ") || "none"}
        </Menu.Label>
        <Menu.Divider />
        {others.map(({ token }) => (
          <Menu.Item
            key={token}
            leftSection={<Avatar name={token} size={20} aria-hidden />}
            onClick={() => signIn({ token })}
          >
            Switch to {token}
          </Menu.Item>
        ))}
        <Menu.Item leftSection={<LogOut size={16} style={{ margin: 2 }} />} onClick={signOut}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
