// What the composites share: placement, names and the making of members.

import { mergeDefaults, type Value, type Declarable } from "@intentius/chant";
import { Concat, ResourceId } from "@intentius/chant-lexicon-azure";

/** Props to merge over those of the named members. */
export type Overrides<Member extends string> = { [M in Member]?: object };

export interface Placed {
  name: Value<string>;
  /** By default, the resource group's. */
  location?: Value<string>;
  tags?: Record<string, Value<string>>;
}

export const placedProps = { name: true, location: false, tags: false, defaults: false } as const;

export const networkVersion = "2023-05-01";

/** A resource whose props are merged with the caller's overrides. */
export function member<T>(
  Class: new (props: never, options?: never) => T,
  apiVersion: string,
  props: object,
  overrides: object | undefined,
  parent?: Declarable,
): T {
  return new Class(mergeDefaults(props, overrides) as never, { apiVersion, DependsOn: parent } as never);
}

export function locationOf({ location = "[resourceGroup().location]" }: Placed): Value<string> {
  return location;
}

/** The name, location and tags of a member. */
export function placement(app: Placed, name: Value<string> = app.name): object {
  return { name, location: locationOf(app), tags: { "managed-by": "chant", ...app.tags } };
}

/** Text, or an expression if either part is one. */
export function joined(first: Value<string>, separator: string, second: Value<string>): Value<string> {
  return typeof first === "string" && typeof second === "string" ? `${first}${separator}${second}` : Concat(first, separator, second);
}

export function suffixed(name: Value<string>, suffix: string): Value<string> {
  return joined(name, "-", suffix);
}

export function childName(parent: Value<string>, name: Value<string>): Value<string> {
  return joined(parent, "/", name);
}

export function networkResource(type: string, name: Value<string>): { id: Value<string> } {
  return { id: ResourceId(`Microsoft.Network/${type}`, name) };
}
