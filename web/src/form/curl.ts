import type { Submission } from "../api/submit";
import { root } from "../links";

const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** The same call for a POSIX shell. `token` is given only if it is no secret. */
export function asCurl({ body, amends, ifMatch }: Submission, token?: string) {
  const url = new URL(`v1/requests${amends ? `/${amends}` : ""}?wait=pullRequest`, root);
  const lines = [
    `curl -sS --fail-with-body ${amends ? "-X PATCH " : ""}${quoted(url.href)}`,
    `-H ${token ? quoted(`Authorization: Bearer ${token}`) : '"Authorization: Bearer $TOKEN"'}`,
    "-H 'Content-Type: application/json'",
    ...(ifMatch ? [`-H ${quoted(`If-Match: ${ifMatch}`)}`] : []),
    `-d ${quoted(JSON.stringify(body, null, 2))}`,
  ];
  return lines.join(" \\\n  ");
}
