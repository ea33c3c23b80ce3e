package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const objectsPerFile = 50

const config = `export default { lexicons: ["k8s"], sourceDir: "src" };`

// The bodies are valid as TypeScript, JavaScript and Jsonnet alike, so every tool reads the same text.
const (
	deploymentBody = `
  metadata: { name: "app-#", labels: { app: "app-#", tier: "backend" } },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: "app-#" } },
    template: {
      metadata: { labels: { app: "app-#", tier: "backend" } },
      spec: {
        containers: [
          {
            name: "main",
            image: "registry.example.com/app-#:1.0.0",
            ports: [{ name: "http", containerPort: 8080 }],
            env: [{ name: "MODE", value: "production" }, { name: "SHARD", value: "s#" }],
            resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { cpu: "500m", memory: "256Mi" } },
            readinessProbe: { httpGet: { path: "/ready", port: 8080 }, periodSeconds: 5 },
          },
        ],
      },
    },
  },
`
	serviceBody = `
  metadata: { name: "app-#", labels: { app: "app-#", tier: "backend" } },
  spec: { selector: { app: "app-#" }, ports: [{ name: "http", port: 80, targetPort: 8080 }] },
`
)

// generate writes n objects, half Deployments and half Services, for cantor and for each peer.
func (b *bench) generate(n int) (dir string, err error) {
	dir = filepath.Join(b.dir, fmt.Sprint(n))
	files := map[string]string{"chant.config.ts": config}
	var imports, requires []string
	for first := 0; first < n; first += objectsPerFile {
		var script, list strings.Builder
		for i := first; i < min(n, first+objectsPerFile); i++ {
			version := "apps/v1"
			kind := "Deployment"
			body := deploymentBody
			if i%2 == 1 {
				version = "v1"
				kind = "Service"
				body = serviceBody
			}
			body = strings.ReplaceAll(body, "#", fmt.Sprint(i/2))
			fmt.Fprintf(&script, "\nexport const o%06d = new %s({%s});\n", i, kind, body)
			fmt.Fprintf(&list, "{\n  apiVersion: %q,\n  kind: %q,%s},\n", version, kind, body)
		}
		name := fmt.Sprintf("f%06d", first)
		files["src/"+name+".ts"] = `import { Deployment, Service } from "@intentius/chant-lexicon-k8s";` + "\n" + script.String()
		files["peers/"+name+".libsonnet"] = "[" + list.String() + "]"
		files["peers/"+name+".js"] = "module.exports = [" + list.String() + "];"
		imports = append(imports, fmt.Sprintf("(import '%s.libsonnet')", name))
		requires = append(requires, fmt.Sprintf("...require('./%s.js')", name))
	}
	files["peers/main.jsonnet"] = strings.Join(imports, " + ")
	files["peers/main.js"] = `const { App, Chart, ApiObject } = require("cdk8s");
const app = new App(), chart = new Chart(app, "bench");
[` + strings.Join(requires, ", ") + `].forEach((props, i) => new ApiObject(chart, "o" + i, props));
process.stdout.write(app.synthYaml());`
	return dir, writeAll(dir, files)
}

func writeAll(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
