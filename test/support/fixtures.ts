import { onTestFinished } from 'vitest';
import { createApp } from '../../src-main/app';
import type { AppEvent } from '../../src-main/contract/api/calls';
import { apiOver } from '../../src-main/contract/api/bridge';
import type { Question } from '../../src-main/contract/clusters';
import { toProblem } from '../../src-main/contract/common';
import { newFolder, removeFolder, writeIn } from './scratch';

/** A folder that goes away with the test. */
export function scratch() {
  const folder = newFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}

export { writeIn };

type Answer = string[] | null;

/** The core in this process. `user.answer` plays the person at its prompts, and declines by default. */
export async function openApp({ home = scratch(), ...options }: Partial<Parameters<typeof createApp>[0]> = {}) {
  const app = await createApp({ home, resident: false, ...options });
  onTestFinished(() => app.close());
  const api = apiOver(app);
  const events: AppEvent[] = [];
  const user = {
    asked: [] as Question[],
    remembers: false,
    answer: (() => null) as (question: Question) => Answer | Promise<Answer>,
  };
  const seen = new Set<string>();
  app.subscribe(async (event) => {
    events.push(event);
    for (const { id, question } of event.type === 'prompts' ? event.prompts : []) {
      if (seen.has(id)) continue;
      seen.add(id);
      user.asked.push(question);
      await api.answerPrompt({ id, answers: await user.answer(question), remember: user.remembers });
    }
  });
  return { app, api, home, events, user };
}

/** The problem that some work fails with. */
export async function problemOf(work: Promise<unknown> | (() => unknown)) {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    return toProblem(error);
  }
  throw new Error('It did not fail.');
}
