/** How a column spells its times. */
export interface Clock {
  /** `elapsed` counts from an unknown start, and `daily` from each midnight. */
  kind: 'epoch' | 'elapsed' | 'daily';
  /** Set if the cells are plain numbers: how many of them make a second. */
  perSecond?: number;
  isSpreadsheetDays?: boolean;
  isDayFirst?: boolean;
  note?: string;
}

export const DAY_SECONDS = 86400;
/** Spreadsheets count days from 1900. */
export const SPREADSHEET_EPOCH_DAYS = 25569;

export const secondsOfNumber = (number: number, { isSpreadsheetDays, perSecond }: Clock): number =>
  isSpreadsheetDays
    ? Math.round((number - SPREADSHEET_EPOCH_DAYS) * DAY_SECONDS * 1000) / 1000
    : number / (perSecond ?? 1);
