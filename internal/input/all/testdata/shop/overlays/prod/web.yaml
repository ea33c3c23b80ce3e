apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1 # the same as the base, and still the last word
