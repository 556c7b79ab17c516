/** `Avg Latency(us)` as `Avg_Latency_us`. */
export const headerName = (heading: string): string => heading.replace(/^\W+|\W+$/g, '').replace(/\W+/g, '_');

/** For comparing headings, whatever their case and punctuation. */
export const bareName = (heading: string): string => headerName(heading).toLowerCase().replaceAll('_', '');

/** A header that is written as a comment, without its `#`. */
export const uncommented = ([first = '', ...rest]: string[]): string[] => {
  const bare = first.replace(/^#+\s*/, '');
  return first === '#' && rest.length > 0 ? rest : [bare, ...rest];
};
