# production
namespace: shop
namePrefix: prod-
resources:
  - ../../base
components:
  - ../../components/audit
commonLabels:
  stage: prod
images:
  - name: proxy
    newTag: "2" # pinned
patches:
  - path: web.yaml
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - LOG=warn
    envs: [prod.env]
    files: [motd.txt]
secretGenerator:
  - name: login
    literals:
      - password=hunter2-prod
replacements:
  - source: {kind: Service, name: web}
    targets:
      - select: {kind: Deployment, name: worker}
        fieldPaths: ["spec.template.spec.containers.[name=worker].env.[name=WEB].value"]
