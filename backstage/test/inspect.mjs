// Holds entities against Backstage's validators, and draws each template with its form library.
// Reads YAML from standard input. Prints, for each entity, its faults and what its form would send:
// untouched, or with the values that the first argument gives for every template.

import { text } from 'node:stream/consumers';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const model = require('@backstage/catalog-model');
const { templateEntityV1beta3Validator } = require('@backstage/plugin-scaffolder-common');
const { default: Form } = require('@rjsf/core');
const { getDefaultFormState } = require('@rjsf/utils');
const { customizeValidator } = require('@rjsf/validator-ajv8');
const jsonschema = require('jsonschema');
const { createElement } = require('react');
const { renderToStaticMarkup } = require('react-dom/server');
const yaml = require('yaml');

const entered = JSON.parse(process.argv[2] ?? '{}');
const policy = model.EntityPolicies.allOf([
  new model.SchemaValidEntityPolicy(),
  new model.DefaultNamespaceEntityPolicy(),
  new model.NoForeignRootFieldsEntityPolicy(),
  new model.FieldFormatEntityPolicy(),
]);
const validators = {
  API: model.apiEntityV1alpha1Validator,
  Location: model.locationEntityV1alpha1Validator,
  Resource: model.resourceEntityV1alpha1Validator,
  Template: templateEntityV1beta3Validator,
};

// The scaffolder moves the `ui:` keys of a page into a tree of their own, as the library wants.
function split({ properties, items, ...rest }) {
  const [schema, ui] = [{}, {}];
  for (const [key, value] of Object.entries(rest)) {
    (key.startsWith('ui:') ? ui : schema)[key] = value;
  }
  for (const [key, value] of Object.entries(properties ?? {})) {
    schema.properties ??= {};
    [schema.properties[key], ui[key]] = split(value);
  }
  if (items) {
    [schema.items, ui.items] = split(items);
  }
  return [schema, ui];
}

// Values with a row in each list and an entry in each map, so that every field is drawn.
function unfolded({ type, properties, items, additionalProperties }) {
  const fields = { ...properties, ...(additionalProperties && { key: additionalProperties }) };
  const entries = Object.entries(fields).map(([key, field]) => [key, unfolded(field)]);
  return type === 'object' ? Object.fromEntries(entries) : items && [unfolded(items)];
}

function inspectForm(pages, report) {
  Object.assign(report, { values: entered, formErrors: [], backendErrors: [] });
  for (const page of pages) {
    const [schema, uiSchema] = split(page);
    const validator = customizeValidator();
    const form = createElement(Form, { schema, uiSchema, validator, formData: unfolded(schema) });
    const complaints = /(Unsupported field|class="config-error").{0,200}/g;
    report.faults.push(...(renderToStaticMarkup(form).match(complaints) ?? []));

    report.values = getDefaultFormState(validator, schema, report.values, schema);
    const { errors, validationError } = validator.rawValidation(schema, report.values);
    if (validationError) {
      report.faults.push(`the schema is invalid: ${validationError.message}`);
    }
    for (const { instancePath, keyword, params } of errors ?? []) {
      const missing = params.missingProperty ? `/${params.missingProperty}` : '';
      report.formErrors.push(`${instancePath}${missing} ${keyword}`);
    }
    const sent = JSON.parse(JSON.stringify(report.values));
    report.backendErrors.push(...jsonschema.validate(sent, page).errors.map(String));
  }
}

const reports = [];
for (const document of yaml.parseAllDocuments(await text(process.stdin))) {
  const entity = document.toJS();
  const report = { entity, faults: document.errors.map(String) };
  try {
    if (!(await validators[entity.kind].check(await policy.enforce(structuredClone(entity))))) {
      report.faults.push('its apiVersion is not that of its kind');
    }
    inspectForm(entity.spec.parameters ?? [], report);
  } catch (error) {
    report.faults.push(String(error));
  }
  reports.push(report);
}
console.log(JSON.stringify(reports));
