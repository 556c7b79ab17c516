import { createSubscriber } from 'svelte/reactivity';
import { epochSeconds } from '$contract/common';

const subscribe = createSubscriber((update) => {
  const timer = setInterval(() => document.hidden || update(), 1000);
  return () => clearInterval(timer);
});

/** The time in epoch seconds. Whatever reads it is redrawn each second, and no timer runs while nothing does. */
export function now(): number {
  subscribe();
  return epochSeconds();
}
