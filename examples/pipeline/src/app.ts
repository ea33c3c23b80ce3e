import { params } from "@intentius/chant/params";
import { ConfigMap, Namespace, WebApp } from "@intentius/chant-lexicon-k8s";

const namespace = "pipeline";

export const home = new Namespace({ metadata: { name: namespace } });

export const banner = new ConfigMap({ metadata: { namespace }, data: { text: "Welcome" } });

export const web = WebApp({
  name: "web",
  namespace,
  image: `registry.example.com/web:${params.version}`,
  port: 8080,
  replicas: 2,
  securityContext: {
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
  },
});
