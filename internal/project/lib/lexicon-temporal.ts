// The temporal lexicon: the Op builders, and declarations that a build accepts and does not render.
import { createResource } from "@intentius/chant/runtime";

export * from "./op";

export interface TemporalWorkerProfile {
  address: string;
  namespace?: string;
  taskQueue?: string;
  tls?: boolean | { serverNameOverride?: string; caPath?: string; certPath?: string; keyPath?: string };
  apiKey?: string | { env: string };
  autoStart?: boolean;
}

export interface TemporalChantConfig {
  profiles: Record<string, TemporalWorkerProfile>;
  defaultProfile?: string;
}

type Declaration = new (props?: Record<string, unknown>) => object;

export const TemporalSchedule = createResource("Temporal::Schedule", "chant", {}) as unknown as Declaration;
export const TemporalNamespace = createResource("Temporal::Namespace", "chant", {}) as unknown as Declaration;
export const TemporalServer = createResource("Temporal::Server", "chant", {}) as unknown as Declaration;
export const SearchAttribute = createResource("Temporal::SearchAttribute", "chant", {}) as unknown as Declaration;
