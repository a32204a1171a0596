// The conformance suite imports fs.globSync, which came with Node 22, for a
// command that the test does not run. This lets the import succeed on Node 20.
import fs from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread && !fs.globSync) register(import.meta.url);

export function resolve(specifier, context, next) {
  if (specifier === "fs" && context.parentURL.includes("/conformance/dist/")) {
    return { shortCircuit: true, url: 'data:text/javascript,export * from "node:fs"; export { default } from "node:fs"; export let globSync' };
  }
  return next(specifier, context);
}
