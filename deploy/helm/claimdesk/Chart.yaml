apiVersion: v2
name: claimdesk
description: Self-service infrastructure for Crossplane, through pull requests
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [crossplane, gitops, platform]
