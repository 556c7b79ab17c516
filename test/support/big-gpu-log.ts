import { sqlText, withDatabase } from '../../src-main/features/telemetry/dataset/database';

export const LOG_START = 1_620_000_000;
export const LOG_GPUS = 4;
/** Seconds between the rounds, which come a few milliseconds early or late. */
export const LOG_STEP = 0.105;

/** Writes a synthetic log in the layout of the Supercloud Dataset's GPU files. The same count gives the same file. */
export function writeGpuLog(path: string, rows: number) {
  return withDatabase((connection) =>
    connection.run(`COPY (
      SELECT (${LOG_START} + round * ${LOG_STEP} + (hash(round) % 5) / 1000)::DECIMAL(13, 3) AS timestamp,
        gpu AS gpu_index, busy AS utilization_gpu_pct, busy // 2 + noise % 7 AS utilization_memory_pct,
        32510 - used AS memory_free_MiB, used AS memory_used_MiB,
        40 + busy // 4 + noise % 3 AS temperature_gpu, 38 + busy // 5 + noise % 4 AS temperature_memory,
        (35 + busy * 2 + noise % 3000 / 100)::DECIMAL(5, 2) AS power_draw_W, 16 AS pcie_link_width_current
      FROM (SELECT *, (45 + 35 * sin(round / 3000 + gpu))::INTEGER + noise % 20 AS busy, 8000 + round // 5000 % 40 * 512 AS used
        FROM (SELECT range // ${LOG_GPUS} AS round, range % ${LOG_GPUS} AS gpu, (hash(range) % 1000003)::INTEGER AS noise FROM range(${rows})))
    ) TO ${sqlText(path)} (FORMAT csv)`),
  );
}
