// What every composite shares: names, labels and the making of members.

import { mergeDefaults, type Value } from "@intentius/chant";

export type Labels = Record<string, Value<string>>;

/** Props to merge over those of the named members. */
export type Overrides<Member extends string> = { [M in Member]?: object };

export interface Named {
  name: string;
  namespace?: Value<string>;
  /** Added to every object and to pods, never to a selector. */
  labels?: Labels;
}

export const namedProps = { name: true, namespace: false, labels: false, defaults: false } as const;

/** The props of an add-on, which has a usual name, namespace and image. */
export interface AddOn extends Partial<Named> {
  image?: Value<string>;
}

export const addOnProps = { ...namedProps, name: false, image: false } as const;

/** A resource whose props are merged with the caller's overrides. */
export function member<T>(Class: new (props: never) => T, props: object, overrides: object | undefined): T {
  return new Class(mergeDefaults(props, overrides) as never);
}

export function selector(name: string): Labels {
  return { "app.kubernetes.io/name": name };
}

export function commonLabels({ name, labels }: Named): Labels {
  return { ...selector(name), "app.kubernetes.io/managed-by": "chant", ...labels };
}

// It runs for every member, so it spells out commonLabels and makes no object only to spread it.
export function metadata(app: Named, component: string, name: string = app.name, labels?: Labels): Named {
  return {
    name,
    namespace: app.namespace,
    labels: {
      "app.kubernetes.io/name": app.name,
      "app.kubernetes.io/managed-by": "chant",
      ...app.labels,
      "app.kubernetes.io/component": component,
      ...labels,
    },
  };
}

/** The metadata of an object that belongs to no namespace. */
export function clusterMetadata(app: Named, component: string, name: string = app.name, labels?: Labels): Named {
  return { ...metadata(app, component, name, labels), namespace: undefined };
}

export function unlessEmpty<T>(items: T[] | undefined): T[] | undefined {
  return items && items.length > 0 ? items : undefined;
}

/** The object, if any of its fields is given. */
export function unlessBlank<T extends object>(fields: T): T | undefined {
  return Object.values(fields).some((field) => field !== undefined) ? fields : undefined;
}

export function asText(value: Value<string | number> | undefined): string | undefined {
  return value === undefined ? undefined : `${value}`;
}

export function configMapOf(app: Named, data: Labels): object {
  return { metadata: metadata(app, "config", `${app.name}-config`), data };
}
