/// <reference path="./files.d.ts" />
declare const standsFor: unique symbol;

/** Something that stands for a T which is known only later. */
export interface Intrinsic<T = any> {
  readonly [standsFor]: T;
}

/** A T, or what stands for one: an attribute, an intrinsic, a resource, a property instance or a held field. */
export type Value<T> = T | Intrinsic<T>;

/** An attribute of a resource. It goes where a string goes, but not into a template string. */
export type AttrRef<T = any> = string & Intrinsic<T>;

/** What a file may export, and a composite may have as a member. */
export interface Declarable {
  readonly entityType: string;
  readonly lexicon: string;
}

/** What exists on a target. As a value it stands for its name or ID. */
export declare class Resource<Props = any, Options = object> implements Declarable, Intrinsic<string> {
  constructor(props?: Props, options?: Options);
  readonly [standsFor]: string;
  readonly entityType: string;
  readonly lexicon: string;
  /** As written. */
  readonly props: Props;
  /** The second argument. */
  readonly attributes: Options;
  readonly Ref: this;
}

/** A part of a resource. A plain object does as well. */
export declare class Property<Props = any> implements Declarable, Intrinsic<Props> {
  constructor(props?: Props);
  readonly [standsFor]: Props;
  readonly entityType: string;
  readonly lexicon: string;
  readonly props: Props;
}

export type CompositeInstance<Members = {}> = Members & { readonly members: Members };

export interface CompositeDefinition<Props, Members> {
  (...args: {} extends Props ? [props?: Props] : [props: Props]): CompositeInstance<Members>;
  readonly compositeName: string;
}

/** For each prop, whether it is required. */
export type PropTable<Props> = { readonly [P in keyof Props]-?: {} extends Pick<Props, P> ? false : true };

/**
 * Defines a function from props to named resources. A field that comes from a prop is traced to the caller's argument.
 * With a table of the props, a missing or unknown one is an error at the call.
 */
export declare function Composite<Props, Members extends object>(
  factory: (props: Props) => Members,
  name?: string,
  props?: NoInfer<PropTable<Props>>,
): CompositeDefinition<Props, Members>;
/** Defines a composite whose props come after the arguments named in leading. */
export declare function Composite<Args extends [unknown, ...unknown[], object], Members extends object>(
  factory: (...args: Args) => Members,
  name: string,
  props: NoInfer<Args extends [...unknown[], infer Props] ? PropTable<Props> : never>,
  leading: readonly string[],
): (...args: Args) => CompositeInstance<Members>;

/** Returns the composite with some props given in advance. */
export declare function withDefaults<Props, Members, Given extends keyof Props>(
  composite: CompositeDefinition<Props, Members>,
  defaults: Pick<Props, Given> | ((props: Partial<Props>) => Pick<Props, Given>),
): CompositeDefinition<Omit<Props, Given> & Partial<Pick<Props, Given>>, Members>;

/** Gives every member of a composite the props that it lacks. Two arrays join, shared first. */
export declare function propagate<T extends { readonly members: object }>(instance: T, shared: object): T;

/** Sets options, as in a resource's second argument, on a composite's member. It returns the member. */
export declare function withOptions<T extends Declarable>(resource: T, options: object): T;

/** Returns a copy of base with overrides merged in: arrays join, objects merge, and anything else replaces. */
export declare function mergeDefaults<T extends object>(base: T, overrides?: object): T;

/** The same as new Class(props, options). */
export declare function resource<Props, Options, T>(
  Class: new (props?: Props, options?: Options) => T,
  props: NoInfer<Props>,
  options?: NoInfer<Options>,
): T;

/** Makes a class for a type that its lexicon lacks. attributes maps members to the provider's names for them. */
export declare function createResource<Member extends string = never>(
  type: string,
  lexicon: string,
  attributes?: { readonly [M in Member]: string },
): new (props?: object, options?: object) => Resource & { readonly [M in Member]: AttrRef };

export declare function createProperty(type: string, lexicon: string): new (props?: object) => Property;

