import { epochSeconds, toProblem, type Reading } from '../../contract/common';

/** Answers by key. It asks once for callers that overlap, and a failure leaves the last answer in place. */
export class Readings<Value> {
  private readonly last = new Map<string, Reading<Value>>();
  private readonly underWay = new Map<string, Promise<Reading<Value>>>();

  constructor(private readonly read: (key: string) => Promise<Value>) {}

  async get(maxAgeSeconds: number, key = ''): Promise<Reading<Value>> {
    const last = this.last.get(key) ?? { value: null, updatedAt: null, problem: null };
    if (!last.problem && epochSeconds() - (last.updatedAt ?? -Infinity) < maxAgeSeconds) return last;
    const reading = this.underWay.get(key) ?? this.renew(key, last);
    this.underWay.set(key, reading);
    return reading;
  }

  private async renew(key: string, last: Reading<Value>): Promise<Reading<Value>> {
    const reading = await this.read(key).then(
      (value) => ({ value, updatedAt: epochSeconds(), problem: null }),
      (error: unknown) => ({ ...last, problem: toProblem(error) }),
    );
    this.last.set(key, reading);
    this.underWay.delete(key);
    return reading;
  }
}
