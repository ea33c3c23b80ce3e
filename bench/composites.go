package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// webApp gives the objects of the composite WebApp, as somebody would write it in Jsonnet.
const webApp = `function(name, image, port=80, replicas=2, env=[])
  local selector = { 'app.kubernetes.io/name': name };
  local labels = selector { 'app.kubernetes.io/managed-by': 'chant', 'app.kubernetes.io/component': 'server' };
  local probe(delay) = { httpGet: { path: '/', port: port }, initialDelaySeconds: delay, periodSeconds: delay };
  [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: name, labels: labels }, spec: {
      replicas: replicas,
      selector: { matchLabels: selector },
      template: { metadata: { labels: selector }, spec: { containers: [{
        name: name, image: image, env: env, ports: [{ containerPort: port, name: 'http' }],
        resources: { limits: { cpu: '500m', memory: '256Mi' }, requests: { cpu: '100m', memory: '128Mi' } },
        livenessProbe: probe(10), readinessProbe: probe(5),
      }] } },
    } },
    { apiVersion: 'v1', kind: 'Service', metadata: { name: name, labels: labels }, spec: {
      selector: selector, ports: [{ port: 80, targetPort: port, protocol: 'TCP', name: 'http' }], type: 'ClusterIP',
    } },
  ]
`

const webAppProps = `
  name: "app-#",
  image: "registry.example.com/app-#:1.0.0",
  port: 8080,
  replicas: 2,
  env: [{ name: "MODE", value: "production" }, { name: "SHARD", value: "s#" }],
`

// generateComposites writes n objects as calls of WebApp, each of which makes two, and as calls of webApp.
func (b *bench) generateComposites(n int) (dir string, err error) {
	files := map[string]string{"chant.config.ts": config, "peers/web-app.libsonnet": webApp}
	asArguments := strings.NewReplacer("\n  name: ", "name=", "\n  image: ", "image=", "\n  port: ", "port=", "\n  replicas: ", "replicas=", "\n  env: ", "env=")
	var imports []string
	for first := 0; first < n/2; first += objectsPerFile / 2 {
		var script, calls strings.Builder
		for i := first; i < min(n/2, first+objectsPerFile/2); i++ {
			props := strings.ReplaceAll(webAppProps, "#", fmt.Sprint(i))
			fmt.Fprintf(&script, "\nexport const app%06d = WebApp({%s});\n", i, props)
			fmt.Fprintf(&calls, "webApp(%s),\n", asArguments.Replace(props))
		}
		name := fmt.Sprintf("f%06d", first)
		files["src/"+name+".ts"] = `import { WebApp } from "@intentius/chant-lexicon-k8s";` + "\n" + script.String()
		files["peers/"+name+".libsonnet"] = "local webApp = import 'web-app.libsonnet';\nstd.flattenArrays([\n" + calls.String() + "])"
		imports = append(imports, fmt.Sprintf("(import '%s.libsonnet')", name))
	}
	files["peers/main.jsonnet"] = strings.Join(imports, " + ")
	dir = filepath.Join(b.dir, fmt.Sprint("composites-", n))
	return dir, writeAll(dir, files)
}
