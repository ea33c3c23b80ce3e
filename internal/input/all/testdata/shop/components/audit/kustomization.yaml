apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      labelSelector: tier=front
    patch: |-
      - op: add
        path: /spec/minReadySeconds
        value: 5
