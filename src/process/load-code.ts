/** A folder that the build no longer makes in dist/. */
export const COMPILED = 'compiled';
