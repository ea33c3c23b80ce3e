import { WebApp } from "@intentius/chant-lexicon-k8s";
import { settings } from "./settings";
import { namespace, registry, securityContext } from "./shared";

export const web = WebApp({
  name: "web",
  namespace,
  image: `${registry}/web:${settings.version}`,
  port: 8080,
  replicas: settings.webReplicas,
  minAvailable: 1,
  ingressHost: settings.host,
  ingressTlsSecret: "shop-tls",
  securityContext,
});
