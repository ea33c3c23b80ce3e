apiVersion: v2
name: store
description: Four services, written in the style of helm create.
version: 1.0.0
appVersion: "2.4.0"
