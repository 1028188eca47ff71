{{- define "labfleet.selector" -}}
app.kubernetes.io/name: labfleet
app.kubernetes.io/component: controller
{{- end }}

{{- define "labfleet.labels" -}}
{{ include "labfleet.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Annotations for objects that must be kept when the release is uninstalled. */}}
{{- define "labfleet.keep" -}}
{{ .Files.Get "files/keep.yaml" | fromYaml | toYaml }}
{{- end }}

{{/* Takes a list of the root context and an image's name. */}}
{{- define "labfleet.image" -}}
{{- $root := first . }}
{{- $images := $root.Values.images }}
{{- get $images (last .) | default (printf "%s/%s:%s" $images.repository (last .) ($images.tag | default $root.Chart.AppVersion)) }}
{{- end }}
