// Reads one exchange a line, and prints what is wrong with each, or an empty line.
// The query runs on GitHub's schema with the stand-in's data, which must come out unchanged.

const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { isDeepStrictEqual } = require("node:util");
const { buildClientSchema, graphqlSync } = require("graphql");

const published = JSON.parse(readFileSync("node_modules/@octokit/graphql-schema/schema.json"));
const schema = buildClientSchema(published.data ?? published, { assumeValid: true });

createInterface({ input: process.stdin }).on("line", (line) => {
  const { request, reply } = JSON.parse(line);
  const { data, errors } = graphqlSync({
    schema,
    source: request.query,
    variableValues: request.variables,
    rootValue: reply.data,
  });
  if (errors) console.log(JSON.stringify(errors.map((it) => it.message)));
  else if (isDeepStrictEqual(JSON.parse(JSON.stringify(data)), reply.data)) console.log("");
  else console.log(`the reply should have been ${JSON.stringify(data)}`);
});
