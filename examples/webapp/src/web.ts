import { WebApp } from "@intentius/chant-lexicon-k8s";
import { namespace, registry } from "./shared";

const version = "1.4.2";

export const web = WebApp({
  name: "web",
  namespace,
  image: `${registry}/web:${version}`,
  port: 8080,
  replicas: 3,
  minAvailable: 1,
  ingressHost: "shop.example.com",
  ingressTlsSecret: "shop-tls",
  securityContext: {
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
  },
});
