/** The bundler inlines a file as text when its import ends in `?raw`. */
declare module '*?raw' {
  const text: string;
  export default text;
}

/** And as a data URL when it ends in `?inline`. */
declare module '*?inline' {
  const url: string;
  export default url;
}

/** And with all that it imports, as the text of a program for a thread, when it ends in `?program`. */
declare module '*?program' {
  const text: string;
  export default text;
}
