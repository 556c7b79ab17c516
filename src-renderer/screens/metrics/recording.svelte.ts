import { isLinkProblem, toProblem, type Problem } from '$contract/common';
import type { SeenTelemetry } from '$contract/telemetry';
import type { TelemetrySource } from '$contract/api/telemetry';
import { api } from '../../state/core';
import { originOf, type Span } from './lines';
import type { Load } from './load.svelte';

/** The samples of one source: all of its time, and more finely the span in view. */
export class Recording {
  whole = $state.raw<SeenTelemetry | null>(null);
  inView = $state.raw<SeenTelemetry | null>(null);
  /** What a large file has given so far, while it is first read. */
  soFar = $state.raw<SeenTelemetry | null>(null);
  problem = $state.raw<Problem | null>(null);
  private zooms = 0;

  constructor(
    readonly label: string,
    readonly source: TelemetrySource,
    private readonly load: Load,
  ) {}

  /** Whether reading it again may bring something new. */
  get isMoving(): boolean {
    return isLinkProblem(this.problem) || (this.whole?.allocation?.isLive ?? false);
  }

  read(points: number, span: Span | null): Promise<SeenTelemetry> {
    const origin = this.whole ? originOf(this.whole) : 0;
    const range = span ? { from: origin + span.from, to: origin + span.to } : undefined;
    return this.load.run(
      (token) => api.readTelemetry({ source: this.source, points, range, token }),
      (soFar) => {
        if (!this.whole && 'path' in this.source) this.soFar = { ...soFar, readAt: 0, problem: null };
      },
    );
  }

  async refresh(points: number): Promise<void> {
    try {
      this.whole = await this.read(points, null);
      this.problem = this.whole.problem;
    } catch (error) {
      this.problem = toProblem(error);
    }
    this.soFar = null;
  }

  /** Out of reach, the coarse samples go on serving. */
  async zoom(points: number, span: Span | null): Promise<void> {
    const zoom = (this.zooms += 1);
    const found = span && this.whole ? await this.read(points, span).catch(() => null) : null;
    if (zoom === this.zooms) this.inView = found?.problem ? null : found;
  }
}
