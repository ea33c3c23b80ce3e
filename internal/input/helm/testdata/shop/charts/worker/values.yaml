image: mailer
tag: "1.0"
variables:
  QUEUE: mail
