/** The name to show for each cluster, by id. It is apart from `clusters`, whose parts need it too. */
export const clusterTitles = new Map<string, string>();
