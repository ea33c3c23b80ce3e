// The part of @intentius/chant that is written in TypeScript. The interpreter provides the rest.
export {};
