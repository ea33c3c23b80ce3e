apiVersion: v2
name: shop
version: 1.2.0
appVersion: "2.0.0"
dependencies:
  - {name: kit, version: 1.x}
  - {name: worker, version: 1.x, alias: mailer, condition: mailer.enabled}
