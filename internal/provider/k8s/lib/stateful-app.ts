import { Composite, type Value } from "@intentius/chant";
import { Service, StatefulSet } from "@intentius/chant-lexicon-k8s/generated/index";
import { member, metadata, selector, type Overrides } from "./common";
import {
  budgetMember, containerOf, disruptionOf, disruptionProps, initContainersOf, podTemplate, workloadProps, type Disruptable,
  type InitContainer, type Sized, type Workload,
} from "./pods";

export interface StatefulAppProps extends Workload, Disruptable, Pick<Sized, "cpuLimit" | "memoryLimit"> {
  /** Default 5432. */
  port?: Value<number>;
  replicas?: Value<number>;
  /** Default 10Gi. */
  storageSize?: Value<string>;
  storageClassName?: Value<string>;
  mountPath?: string;
  initContainers?: InitContainer[];
  defaults?: Overrides<"statefulSet" | "service" | "pdb" | "container">;
}

function statefulSetOf(props: StatefulAppProps, port: Value<number>): object {
  const { name, replicas = 1, storageSize = "10Gi", storageClassName, mountPath = "/data", cpuLimit = "1", memoryLimit = "1Gi" } = props;
  const container = containerOf(props, {
    ports: [{ containerPort: port, name: "app" }],
    resources: { limits: { cpu: cpuLimit, memory: memoryLimit } },
    volumeMounts: [{ name: "data", mountPath }],
  });
  const pod = { containers: [container], initContainers: initContainersOf(props.initContainers), ...disruptionOf(props) };
  const claim = { accessModes: ["ReadWriteOnce"], storageClassName, resources: { requests: { storage: storageSize } } };
  return {
    metadata: metadata(props, "database"),
    spec: {
      serviceName: name,
      replicas,
      selector: { matchLabels: selector(name) },
      template: podTemplate(props, pod),
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim }],
    },
  };
}

/** A StatefulSet with one volume for each pod, and its headless Service. */
export const StatefulApp = Composite(
  (props: StatefulAppProps) => {
    const { port = 5432, defaults } = props;
    const spec = { selector: selector(props.name), ports: [{ port, targetPort: port, protocol: "TCP", name: "app" }], clusterIP: "None" };
    return {
      statefulSet: member(StatefulSet, statefulSetOf(props, port), defaults?.statefulSet),
      service: member(Service, { metadata: metadata(props, "database"), spec }, defaults?.service),
      ...budgetMember(props),
    };
  },
  "StatefulApp",
  {
    ...workloadProps, ...disruptionProps, port: false, replicas: false, storageSize: false, storageClassName: false, mountPath: false,
    initContainers: false, cpuLimit: false, memoryLimit: false,
  },
);
