import type { Declarable, Value } from "@intentius/chant";

/** Labels for the metadata of every object, but not for pod templates. It must be exported. */
export declare function defaultLabels(labels: Record<string, Value<string>>): Declarable;

/** Annotations for the metadata of every object, but not for pod templates. It must be exported. */
export declare function defaultAnnotations(annotations: Record<string, Value<string>>): Declarable;

/** A time as a Lease or an Event holds it. A build has no clock, so the date must be written out. */
export declare function microTime(date: Date): string;

interface WorkloadSettings {
  zones?: readonly string[];
  tailscaleTags?: readonly string[];
  volumeSize?: string;
  cloudflare?: { endpoint?: string };
  tailscale?: { tailnet?: string; endpoint?: string };
}

declare module "@intentius/chant/config" {
  interface LexiconSettings {
    k8s?: {
      /** The kubeconfig context of each environment, and the namespace of objects that name none. By default, the current context and its namespace. */
      profiles?: Record<string, { context?: string; namespace?: string }>;
      /** Fields that the cluster has and the embedded schemas lack, or true for any. */
      allowUnknownFields?: boolean | readonly string[];
      /** Folders, from the project's root, whose kustomizations join the build. */
      kustomize?: { roots?: readonly string[] };
      /** Narrows the search for what has left the source. */
      search?: { kinds?: readonly string[]; namespaces?: readonly string[] };
    };
    workload?: WorkloadSettings & { profiles?: Record<string, WorkloadSettings> };
  }
}