/** An output of the template, called name. It must be exported. Another stack or provider can use it as a value. */
export declare function output(value: string | number | boolean | Intrinsic, name: string): Declarable & Intrinsic<string>;

/** An output of the template, named after its export. */
export declare function stackOutput(
  value: string | Intrinsic,
  options?: { description?: string; exportName?: Value<string>; lexicon?: string },
): Declarable & Intrinsic<string>;

export interface Held<T> extends Intrinsic<T> {}

/** Leaves a field to something else, such as an autoscaler. initial is sent only when the resource is created. */
export declare function heldElsewhere<T>(options: { by: string; reason: string; initial?: Value<T> }): Held<T>;

/** Marks a value as a secret, whatever it is called: it is compared and applied, and never shown. */
export declare function secret<T>(value: T): T;

/** Says that a value is no secret, although it is named or shaped like one. What derives from a secret stays hidden. */
export declare function plain<T>(value: T): T;

/** The SHA-256 of the values, in hex. In a pod template's annotation, it rolls the pods when one of them changes. */
export declare function checksum(...values: ({} | null)[]): string;

/** The name of the selected environment, else the fallback. */
export declare function env(fallback: string): string;
export declare function env(fallback?: string): string | undefined;

export declare class Builder {}

export type { BuildParam, ChantConfig, LintConfig, LexiconSettings } from "./config";

interface Bytes extends Iterable<number> {
  readonly [index: number]: number;
  readonly length: number;
  subarray(start?: number, end?: number): Bytes;
  toString(encoding?: string, start?: number, end?: number): string;
}

declare global {
  namespace NodeJS {
    interface ProcessEnv {
      [name: string]: string | undefined;
    }
    interface Process {
      /** Readable only with --allow-env, or for the names in build.allowEnv. */
      env: ProcessEnv;
    }
  }
  var process: NodeJS.Process;

  /** A build shows none of its output. */
  interface Console {
    debug(...data: any[]): void;
    error(...data: any[]): void;
    info(...data: any[]): void;
    log(...data: any[]): void;
    warn(...data: any[]): void;
  }
  var console: Console;

  var Buffer: {
    from(data: string | Iterable<number>, encoding?: string): Bytes;
    concat(parts: readonly Bytes[]): Bytes;
    byteLength(data: string | Bytes, encoding?: string): number;
    isBuffer(value: unknown): value is Bytes;
  };

  interface TextEncoder {
    encode(text?: string): Uint8Array;
  }
  var TextEncoder: new () => TextEncoder;
  interface TextDecoder {
    decode(bytes: Uint8Array | Bytes): string;
  }
  var TextDecoder: new (encoding?: "utf-8" | "utf8") => TextDecoder;

  interface URL {
    href: string;
    protocol: string;
    username: string;
    password: string;
    host: string;
    hostname: string;
    port: string;
    pathname: string;
    search: string;
    hash: string;
    readonly origin: string;
    readonly searchParams: URLSearchParams;
    toJSON(): string;
  }
  var URL: {
    new (url: string | URL, base?: string | URL): URL;
    canParse(url: string | URL, base?: string | URL): boolean;
    parse(url: string | URL, base?: string | URL): URL | null;
  };

  interface URLSearchParams extends Iterable<[string, string]> {
    readonly size: number;
    get(name: string): string | null;
    getAll(name: string): string[];
    has(name: string, value?: string): boolean;
    set(name: string, value: string): void;
    append(name: string, value: string): void;
    delete(name: string, value?: string): void;
    sort(): void;
    forEach(visit: (value: string, name: string, all: URLSearchParams) => void): void;
    keys(): IterableIterator<string>;
    values(): IterableIterator<string>;
    entries(): IterableIterator<[string, string]>;
  }
  var URLSearchParams: new (from?: string | Record<string, string> | Iterable<readonly string[]>) => URLSearchParams;

  function atob(base64: string): string;
  function btoa(text: string): string;
  function structuredClone<T>(value: T): T;
}
