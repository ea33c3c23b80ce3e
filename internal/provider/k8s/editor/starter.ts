import { Namespace, WebApp } from "@intentius/chant-lexicon-k8s";

// Whatever a file exports is a resource of the project.
export const namespace = new Namespace({ metadata: { name: "hello" } });

// A composite makes several: here a Deployment, a Service and a disruption budget.
export const web = WebApp({
  name: "web",
  namespace: namespace.name,
  image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:1.0",
  port: 8080,
  replicas: 2,
  minAvailable: 1,
  securityContext: {
    runAsNonRoot: true,
    runAsUser: 65534,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    seccompProfile: { type: "RuntimeDefault" },
  },
});
