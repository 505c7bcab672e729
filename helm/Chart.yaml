apiVersion: v2
name: longthread
description: A self-hosted Slack and Matrix bot whose threads can go on for ever
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.27.0-0"
