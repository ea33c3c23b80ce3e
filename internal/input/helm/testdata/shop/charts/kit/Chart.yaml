apiVersion: v2
name: kit
version: 1.0.0
type: library
