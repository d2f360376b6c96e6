import { AppShell, Badge, Burger, Group, NavLink, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  Activity,
  BookOpen,
  Coins,
  FlaskConical,
  GitPullRequest,
  LayoutGrid,
  ScrollText,
  Stamp,
  Waves,
} from "lucide-react";
import { Suspense, useEffect, useRef } from "react";
import { Link, Outlet, ScrollRestoration, useLocation } from "react-router";

import { useLive } from "../api/live";
import { useLogin, useUndecided } from "../api/queries";
import { CAMPAIGNS, root } from "../links";
import { useRight } from "../session/me";
import { Loading } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Pill } from "../ui/Pill";
import logo from "./logo.svg";
import { AccountMenu, ThemeButton } from "./menus";
import classes from "./Shell.module.css";

const CONNECTION = { connecting: "Connecting", live: "Live", lost: "Disconnected" };

export function Shell() {
  const connection = useLive();
  const isSimulated = useLogin().data?.simulated;
  const [isOpen, menu] = useDisclosure();
  const main = useFocusOnNewPage();
  return (
    <AppShell
      transitionDuration={0}
      header={{ height: 56 }}
      navbar={{ width: 216, breakpoint: "sm", collapsed: { mobile: !isOpen } }}
    >
      <AppShell.Header className={classes.header}>
        <a href="#main" className={classes.skip}>
          Skip to the content
        </a>
        <Burger
          opened={isOpen}
          onClick={menu.toggle}
          hiddenFrom="sm"
          size="sm"
          aria-label="Menu"
          aria-expanded={isOpen}
        />
        <Link to="/" className={classes.brand} aria-label="Claimdesk">
          <img src={logo} alt="" width={26} height={26} />
          <Text span inherit visibleFrom="xs">
            Claimdesk
          </Text>
        </Link>
        {isSimulated && (
          <Pill tone="warn" icon={FlaskConical} title="Nothing is created in any cloud">
            <span>
              Simulated<span className="wide-only"> control plane</span>
            </span>
          </Pill>
        )}
        <Group ml="auto" gap="xs" wrap="nowrap">
          <span
            role="status"
            className={classes.connection}
            data-tone={{ connecting: "quiet", live: "good", lost: "bad" }[connection]}
          >
            <span>{CONNECTION[connection]}</span>
          </span>
          <ThemeButton />
          <AccountMenu />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar className={classes.navbar} data-open={isOpen || undefined} aria-label="Main">
        <Navigation onChoice={menu.close} />
      </AppShell.Navbar>
      <AppShell.Main id="main" ref={main} tabIndex={-1} className={classes.main}>
        <div className={classes.content}>
          {connection === "lost" && (
            <Notice tone="bad" role="alert" title="The connection to Claimdesk is lost">
              What you see may be out of date. The page catches up by itself once the service is back.
            </Notice>
          )}
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </div>
      </AppShell.Main>
      <ScrollRestoration />
    </AppShell>
  );
}

/** As after a real page load, the keyboard and a screen reader start again at the content. */
function useFocusOnNewPage() {
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shown = useRef(pathname);
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  return main;
}

function Navigation({ onChoice }: { onChoice: () => void }) {
  const approves = useRight("approve");
  const waiting = useUndecided(approves).data?.filter((it) => it.may.approve).length;
  const path = useLocation().pathname.replace(/^\/resources(?!\/costs$)/, "/fleet");
  const entries = [
    { to: "/catalog", label: "Catalog", Icon: LayoutGrid },
    { to: "/fleet", label: "Fleet", Icon: Activity },
    { to: "/resources/costs", label: "Costs", Icon: Coins },
    { to: "/requests", label: "Requests", Icon: GitPullRequest },
    { to: CAMPAIGNS, label: "Campaigns", Icon: Waves },
    { to: "/approvals", label: "Approvals", Icon: Stamp, count: waiting },
    ...(approves ? [{ to: "/audit", label: "Audit", Icon: ScrollText }] : []),
  ];
  const section = entries.findLast((it) => path.startsWith(it.to))?.to;
  return (
    <>
      {entries.map(({ to, label, Icon, count }) => (
        <NavLink
          key={to}
          component={Link}
          to={to}
          label={label}
          className={classes.link}
          aria-current={section === to ? "page" : undefined}
          leftSection={<Icon size={17} />}
          rightSection={count ? <Badge size="sm">{count}</Badge> : null}
          onClick={onChoice}
        />
      ))}
      <NavLink
        href={new URL("docs/", root).href}
        label="API reference"
        className={classes.link}
        leftSection={<BookOpen size={17} />}
        mt="auto"
      />
    </>
  );
}
