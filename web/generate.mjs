// Usage: node generate.mjs
// Translates docs/view.schema.json into the module "#view-schema": valibot schemas, from which the
// viewer takes both its types and its checks, and the limits and defaults that its controls need.
//
// The checks cover a view's structure, which is all that the viewer needs to read one safely. Ranges,
// names and unknown fields are left to the server, whose message says what is wrong.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const root = path.dirname(fileURLToPath(import.meta.url));
const view = JSON.parse(readFileSync(path.join(root, "../docs/view.schema.json"), "utf8"));

const PREAMBLE = `// Written by generate.mjs from docs/view.schema.json. Do not edit.
import * as v from "valibot";
import { anyJson, list, name, numbers, object, record } from "../src/protocol/check";
`;

/** The source text of each definition, by name. A definition comes after those that it refers to. */
const declarations = new Map();

const nameIn = (reference) => reference.replace("#/$defs/", "");
const resolved = (schema) => (schema.$ref ? { ...view.$defs[nameIn(schema.$ref)], ...schema } : schema);
const isNumber = (schema) => ["number", "integer"].includes(resolved(schema).type);

function limitsOf(properties) {
  const limits = Object.entries(properties).flatMap(([field, schema]) => {
    const { minimum, maximum, minItems, maxItems, default: usual } = resolved(schema);
    if (minItems !== maxItems) return [[field, { minItems, maxItems }]];
    return isNumber(schema) ? [[field, { minimum, maximum, default: usual }]] : [];
  });
  return JSON.stringify(Object.fromEntries(limits));
}

/** Declares `NAMESchema`, the type `Name` and, for an object, `NAMELimits`. Returns the first. */
function declare(name, schema) {
  if (!declarations.has(name)) {
    const lines = [
      `export const ${name}Schema = ${translate(schema)};`,
      `export type ${name[0].toUpperCase()}${name.slice(1)} = v.InferOutput<typeof ${name}Schema>;`,
    ];
    if (schema.properties)
      lines.push(`export const ${name}Limits = ${limitsOf(schema.properties)} as const;`);
    declarations.set(name, lines.join("\n"));
  }
  return `${name}Schema`;
}

function translateArray({ items, prefixItems, minItems = 0, maxItems }) {
  const isTuple = minItems === maxItems && (prefixItems ?? [items]).every(isNumber);
  if (isTuple) return `numbers(${minItems})`;
  if (prefixItems) throw new Error("generate.mjs translates prefixItems only for a fixed count of numbers");
  // The length of a matrix or a colour is structure. Any other maximum is a range, and so the server's.
  return `list(${translate(items)}, ${minItems}, ${minItems > 1 ? (maxItems ?? Infinity) : Infinity})`;
}

function translateObject({ properties, required = [], additionalProperties }) {
  // An object that the schema leaves open, as it does `viewer`, is checked by the code that reads it.
  if (!properties) return additionalProperties ? `record(${translate(additionalProperties)})` : "anyJson";
  const fields = Object.entries(properties).map(([field, schema]) =>
    required.includes(field)
      ? `${field}: ${translate(schema)}`
      : `${field}: v.optional(${translate(schema)})`,
  );
  return `object({\n  ${fields.join(",\n  ")},\n})`;
}

function translate(schema) {
  if (schema.$ref) return declare(nameIn(schema.$ref), view.$defs[nameIn(schema.$ref)]);
  if (schema.anyOf) return `v.union([${schema.anyOf.map(translate).join(", ")}])`;
  if (isNumber(schema) || typeof schema.const === "number") return "v.number()";
  const names = schema.enum ?? (schema.const && [schema.const]);
  if (names) return `name<${names.map((name) => JSON.stringify(name)).join(" | ")}>()`;
  if (schema.type === "array") return translateArray(schema);
  if (schema.type === "object") return translateObject(schema);
  if (schema.type === "string" || schema.type === "boolean") return `v.${schema.type}()`;
  throw new Error(`generate.mjs cannot translate ${JSON.stringify(schema)}`);
}

declare("view", view);
const text = [PREAMBLE, ...declarations.values()].join("\n") + "\n";

// Builds, linters and tests may run at the same time, so none of them may see a half-written file.
const output = path.join(root, "generated/view-schema.ts");
if (!existsSync(output) || readFileSync(output, "utf8") !== text) {
  mkdirSync(path.dirname(output), { recursive: true });
  writeFileSync(`${output}.${process.pid}`, text);
  renameSync(`${output}.${process.pid}`, output);
}
