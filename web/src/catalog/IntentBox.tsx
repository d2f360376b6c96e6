import { Anchor, Button, Group, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { MessageSquareText } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { Link, useNavigate } from "react-router";

import { api, body } from "../api/client";
import { useCatalog, useProductTitle } from "../api/queries";
import { formLink } from "../links";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Panel } from "../ui/Panel";
import { sentence } from "../ui/words";
import { pageFor } from "./intent";

/** Turns a sentence into a form that is filled in. It submits nothing. */
export function IntentBox() {
  const [text, setText] = useState("");
  const [navigate, titleOf] = [useNavigate(), useProductTitle()];
  const products = useCatalog().data?.products ?? [];
  const reading = useMutation({
    mutationFn: () => body(api.POST("/v1/intents", { body: { text } })),
    async onSuccess(intent) {
      const page = pageFor(intent, products);
      if (page) await navigate(page, { state: { intent } });
    },
  });
  function submit(event: SubmitEvent) {
    event.preventDefault();
    reading.mutate();
  }
  return (
    <Panel>
      <Stack gap="sm" renderRoot={(props) => <form {...props} onSubmit={submit} />}>
        <Group align="flex-end" gap="xs">
          <TextInput
            label="Describe what you need"
            placeholder="A small Postgres database in eu-west-1 with 100 GB, called orders"
            leftSection={<MessageSquareText size={16} />}
            flex="1 1 18rem"
            required
            withAsterisk={false}
            value={text}
            onChange={(event) => setText(event.currentTarget.value)}
          />
          <Button type="submit" loading={reading.isPending}>
            Fill in the form
          </Button>
        </Group>
        <ErrorNotice error={reading.error} />
        {reading.data && !pageFor(reading.data, products) && (
          <Notice tone="warn" role="status" title="Say a little more">
            {reading.data.request && (
              <div>To change or delete something, give its name and its namespace.</div>
            )}
            {reading.data.questions.map(({ field, message, options }, at) => (
              <div key={at}>
                {sentence(message)}
                <Group gap="4px 1rem">
                  {field === "product" &&
                    options.map((id) => (
                      <Anchor key={id} component={Link} to={formLink(id)}>
                        {titleOf(id)}
                      </Anchor>
                    ))}
                </Group>
              </div>
            ))}
          </Notice>
        )}
      </Stack>
    </Panel>
  );
}
