import { Composite, type Value } from "@intentius/chant";
import { Certificate, Ingress } from "@intentius/chant-lexicon-k8s/generated/index";
import { member, metadata, namedProps, unlessBlank, type Labels, type Named, type Overrides } from "./common";

interface IngressHost {
  hostname: Value<string>;
  paths: { path: string; pathType?: string; serviceName: Value<string>; servicePort: number }[];
}

interface Routed extends Named {
  hosts: IngressHost[];
  /** Those that follow from other props win over these. */
  annotations?: Labels;
  defaults?: Overrides<"ingress">;
}

const routeProps = { ...namedProps, hosts: true, annotations: false } as const;

/** The annotations that have a value, under one prefix. */
function prefixed(prefix: string, annotations: Record<string, Value<string> | false | undefined>): Labels {
  const given: Labels = {};
  for (const [key, value] of Object.entries(annotations)) {
    if (value) given[`${prefix}/${key}`] = value;
  }
  return given;
}

function ingressOf(props: Routed, annotations: Labels, spec: object): Ingress {
  const rules = props.hosts.map(({ hostname, paths }) => ({
    host: hostname,
    http: {
      paths: paths.map(({ path, pathType = "Prefix", serviceName, servicePort }) => ({
        path,
        pathType,
        backend: { service: { name: serviceName, port: { number: servicePort } } },
      })),
    },
  }));
  const ingress = { metadata: { ...metadata(props, "ingress"), annotations: unlessBlank(annotations) }, spec: { ...spec, rules } };
  return member(Ingress, ingress, props.defaults?.ingress);
}

export interface SecureIngressProps extends Routed {
  /** A cert-manager issuer. It adds TLS and a Certificate. */
  clusterIssuer?: Value<string>;
  ingressClassName?: Value<string>;
  defaults?: Overrides<"ingress" | "certificate">;
}

/** An Ingress for several hosts, with a certificate from cert-manager. */
export const SecureIngress = Composite(
  (props: SecureIngressProps) => {
    const { clusterIssuer, ingressClassName, defaults } = props;
    const secretName = `${props.name}-tls`;
    const hosts = props.hosts.map(({ hostname }) => hostname);
    const annotations = { ...props.annotations, ...prefixed("cert-manager.io", { "cluster-issuer": clusterIssuer }) };
    const certificate = {
      metadata: metadata(props, "certificate", secretName),
      spec: { secretName, issuerRef: { name: clusterIssuer, kind: "ClusterIssuer" }, dnsNames: hosts },
    };
    return {
      ingress: ingressOf(props, annotations, { ingressClassName, tls: clusterIssuer ? [{ hosts, secretName }] : undefined }),
      ...(clusterIssuer ? { certificate: member(Certificate, certificate, defaults?.certificate) } : {}),
    };
  },
  "SecureIngress",
  { ...routeProps, clusterIssuer: false, ingressClassName: false },
);

interface CloudRouted extends Routed {
  certificateArn?: Value<string>;
  healthCheckPath?: string;
  /** By default, true if there is a certificate. */
  sslRedirect?: boolean;
}

const cloudRouteProps = { ...routeProps, certificateArn: false, healthCheckPath: false, sslRedirect: false } as const;

export interface AlbIngressProps extends CloudRouted {
  scheme?: "internet-facing" | "internal";
  targetType?: "ip" | "instance";
  wafAclArn?: Value<string>;
  groupName?: string;
}

/** An Ingress for the AWS load balancer controller. */
export const AlbIngress = Composite(
  (props: AlbIngressProps) => {
    const { scheme = "internet-facing", targetType = "ip", certificateArn, sslRedirect = Boolean(certificateArn) } = props;
    const annotations = {
      ...prefixed("alb.ingress.kubernetes.io", { scheme, "target-type": targetType }),
      ...props.annotations,
      ...prefixed("alb.ingress.kubernetes.io", {
        "certificate-arn": certificateArn,
        "listen-ports": certificateArn && '[{"HTTPS":443}]',
        "ssl-redirect": sslRedirect && "443",
        "wafv2-acl-arn": props.wafAclArn,
        "healthcheck-path": props.healthCheckPath,
        "group.name": props.groupName,
      }),
    };
    return { ingress: ingressOf(props, annotations, { ingressClassName: "alb" }) };
  },
  "AlbIngress",
  { ...cloudRouteProps, scheme: false, targetType: false, wafAclArn: false, groupName: false },
);

export interface AgicIngressProps extends CloudRouted {
  wafPolicyId?: Value<string>;
  backendPathPrefix?: string;
  cookieAffinity?: boolean;
}

/** An Ingress for the Azure Application Gateway controller. */
export const AgicIngress = Composite(
  (props: AgicIngressProps) => {
    const { certificateArn, sslRedirect = Boolean(certificateArn) } = props;
    const annotations = {
      "kubernetes.io/ingress.class": "azure/application-gateway",
      ...props.annotations,
      ...prefixed("appgw.ingress.kubernetes.io", {
        "ssl-redirect": sslRedirect && "true",
        "appgw-ssl-certificate": certificateArn,
        "waf-policy-for-path": props.wafPolicyId,
        "health-probe-path": props.healthCheckPath,
        "backend-path-prefix": props.backendPathPrefix,
        "cookie-based-affinity": props.cookieAffinity && "true",
      }),
    };
    return { ingress: ingressOf(props, annotations, {}) };
  },
  "AgicIngress",
  { ...cloudRouteProps, wafPolicyId: false, backendPathPrefix: false, cookieAffinity: false },
);
