import { Button, Group, Loader, Stack, Tabs, Text } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Terminal } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";

import { requireSamePlan, usePlan } from "../api/plan";
import { useLogin } from "../api/queries";
import { type Submission, useSubmit } from "../api/submit";
import { PlannedChanges } from "../proposal/PlannedChanges";
import { Verdict } from "../request/Verdict";
import { useSession } from "../session/session";
import { Code } from "../ui/Code";
import { CostFigure } from "../ui/CostFigure";
import { Loaded } from "../ui/Loaded";
import { ErrorNotice } from "../ui/Notice";
import { Columns, Panel } from "../ui/Panel";
import { asCurl } from "./curl";
import { FaultsContext, focusOn } from "./faults";
import classes from "./form.module.css";

interface Props {
  submission: Submission;
  verb: string;
  /** For a body that does not itself say all that it does: only the plan that is shown can be submitted. */
  waitsForPlan?: boolean;
  /** The inputs. */
  children: ReactNode;
}

/** A form, and beside it what submitting would do. */
export function Editor({ submission, verb, waitsForPlan, children }: Props) {
  const { query, isCurrent } = usePlan(submission);
  const submit = useSubmit({ check: waitsForPlan ? () => requireSamePlan(query) : undefined });
  const [wasTried, setTried] = useState(false);
  const errors = query.data?.errors ?? [];
  const blanks = wasTried ? [] : errors.filter((it) => it.code === "required");
  const isRefused = isCurrent && query.data?.valid === false;

  function send(event: SubmitEvent) {
    event.preventDefault();
    setTried(true);
    const broken = event.currentTarget.querySelector<HTMLElement>("[data-broken]");
    if (broken) {
      broken.focus();
      return;
    }
    if (!isRefused) {
      submit.mutate(submission);
      return;
    }
    // Once the sections that hold a fault have opened.
    requestAnimationFrame(() => errors[0] && focusOn(errors[0]));
    // What stood in the way may have gone.
    void query.refetch();
  }

  const token = useSession().credentials?.token;
  const curl = asCurl(submission, useLogin().data?.identities.find((it) => it.token === token)?.token);
  const clipboard = useClipboard();
  const isOfThisBody = JSON.stringify(submit.variables) === JSON.stringify(submission);

  const side = (
    <div className={classes.plan}>
      <Panel title="Plan" flush aside={!isCurrent && <Loader size={14} aria-hidden />}>
        <Stack p="md" gap="sm">
          <Stack gap="sm" aria-live="polite">
            <Loaded query={query}>
              {(plan) => (
                <>
                  {plan.changes.length > 0 && <CostFigure cost={plan.cost} />}
                  <Verdict plan={plan} blanks={blanks} onFault={focusOn} />
                </>
              )}
            </Loaded>
          </Stack>
          {isOfThisBody && !isRefused && <ErrorNotice title="It was not submitted" error={submit.error} />}
          <Group gap="xs" grow>
            <Button type="submit" loading={submit.isPending} disabled={waitsForPlan && !isCurrent}>
              {verb}
            </Button>
            <Button
              variant="default"
              leftSection={clipboard.copied ? <Check size={15} /> : <Terminal size={15} />}
              onClick={() => clipboard.copy(curl)}
            >
              {clipboard.copied ? "Copied" : "Copy as curl"}
            </Button>
          </Group>
          {clipboard.error && (
            <Text size="xs" c="dimmed" role="alert">
              The browser keeps its clipboard closed. The command is in the tab “curl”.
            </Text>
          )}
        </Stack>
        <Tabs defaultValue="changes" keepMounted={false}>
          <Tabs.List px="xs">
            <Tabs.Tab value="changes">Changes</Tabs.Tab>
            <Tabs.Tab value="curl">curl</Tabs.Tab>
          </Tabs.List>
          <Tabs.Panel value="changes">
            <PlannedChanges plan={query.data} />
          </Tabs.Panel>
          <Tabs.Panel value="curl">
            <Code text={curl} />
          </Tabs.Panel>
        </Tabs>
      </Panel>
    </div>
  );
  return (
    <form noValidate onSubmit={send}>
      <Columns width="minmax(24rem, 38%)" side={side}>
        <FaultsContext value={errors.filter((it) => !blanks.includes(it))}>{children}</FaultsContext>
      </Columns>
    </form>
  );
}
