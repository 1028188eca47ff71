{{- /* Helm never upgrades what is in a chart's crds/ folder, so the CRDs are templates like the rest. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $kept := dict "metadata" (dict "annotations" (include "labfleet.keep" $ | fromYaml)) }}
---
{{ merge ($.Files.Get $path | fromYaml) $kept | toYaml }}
{{- else }}
{{- fail "The chart has no CRDs in files/crds/: run `make generate`." }}
{{- end }}
{{- end }}
