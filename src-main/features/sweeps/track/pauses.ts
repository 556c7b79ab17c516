/** Tests shorten the pauses between readings and between tries with JOBDECK_PAUSE_SCALE. No time limit depends on it. */
export const scaled = (milliseconds: number): number => milliseconds * (Number(process.env.JOBDECK_PAUSE_SCALE) || 1);
