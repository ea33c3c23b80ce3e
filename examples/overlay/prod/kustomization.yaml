namespace: store
resources:
  - ../base
images:
  - name: registry.example.com/web
    newTag: 1.4.2
