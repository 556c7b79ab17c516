import { expect, test } from 'vitest';
import { z } from 'zod';
import { CALLS } from '../../src-main/contract/api/calls';
import { toProblem, validate } from '../../src-main/contract/common';
import { sweepDefinitionSchema } from '../../src-main/contract/sweeps';

const WRONG = [undefined, null, '', '-12x;\n', -1, 1.5, 1e15, true, [], {}];
/** `a.b`, `ids.0`, `camelCase`, or the words of the schema library. */
const JARGON = /\w\.\w|\b[a-z]+[A-Z]|Invalid|expected|undefined/;

/** Values of which one part, at any depth, is missing or wrong. */
function wrongValues(schema): unknown[] {
  const parts = Object.entries({
    ...schema.properties,
    ...(schema.additionalProperties && { a: schema.additionalProperties }),
  });
  return [
    ...WRONG,
    ...(schema.anyOf ?? []).flatMap(wrongValues),
    ...(schema.items ? wrongValues(schema.items).map((value) => [value]) : []),
    ...parts.flatMap(([key, part]) => wrongValues(part).map((value) => ({ [key]: value }))),
  ];
}

function problemIn(schema: z.ZodType, input: unknown) {
  try {
    validate(schema, input);
    return undefined;
  } catch (error) {
    return toProblem(error);
  }
}

/** Only the first fault is reported, so each key is also tried with its siblings left out. */
function lenient(schema) {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault)
    return lenient(schema.unwrap());
  if (schema instanceof z.ZodArray) return z.array(lenient(schema.element));
  if (!(schema instanceof z.ZodObject)) return schema;
  return z.object(
    Object.fromEntries(Object.entries(schema.shape).map(([key, part]) => [key, lenient(part).optional()])),
  );
}

test.each([...Object.entries(CALLS), ['a sweep', { input: sweepDefinitionSchema }] as const])(
  'no message about the input of %s shows a field path',
  (_, { input }) => {
    for (const value of wrongValues(z.toJSONSchema(input, { unrepresentable: 'any', io: 'input' }))) {
      for (const { kind, message } of [input, lenient(input)].flatMap((schema) => problemIn(schema, value) ?? [])) {
        expect([kind, message]).toEqual(['input', expect.stringMatching(/^[A-Z"].*\.$/)]);
        expect(message.replace(/"[^"]*"|1\.5|one of .*|as in .*/g, '')).not.toMatch(JARGON);
      }
    }
  },
);

test.each([
  ['actOnJobs', { cluster: 'a', action: 'cancel', ids: ['12x;'] }, 'ids.0', '"12x;" is not a job id.'],
  ['saveTemplate', { template: { name: ' ' } }, 'template.name', 'Give the template a name.'],
  ['saveCluster', { id: null, settings: { name: 'a', ssh: { host: '' } } }, 'ssh.host', 'The host is required.'],
  [
    'savePreferences',
    { preferences: { theme: 'red' } },
    'preferences.theme',
    'The theme must be one of system, light, dark, not "red".',
  ],
  ['answerPrompt', { id: 'a', answers: [123456] }, 'answers.0', 'Answer 1 must be text.'],
])('%s names the thing at fault, and no secret', (name, input, field, message) => {
  expect(problemIn(CALLS[name].input, input)).toMatchObject({ field, message });
});
