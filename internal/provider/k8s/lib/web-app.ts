import { Composite, type Value } from "@intentius/chant";
import { Ingress } from "@intentius/chant-lexicon-k8s/generated/index";
import { member, metadata, type Overrides } from "./common";
import {
  budgetMember, disruptionOf, disruptionProps, httpContainer, httpMembers, httpProps, initContainersOf, probes, type Disruptable,
  type HttpWorkload, type InitContainer,
} from "./pods";

export interface WebAppProps extends HttpWorkload, Disruptable {
  /** Adds an Ingress. */
  ingressHost?: Value<string>;
  ingressTlsSecret?: Value<string>;
  ingressPaths?: { path: string; pathType?: string; serviceName?: Value<string>; servicePort?: number }[];
  initContainers?: InitContainer[];
  defaults?: Overrides<"deployment" | "service" | "ingress" | "pdb" | "container">;
}

function ingressOf(props: WebAppProps, host: Value<string>): object {
  const { ingressPaths = [{ path: "/" }], ingressTlsSecret } = props;
  const paths = ingressPaths.map(({ path, pathType = "Prefix", serviceName = props.name, servicePort = 80 }) => ({
    path,
    pathType,
    backend: { service: { name: serviceName, port: { number: servicePort } } },
  }));
  return {
    metadata: metadata(props, "ingress"),
    spec: { rules: [{ host, http: { paths } }], tls: ingressTlsSecret ? [{ hosts: [host], secretName: ingressTlsSecret }] : undefined },
  };
}

/** An HTTP Deployment and its Service. ingressHost adds an Ingress, and minAvailable a disruption budget. */
export const WebApp = Composite(
  (props: WebAppProps) => {
    const { port = 80, ingressHost, defaults } = props;
    const containers = [httpContainer(props, port, probes(port, "/", "/"))];
    return {
      ...httpMembers(props, port, { containers, initContainers: initContainersOf(props.initContainers), ...disruptionOf(props) }),
      ...(ingressHost ? { ingress: member(Ingress, ingressOf(props, ingressHost), defaults?.ingress) } : {}),
      ...budgetMember(props),
    };
  },
  "WebApp",
  { ...httpProps, ...disruptionProps, ingressHost: false, ingressTlsSecret: false, ingressPaths: false, initContainers: false },
);
