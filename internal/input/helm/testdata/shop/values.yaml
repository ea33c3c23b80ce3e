global:
  registry: ""
  nodeSelector: {kubernetes.io/os: linux}
commonAnnotations: {}
web:
  replicas: 2
  image:
    registry: registry.example.com
    repository: shop/web
    tag: ""
    digest: ""
  preset: small
  resources: {}
  extraEnvVars:
    - name: REGION
      value: eu
  nodeSelector: {}
  podAnnotations: {}
  greeting: "hello from {{ .Release.Name }}"
auth:
  password: ""
  dsn: ""
ingress:
  enabled: false
  host: shop.example.com
mailer:
  enabled: true
