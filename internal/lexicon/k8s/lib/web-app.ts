import { Composite, mergeDefaults } from "@intentius/chant";
import { Deployment, Ingress, PodDisruptionBudget, Service } from "@intentius/chant-lexicon-k8s/generated/index";
import { budgetOf, deploymentOf, httpServer, httpServiceOf, metadata, podProps, podTemplate, type PodProps } from "./common";

interface IngressPath {
  path: string;
  pathType?: string;
  serviceName?: string;
  servicePort?: number;
}

export interface WebAppProps extends PodProps {
  port?: number;
  replicas?: number;
  ingressHost?: string;
  ingressTlsSecret?: string;
  ingressPaths?: IngressPath[];
  minAvailable?: number | string;
  cpuLimit?: string;
  memoryLimit?: string;
  cpuRequest?: string;
  memoryRequest?: string;
  defaults?: { deployment?: object; service?: object; ingress?: object; pdb?: object };
}

function ingressOf(props: WebAppProps, host: string): object {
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
    const { port = 80, replicas = 2, ingressHost, minAvailable, defaults } = props;
    const { cpuLimit = "500m", memoryLimit = "256Mi", cpuRequest = "100m", memoryRequest = "128Mi" } = props;
    const resources = { limits: { cpu: cpuLimit, memory: memoryLimit }, requests: { cpu: cpuRequest, memory: memoryRequest } };
    const template = podTemplate(props, { ...httpServer(port, "/", "/"), resources });
    return {
      deployment: new Deployment(mergeDefaults(deploymentOf(props, replicas, template), defaults?.deployment)),
      service: new Service(mergeDefaults(httpServiceOf(props, port), defaults?.service)),
      ...(ingressHost ? { ingress: new Ingress(mergeDefaults(ingressOf(props, ingressHost), defaults?.ingress)) } : {}),
      ...(minAvailable !== undefined ? { pdb: new PodDisruptionBudget(mergeDefaults(budgetOf(props, minAvailable), defaults?.pdb)) } : {}),
    };
  },
  "WebApp",
  {
    ...podProps, port: false, replicas: false, ingressHost: false, ingressTlsSecret: false, ingressPaths: false, minAvailable: false,
    cpuLimit: false, memoryLimit: false, cpuRequest: false, memoryRequest: false, defaults: false,
  },
);
