namespace: store-staging
resources:
  - ../base
images:
  - name: registry.example.com/web
    newTag: 1.5.0
