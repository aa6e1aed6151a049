apiVersion: v2
name: sloprobe
description: Synthetic prober and SLO exporter
type: application
version: 0.1.0
appVersion: 0.1.0
