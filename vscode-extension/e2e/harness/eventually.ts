import { setTimeout } from "node:timers/promises";

/** How long to wait for anything. It is generous, since only a failure waits it out. */
export const patience = 120_000;

/** Repeats a check until it stops throwing. */
export async function eventually<T>(check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(50);
    }
  }
}
