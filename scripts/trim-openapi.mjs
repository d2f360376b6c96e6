// Rewrites OpenAPI documents without prose, examples and whatever no route refers to.
// Each test of the stand-in for GitHub parses them anew, and a debug build does that slowly.

import { readFileSync, writeFileSync } from "node:fs";

const PROSE = ["description", "summary", "title", "example", "examples", "externalDocs"];
// Their keys are names, so a `description` there is a field of the API.
const MAPS = ["properties", "headers"];
const LITERALS = ["enum", "default"];

for (const file of process.argv.slice(2)) {
  const whole = JSON.parse(readFileSync(file, "utf8"));
  const components = {};

  const keep = (reference) => {
    const [, , kind, name] = reference.split("/");
    components[kind] ??= {};
    if (Object.hasOwn(components[kind], name)) return;
    components[kind][name] = null; // a schema may refer to itself
    components[kind][name] = trim(whole.components[kind][name]);
  };

  const trim = (value, isMap = false) => {
    if (Array.isArray(value)) return value.map((it) => trim(it));
    if (value === null || typeof value !== "object") return value;
    if (typeof value.$ref === "string") keep(value.$ref);
    const entries = Object.entries(value).flatMap(([key, it]) => {
      if (isMap) return [[key, trim(it)]];
      if (PROSE.includes(key) || key.startsWith("x-")) return [];
      return [[key, LITERALS.includes(key) ? it : trim(it, MAPS.includes(key))]];
    });
    return Object.fromEntries(entries);
  };

  writeFileSync(file, JSON.stringify({ paths: trim(whole.paths, true), components }));
}
