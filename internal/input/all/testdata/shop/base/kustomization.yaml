resources:
  - web.yaml
  - worker.yaml
configMapGenerator:
  - name: settings
    literals:
      - LOG=info
      - COLOR=blue
    envs:
      - base.env
