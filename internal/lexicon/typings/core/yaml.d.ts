/** Returns the first document of a text, or an empty object. */
export declare function parseYAML(text: string): Record<string, any>;
