apiVersion: v2
name: labfleet
description: Fleets of disposable Minecraft Fabric labs, with hash-verified mods, playtests and verifiable evidence
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [minecraft, fabric, testing]
