apiVersion: v2
name: cache
description: A small chart, for the demo and the manual
version: 1.0.0
appVersion: "8.0.2"
